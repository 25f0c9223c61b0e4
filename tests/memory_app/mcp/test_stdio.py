"""Real server processes."""

import asyncio
import json
import os
import subprocess

import mcp

from memory_tiered.config import load_config
from memory_tiered.records import entries
from tests.support.commands import Command
from tests.support.stores import open_store

PROGRAM = Command("memory-tiered").path
SERVERS, SAVES, SESSIONS = 8, 6, 40


def test_every_request_is_answered_in_utf8_whatever_the_locale(tmp_path, query):
    db = tmp_path / "other.db"
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "mcp", "version": "0"}}
    command = [PROGRAM, "--db", db, "mcp", "--agent", "hermes"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252", "LANG": "C"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as server:

        def send(method, **message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}, ensure_ascii=False).encode())
            server.stdin.write(b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline()) if "id" in message else None

        assert send("initialize", id=0, params=hello)["result"]["serverInfo"]["name"] == "memory-tiered"
        send("notifications/initialized")
        saved = send("tools/call", id="a", params={"name": "add", "arguments": {"text": "Общая память 记忆"}})
        assert saved["result"]["content"][0]["text"] == "Saved: [L2-1] Общая память 记忆"
        assert "error" in send("no/such/method", id=2)
    assert server.returncode == 0
    assert query.json("show", "L2-1", "--db", db)["agent"] == "hermes"


def test_eight_servers_and_a_night_write_at_once_on_a_new_store():
    config = load_config()
    config.inbox.mkdir(parents=True)
    turns = (
        {"session": f"s{n}", "role": "user", "text": f"Look into ticket {n}.", "time": "2026-03-04T10:00:00Z"}
        for n in range(SESSIONS)
    )
    (config.inbox / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    everyone_is_up = asyncio.Barrier(SERVERS + 1)

    async def agent(number):
        async with mcp.Client(mcp.StdioServerParameters(command=PROGRAM, args=["mcp"], env=dict(os.environ))) as client:
            await everyone_is_up.wait()
            texts = [f"Shelf{number} holds crate{save}." for save in range(SAVES)]
            results = await asyncio.gather(*(client.call_tool("add", {"text": text}) for text in texts))
            return {text: result.content[0].text for text, result in zip(texts, results, strict=True)}

    async def night():
        await everyone_is_up.wait()
        return await asyncio.to_thread(Command("memory-tiered"), "run")

    async def together():
        return await asyncio.gather(night(), *map(agent, range(SERVERS)))

    _, *replies = asyncio.run(together())
    with open_store(config) as store:
        saved = {entry.text: f"Saved: [{entry.id}] {entry.text}" for entry in entries.current(store, "L2")}
        assert saved == {text: reply for each in replies for text, reply in each.items()}
        assert len(entries.current(store, "L1")) == SESSIONS
    notes = "".join(note.read_text(encoding="utf-8") for note in config.vault.rglob("*.md"))
    assert all(text in notes for text in saved)
