"""Which lessons an agent's rule files already state, so that its primer can leave them out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.records import primer
from memory_tiered.records.entries import Entry
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text import likeness
from memory_tiered.text.index_text import terms
from memory_tiered.text.overlap import share_in
from memory_tiered.text.related import Related
from memory_tiered.text.statements import subjects
from pipelines.rule_files import RuleFile, rule_files, statements

_READER, _STAMP = "stated", "stated.stamp"
_LEAST_COVERED = 0.8  # of a lesson's words; one that says more than the file must still be given
_PIN_START = 12  # characters by which a line of our own block is known to hold the text


def note_stated(store: Store, _: Report) -> None:
    """While the files stay as they are, only the lessons that have changed are compared."""
    files = rule_files(store, os.environ)
    if not (files or store.state(_STAMP)):
        return
    stamp = hashed(*(f"{each} {each.path.stat().st_size} {each.path.stat().st_mtime_ns}" for each in files))
    changed, position = store.changes_for(_READER)
    is_known = store.state(_STAMP) == stamp
    if is_known and not changed:
        return
    lessons = primer.candidates(store, changed if is_known else None)
    rows = [row for path in {each.path for each in files} for row in _stated_in(path, files, lessons)]
    with store.write():
        primer.set_stated(store, changed if is_known else None, rows)
        store.set_state(_STAMP, stamp)
        store.drained(_READER, position)


def _stated_in(path: Path, files: Sequence[RuleFile], lessons: Sequence[Entry]) -> Iterator[tuple[str, str, str]]:
    """Rows of an entry, an agent and a project."""
    readers = [(each.agent, each.project or "") for each in files if each.path == path and each.agent]
    # An agent without a hook is unknown to us, and all of those load a project's AGENTS.md.
    readers += [("", project) for _, project in readers if project and path.name == "AGENTS.md"]
    scopes = {project for _, project in readers}
    concerned = [each for each in lessons if scopes and (not each.project or scopes & {"", each.project})]
    try:
        text = read_text(path) if concerned else ""
    except RefusedError:
        return  # the review reports it
    said = Related({each: each for each in statements(text)}, subjects)
    for lesson in concerned:
        line = lesson.short or lesson.text
        is_pinned_there = f"[{lesson.id}] {lesson.text[:_PIN_START]}" in text
        if is_pinned_there or (said.vectors and any(_says(rule, line) for rule in said.close_to(line))):
            yield from ((lesson.id, agent, project) for agent, project in readers)


def _says(rule: str, line: str) -> bool:
    is_covered = share_in(set(terms(line)), set(terms(rule))) >= _LEAST_COVERED
    return is_covered and likeness.compare(line, rule).relation in ("same", "similar")
