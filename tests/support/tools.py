"""Calling the MCP server's tools in this process, through the SDK's client."""

import asyncio

import mcp
from mcp.types import Implementation

from memory_app.mcp.server import build


def result_of(server, tool, arguments):
    async def send():
        async with mcp.Client(server, client_info=Implementation(name="codex-mcp-client", version="1")) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(send())


def call_tool(tool, /, **arguments):
    """Its text, whether or not it is refused."""
    (block,) = result_of(build(), tool, arguments).content
    assert not block.text.endswith(f"tool {tool}"), "the SDK hides the cause of a bug"
    return block.text


def reading_tools():
    return [tool.name for tool in asyncio.run(build().list_tools()) if tool.annotations.read_only_hint]
