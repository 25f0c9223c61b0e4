import pytest

from memory_app.mcp.server import build
from tests.support.tools import result_of


@pytest.fixture
def call():
    """Calls a tool as Codex, through the SDK's client. Returns its text, which must be an error only if `fails`."""
    server = build()

    def run(tool, /, fails=False, **arguments):
        result = result_of(server, tool, arguments)
        (block,) = result.content
        assert result.is_error == fails, block.text
        return block.text

    return run
