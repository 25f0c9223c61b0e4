"""`memory-tiered demo`."""

import os
import tempfile
from datetime import datetime
from pathlib import Path

import click

from memory_app.cli import common, running
from memory_app.demo import write_command_sessions, write_week
from memory_app.night import stages
from memory_query import render
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.lookup.showing import search
from memory_tiered.storage.store import Store
from pipelines.agents import PLACE_VARIABLES

_SAMPLE_SEARCHES = ("playwright tests", "飞书上传", "python not found")
_WITH_A_MODEL = """
No model took part, so the lessons are only what was stated as standing, and the way round an error that came back.
A model can also learn what was found out or only implied.
Here that is why the orders migration hung, how fast Feishu takes uploads, and that each change needs a changelog line.
It can turn the draft themes into principles, too.
For your own history, say "catch up my memory" to an agent after `memory-tiered init`."""


@click.command("demo")
@common.json_option
def command(as_json: bool) -> None:
    """Run a night on a made-up week, in a scratch folder. Your own history is not read."""
    common.speak()
    folder = Path(tempfile.mkdtemp(prefix="memory-tiered-demo-"))
    # The night looks for agents under HOME, so this process moves into the scratch folder.
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder))
    for name in PLACE_VARIABLES:
        os.environ.pop(name, None)
    config = load_config(folder / "memory")
    today = datetime.now().astimezone()
    write_week(config.inbox, today)
    write_command_sessions(folder, today)
    with opening.for_writing(config, create=True) as store:
        if as_json:
            reports = running.run(store, stages.STAGES, quiet=True)
            common.print_json({"folder": str(folder), "store": str(config.db), "night": running.records(reports)})
            running.exit_if_failed(reports)
        else:
            _show(store, folder)


def _show(store: Store, folder: Path) -> None:
    common.tell(f"A made-up week of Claude Code, Codex and Hermes, in {folder}\n")
    reports = running.run(store, stages.STAGES)
    running.print_reports(reports)
    running.exit_if_failed(reports)
    for words in _SAMPLE_SEARCHES:
        common.say(f"\n$ memory_query search {words}")
        for line in render.hit_lines(search(store, words, limit=4)):
            common.say(line)
    common.tell(_WITH_A_MODEL)
    running.print_closing(store)
