import asyncio

import mcp
import pytest
from mcp.types import Implementation

from memory_app.mcp.server import build


@pytest.fixture
def call():
    """Calls a tool as Codex, through the SDK's client. Returns its text, which must be an error only if `fails`."""
    server = build()

    async def send(name, arguments):
        async with mcp.Client(server, client_info=Implementation(name="codex-mcp-client", version="1")) as client:
            return await client.call_tool(name, arguments)

    def run(tool, /, fails=False, **arguments):
        result = asyncio.run(send(tool, arguments))
        (block,) = result.content
        assert result.is_error == fails, block.text
        return block.text

    return run
