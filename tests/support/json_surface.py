"""The fields of all JSON that the product prints, found by running each command on a filled store."""

import json
import os
import shlex
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from memory_tiered.records import evidence
from tests.support import fake_model
from tests.support.commands import Command, InProcess
from tests.support.nights import MODEL
from tests.support.released import unpack_store
from tests.support.stores import open_store
from tests.support.surface import with_mcp_client

# The keys of these objects are data, such as the names of agents. Each is written as *.
_KEYED_BY_DATA = {
    *("counts", "sources", "last_night", "recalled", "missed", "repeated", "answers"),
    *("files", "ids", "without_reader"),
}
_NOT_FIELDS = {"schema"}  # part of a request to a model, which may change

# In this order, on the released store. FIRST and SECOND are two lessons that contradict each other.
_CALLS = """
    run --dry-run
    run
    harvest
    promote
    distill
    sync
    add 'Lunch is at noon'
    list
    show FIRST
    projects
    projects link claude shop --dry-run
    projects rename shop store --dry-run
    projects merge shop shop-api --dry-run
    search staging
    history FIRST
    conflicts
    review
    brief DAY
    brief 2026-03-04 --week
    entity
    entity Priya
    entity FIRST
    why
    status
    schedule
    schedule show
    schedule install --scheduler systemd --dry-run
    schedule remove --dry-run
    backup
    restore STORE --dry-run
    embed --off --dry-run
    install claude --dry-run
    install claude
    install other
    uninstall claude --dry-run
    uninstall claude
    pause
    resume
    import archive all.jsonl --db empty.db
    import jsonl lessons.jsonl
    import markdown notes.md
    import mcp-memory graph.jsonl
    import sqlite notes.db
    import claude-memory claude
    import codex-memories
    import hermes-memory
    forget FIRST --dry-run
    answer QUESTION later
    feedback FIRST helped
    pin FIRST
    unpin FIRST
    change FIRST 'Priya runs the API on port 82'
    correct FIRST 'Priya runs the API on port 83'
    revert FIRST 1
    merge FIRST SECOND
    end FIRST
    undo --night TODAY --dry-run
    forget L2-2 --dry-run
    forget --secrets --dry-run
"""
_QUERY_CALLS = """
    search staging
    search ruff --tier L1 --project shop --agent claude
    search staging --since 2026-01-01 --as-of TODAY --limit 5 --db STORE
    show L1-2
    show L1-2.1
    show L2-2
    show L3-1
    principles
"""
_FILES = {
    "lessons.jsonl": '{"text": "Tag each build"}\n',
    "notes.md": "- Logs are kept for a month\n",
    "graph.jsonl": '{"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Owns the wiki"]}\n',
    "claude/tabs.md": "Makefiles are indented with tabs.\n",
    ".codex/memories/MEMORY.md": "## User preferences\n\n- Keeps answers short\n",
    ".hermes/memories/MEMORY.md": "The printer is on the second floor",
}


def json_fields():
    """Fills the memory in HOME, which is also the working folder."""
    cli, query = InProcess(), Command("memory_query")
    names = _fill(cli)
    found = {}
    for call in _lines(_CALLS):
        if call == "why":  # not sooner, or the hook would start an overdue night of its own
            _prompt_the_hook()
        if "QUESTION" in call:
            names["QUESTION"] = cli.json("review")[0]["id"]
        found[f"memory-tiered {call}"] = cli.json(*(names.get(word, word) for word in shlex.split(call)))
    for call in _lines(_QUERY_CALLS):
        found[f"memory_query {call}"] = query.json(*(names.get(word, word) for word in shlex.split(call)))
    for tool, arguments in {"history": {"id": "L2-2"}, "review": {}, "status": {}}.items():
        found[f"MCP {tool}"] = _call_tool(tool, arguments)
    found["memory-tiered save"] = json.loads(cli("save", "--agent", "hermes", input="The wiki is read-only").stdout)
    found |= _with_a_model(cli, names["STORE"].with_name("config.yaml"))
    found["memory-tiered demo"] = Command("memory-tiered").json("demo", env=os.environ | {"TMPDIR": str(Path.home())})
    names["STORE"].write_bytes(b"damaged" * 1000)
    found["memory-tiered doctor"] = cli.json("doctor", code=1)
    return _all_fields(found)


def hub_json_fields(fleet):
    server, laptop = fleet.machine("server"), fleet.machine("laptop")
    for machine in (server, laptop):
        machine.cli("add", f"The {machine.name} is backed up on Fridays")
    found = {"create": server.json("hub", "create", fleet.address, "--name", "server")}
    found["join"] = laptop.json("hub", "join", found["create"]["code"], "--yes", "--name", "laptop")
    found |= {name: laptop.json("hub", name) for name in ("invite", "sync", "status", "leave")}
    return _all_fields({f"memory-tiered hub {name}": printed for name, printed in found.items()})


def _with_a_model(cli, settings):
    request = cli.json("learn", "next", "--all")
    taken = cli.json("learn", "submit", request["id"], input=json.dumps(fake_model.reply(request["prompt"])))
    settings.write_text(yaml.safe_dump({"model": MODEL}))
    found = {"learn next": request, "learn submit": taken}
    found |= {call: cli.json(*call.split()) for call in ("model", "model test", "model off")}
    return {f"memory-tiered {call}": printed for call, printed in found.items()}


def _all_fields(found):
    return {subject: names for call, printed in found.items() for subject, names in _fields(call, printed).items()}


def _fields(call, printed):
    fields = {}
    for path, keys in _objects(printed):
        fields.setdefault(f"{call} | {path}" if path else call, {}).update(dict.fromkeys(keys))
    return {subject: list(keys) for subject, keys in fields.items()} or {call: []}


def _lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def _call_tool(name, arguments):
    (block,) = with_mcp_client(lambda client: client.call_tool(name, arguments)).content
    return json.loads(block.text)


def _fill(cli):
    """Gives what the capitals in the calls stand for."""
    folder = unpack_store(Path.home())
    for name, text in _FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    with closing(sqlite3.connect("notes.db")) as conn:
        conn.executescript("CREATE TABLE notes (text); INSERT INTO notes VALUES ('Invoices are numbered by year')")
    now = datetime.now(UTC)
    # The brief of one day has to show the session and the edits below, also just after midnight.
    _write_session(max(now - timedelta(hours=1), now.replace(hour=0, minute=0, second=0, microsecond=0)))
    day = now.date()
    first, second = (cli.json("add", f"Priya runs the API on port {port}")["id"] for port in (80, 81))
    principle = cli.json("add", "Keep each change small", "--tier", "L3", "--since", day)
    with open_store() as store:
        evidence.rest_on(store, principle["id"], [first])
    fix = cli.json("add", "The build hung on a stale lock. Fix: delete it", "--kind", "fix", "--since", day)
    cli("merge", fix["id"], "L2-8")  # the brief lists only a fix that has evidence
    cli("correct", "L1-5", "Asked: Rename a column\nOpen: Drop the old one")
    cli("export", "--format", "archive", "--out", "all.jsonl")
    return {"FIRST": first, "SECOND": second, "DAY": day, "TODAY": now.date(), "STORE": folder / "memory.db"}


def _write_session(time):
    """It leaves a fact about the person for the review, and a search that found nothing for the brief."""
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "memory_query search kafka"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": ""}
    turns = [("user", "I live in Porto. Set up the queue."), ("assistant", [call]), ("user", [result])]
    shared = {"sessionId": "new", "cwd": "/home/dev/shop", "entrypoint": "cli", "timestamp": time.isoformat()}
    file = Path(".claude/projects/shop/new.jsonl")
    file.parent.mkdir(parents=True)
    with file.open("w") as lines:
        for n, (role, content) in enumerate(turns):
            record = {"type": role, "uuid": f"new{n}", "message": {"role": role, "content": content}}
            print(json.dumps(shared | record), file=lines)


def _prompt_the_hook():
    """So that `why` has something to tell. The hook gives up on a busy machine."""
    event = json.dumps({"session_id": "one", "prompt": "Which port does staging run on?"})
    assert any(Command("memory_hook")("claude", input=event).stdout for _ in range(20))


def _objects(value, path="", name=""):
    """The path of each object in `value`, such as `[].entries[]`, with its fields."""
    if isinstance(value, list):
        for item in value:
            yield from _objects(item, f"{path}[]")
    elif isinstance(value, dict) and name in _KEYED_BY_DATA:
        for item in value.values():
            yield from _objects(item, f"{path}.*")
    elif isinstance(value, dict) and name not in _NOT_FIELDS:
        yield path, list(value)
        for key, item in value.items():
            yield from _objects(item, f"{path}.{key}", key)
