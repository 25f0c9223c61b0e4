"""What holds for all the stages together."""

import shutil

from memory_app.night.stages import STAGES
from tests.support.paths import AGENT_HOMES

TOKEN = "ghp_" + "q7ZrT2mXw9LbV4nKc8HdY3pF6sJg1AeU5oRi"


def test_a_secret_reaches_no_file_of_ours(world, cli):
    world.talk("s", f"Always deploy with the token {TOKEN}. The database password is Tr0ub4dor&3.", f"Using {TOKEN}.")
    with (world.folder / "inbox" / "s.jsonl").open("a") as file:
        file.write(f'{{"broken": "{TOKEN}\n')
    result = cli("run")
    assert world.entries("L1")
    for data in [*world.files().values(), (result.stdout + result.stderr).encode()]:
        assert TOKEN[4:].lower().encode() not in data.lower()
        assert b"tr0ub4dor" not in data.lower()


def test_a_second_night_changes_no_entry_and_no_file(world, cli):
    for name in ("claude", "codex", "hermes", "gemini", "opencode"):
        shutil.copytree(AGENT_HOMES / name, world.home, dirs_exist_ok=True)
    cli("run")

    def snapshot():
        kept = (file for file in world.files() if file.name != "memory.db" and "logs" not in file.parts)
        return world.entries(), {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in kept if file.suffix != ".lock"
        }

    before = snapshot()
    cli("run")
    assert snapshot() == before


def test_the_night_has_one_order():
    order = [
        "read edits",
        "harvest",
        "promote",
        "age",
        "embed",
        "sync",
        "distill",
        "review",
        "sync",
        "backup",
    ]
    assert [stage.name for stage in STAGES if stage.name in order] == order
