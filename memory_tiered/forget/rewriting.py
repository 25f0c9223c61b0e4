"""Taking a forgotten text out of the entries that the night derived from it. Their past is rewritten too."""

import json
from collections.abc import Sequence
from dataclasses import replace

from memory_tiered.forget.marks import Marks
from memory_tiered.prose.summary import summarise
from memory_tiered.records import entries, evidence, sessions
from memory_tiered.records.entries import NIGHT_ACTORS, Version
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.text.splitting import title_for
from memory_tiered.transcript import Summary

GAP = "(forgotten)"
WORDING = ("title", "text", "category", "applies", "short", "tags", "keywords", "triggers")


def summary(store: Store, entry_id: str, marks: Marks) -> None:
    """A summary may put what went in other words, so it is made again. One that the person wrote is only cut."""
    fresh = _summarised(store, entry_id)
    history = entries.history(store, entry_id)
    by_night = _written_at_night(history)
    for version in history:
        if version.text in by_night:
            _overwrite(store, replace(version, title=fresh.title, text=fresh.text, keywords=()))
        else:
            _overwrite(store, _cut(version, marks))
    store.touch(entry_id)


def _summarised(store: Store, entry_id: str) -> Summary:
    stored = sessions.get(store, entry_id)
    turns = sessions.turns(store, entry_id)
    asked = next((turn.text for turn in turns if turn.role == "user"), None)
    if asked is None:
        return Summary(GAP, GAP)
    made = summarise(turns, stored.name, stored.files, stored.commits)
    return Summary(one_line(clean(made.title)) or title_for(asked), clean(made.text))


def lesson(store: Store, entry_id: str, marks: Marks) -> None:
    """If its wording came from a turn that went, it falls back on the words of one that stays."""
    quote = (evidence.quotes(store, entry_id) or evidence.quotes(store, entry_id, outdated=True))[0].quote
    history = entries.history(store, entry_id)
    by_night = _written_at_night(history)
    for version in history:
        if version.text in by_night:
            wording = replace(version, text=quote, title="", short="") if marks.found_in(version.text) else version
            _overwrite(store, _cut(wording, marks))


def principle(store: Store, entry_id: str, marks: Marks, *, rested_on_it: bool) -> None:
    """Any past version may repeat a lesson that the principle has since let go of."""
    history = entries.history(store, entry_id)
    by_night = _written_at_night(history)
    if not rested_on_it and history[-1].kind != "draft" and history[-1].status == "current":
        by_night.discard(history[-1].text)  # a model's own words, which may share a rare one by chance
    for version in history:
        if version.text in by_night:
            _overwrite(store, _cut(version, marks))


def blank(store: Store, entry_id: str, number: int) -> None:
    (version,) = (each for each in entries.history(store, entry_id) if each.version == number)
    _overwrite(store, replace(version, title=GAP, text=GAP, applies="", short="", keywords=(), triggers=()))


def _written_at_night(history: list[Version]) -> set[str]:
    """A person's pin or `end` copies the night's text, and does not make it theirs."""
    first_author = {version.text: version.actor for version in reversed(history)}
    return {text for text, actor in first_author.items() if actor in NIGHT_ACTORS}


def _cut(version: Version, marks: Marks) -> Version:
    text = marks.cut(version.text) or GAP
    return replace(
        version,
        text=text,
        title=version.title if version.title and not marks.found_in(version.title) else title_for(text),
        category=marks.cut(version.category),
        applies=marks.cut(version.applies),
        tags=tuple(marks.unmarked(version.tags)),
        keywords=tuple(marks.unmarked(version.keywords)),
        short="" if marks.found_in(version.short) else version.short,
        triggers=tuple(marks.unmarked(version.triggers)),
    )


def _overwrite(store: Store, version: Version) -> None:
    lists = (json.dumps(words, ensure_ascii=False) for words in (version.tags, version.keywords, version.triggers))
    texts = (version.title, version.text, version.category, version.applies, version.short)
    set_wording(store, version.entry, version.version, [*texts, *lists])


def set_wording(store: Store, entry_id: str, number: int, values: Sequence[str]) -> None:
    """Change a version in place. The values are those of the columns WORDING."""
    old, new = f"({', '.join(WORDING)})", "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
    for table, name in (("versions", "entry"), ("entries", "id")):
        statement = f"UPDATE {table} SET {old} = {new} WHERE {name} = ?9 AND version = ?10 AND {old} != {new}"
        if store.conn.execute(statement, (*values, entry_id, number)).rowcount:
            store.touch(entry_id)
