"""`import codex-memories`: what Codex has concluded, without its list of past tasks."""

import os
import re
from pathlib import Path

from memory_tiered import clock, places
from memory_tiered.editing.importing import Item
from memory_tiered.text.cleaning import shorten
from pipelines.agents import CODEX
from pipelines.harvest.sources.base import descend
from pipelines.importers import lead_ins, markdown, notes
from pipelines.importers.reading import Found, each_file, roots

_FILES = ("MEMORY.md", "memory_summary.md")
_GROUP = "Task Group:"
_INDEX = re.compile(r"(?i)task \d|what.s in memory|rollout_summary_files|keywords$")
# The headings of Codex's own template. Any other was written for the items below it.
_TEMPLATE = re.compile(
    r"(?i)task group:|task \d"
    r"|(?:user (?:profile|preferences)|reusable knowledge|failures and how to do differently|general tips|learnings)$"
)
_PREAMBLE = re.compile(r"v\d+$|(?:scope|applies_to):")
_TASK_NUMBERS = re.compile(r"\s?\[Tasks? \d[^\]]{0,40}\]")
_KINDS = {"preference": "preference", "failure": "fix"}


def read(path: Path | None) -> Found:
    usual = [folder / "memories" for folder in CODEX.folders(os.environ)]
    for root in roots(path, usual, "Codex memories"):
        folder = descend(root, ".codex", "memories")
        files = [folder / name for name in _FILES if (folder / name).exists()] if folder.is_dir() else [folder]
        yield from each_file(files, _read_file)


def _read_file(path: Path) -> Found:
    folder = day = None
    for section in notes.read(path).sections():
        if section.heading.startswith(_GROUP):
            cwd = re.search(r"cwd=`?((?:/|~|[A-Za-z]:\\)[^;`,\n*]*)", section.text)
            folder, day = cwd and places.normal(re.split(" and | or | [(]", cwd[1])[0].strip()), None
        days = [time for each in re.findall(r"updated_at=([\w:.+-]+)", section.text) if (time := clock.read_time(each))]
        day = max([day or "", *map(clock.local_day, days)]) or None
        if section.heading.lower() != "learnings" and any(map(_INDEX.match, section.headings)):
            continue
        in_group = bool(section.headings) and section.headings[0].startswith(_GROUP)
        headings = [each for each in section.headings if not (_TEMPLATE.match(each) or _INDEX.match(each))]
        for point in lead_ins.points([block for block in section.blocks if not _PREAMBLE.match(block.text)]):
            item = Item(
                place=f"{path}, line {point.block.line}",
                text=_TASK_NUMBERS.sub("", point.block.text),
                kind=next((kind for word, kind in _KINDS.items() if word in section.heading.lower()), "fact"),
                category=shorten(section.headings[0].removeprefix(_GROUP) if in_group else section.heading, 80),
                folder=folder if in_group else None,
                date=day if in_group else None,
                agent="codex",
            )
            yield from markdown.under([*headings, *(each.text for each in point.lead_ins)], item)
