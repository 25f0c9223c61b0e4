import pytest

from tests.support.commands import Command


@pytest.fixture
def cli():
    """Here every command is a real process."""
    return Command("memory-tiered")
