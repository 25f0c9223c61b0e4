"""Erasing from one store, live or a backup, all that its `forgotten` keys name."""

import json
from collections.abc import Collection, Iterator

from memory_tiered.editing import reported
from memory_tiered.forget import owed, rewriting, scope
from memory_tiered.forget.marks import Marks, only_in, phrases_only_in, terms
from memory_tiered.forget.planning import project_key
from memory_tiered.forget.scope import AMONG, AMONG_SECOND, MADE_AT_NIGHT, column
from memory_tiered.records import evidence, exposure, projects, sessions
from memory_tiered.storage import index
from memory_tiered.storage.store import Store

_FORGOTTEN = "key IN (SELECT key FROM forgotten)"


def erase(store: Store, keys: Collection[str]) -> bool:
    """Returns whether the store held any of it."""
    with store.write():
        store.flush()
        _remember(store, keys)
        gone = scope.with_derived(store, column(store, f"SELECT id FROM entries WHERE {_FORGOTTEN}"))
        turns = column(store, f"SELECT id FROM turns WHERE {_FORGOTTEN} OR entry {AMONG}", gone)
        return _take_out(store, gone, turns, _emptied_projects(store, gone))


def withdraw(store: Store, keys: Collection[str], project_names: Collection[str]) -> bool:
    """Erase these entries, and those projects if they are then empty. No key is kept, since they may come back."""
    with store.write():
        store.flush()
        gone = column(store, f"SELECT id FROM entries WHERE key {AMONG}", keys)
        in_use = column(store, f"SELECT project FROM entries WHERE id NOT {AMONG}", gone)
        emptied = [name for name in projects.names(store) if name in project_names and name not in in_use]
        return _take_out(store, gone, scope.turns_of(store, gone), emptied)


def _take_out(store: Store, gone: set[str], turns: set[str], emptied: list[str]) -> bool:
    if not (gone or turns or emptied):
        return False
    # A page may show a project's name, or what a session searched for, with no link to an entry.
    if emptied or any(each.startswith("L1") for each in gone):
        owed.add(store, [owed.EVERY_PAGE])
    weakened = scope.weakened(store, gone, turns)
    shortened = scope.sessions_losing(store, gone, turns)
    words = set(_words_going(store, gone, turns, emptied))
    texts = scope.wordings(store, gone)
    commands = set(_sequel_words(store, AMONG, turns))
    reported.withdraw_around(store, {sessions.session_of(each) for each in turns})
    _delete(store, gone, turns, emptied)
    words |= commands.difference(_sequel_words(store, f"NOT {AMONG}", ()))

    reworded = column(store, f"SELECT entry FROM evidence WHERE entry {AMONG} AND entry {MADE_AT_NIGHT}", weakened)
    marks = Marks(
        only_in(words, _first_hand(store, reworded, with_turns=True)),
        phrases_only_in(texts, _first_hand(store, (), with_turns=False)),
    )
    for session_id in shortened:
        _shorten_session(store, session_id, marks)
        rewriting.summary(store, session_id, marks)
    for lesson_id in reworded:
        rewriting.lesson(store, lesson_id, Marks(marks.words))
    for principle_id in _marked_principles(store, marks):
        rewriting.principle(store, principle_id, marks, rested_on_it=principle_id in weakened)
    for entry_id in weakened:
        evidence.weigh(store, entry_id)
        evidence.set_flag(store, entry_id, True)
    _clear_sequels(store, Marks(marks.words))
    _clear_bookkeeping(store, marks)
    exposure.renew(store)
    store.flush()
    index.scrub(store.conn)
    return True


def _remember(store: Store, keys: Collection[str]) -> None:
    store.conn.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(keys))


def _emptied_projects(store: Store, gone: Collection[str]) -> list[str]:
    """A project that was forgotten and then worked in again has new entries, and stays."""
    in_use = column(store, f"SELECT project FROM entries WHERE id NOT {AMONG}", gone)
    return [name for name in projects.names(store) if name not in in_use and store.is_forgotten(project_key(name))]


def _words_going(
    store: Store, gone: Collection[str], turns: Collection[str], emptied: Collection[str]
) -> Iterator[str]:
    for (body,) in store.conn.execute(
        f"SELECT body FROM index_passages WHERE entry {AMONG} OR entry || '.' || n {AMONG_SECOND}",
        (json.dumps(list(gone)), json.dumps(list(turns))),
    ):
        yield from body.split()
    labels = column(
        store,
        f"SELECT printf('%s %s %s %s %s %s', title, category, applies, tags, short, triggers)"
        f" FROM versions WHERE entry {AMONG}"
        f" UNION SELECT printf('%s %s %s %s', name, folder, files, commits) FROM sessions WHERE entry {AMONG}"
        f" UNION SELECT path FROM project_roots WHERE project {AMONG_SECOND}",
        gone,
        emptied,
    )
    unindexed = column(
        store,
        f"SELECT text FROM turns WHERE id {AMONG} AND id IN withheld"
        f" UNION SELECT text FROM versions WHERE entry {AMONG_SECOND} AND entry IN withheld",
        turns,
        gone,
    )
    for label in labels.union(emptied, unindexed):
        yield from terms(label)


def _sequel_words(store: Store, among: str, turns: Collection[str]) -> Iterator[str]:
    for command in column(store, f"SELECT c.value FROM turns t, json_each(sequel) c WHERE t.id {among}", turns):
        yield from terms(command)


def _first_hand(store: Store, doubted: Collection[str], *, with_turns: bool) -> Iterator[str]:
    """The terms of what stays and owes nothing to what went: turns, lessons, and principles saved by hand."""
    rows = store.conn.execute(
        f"SELECT body FROM index_passages WHERE iif(n > 0, ?2, entry NOT {AMONG}"
        f" AND (entry LIKE 'L2-%' OR entry NOT {MADE_AT_NIGHT}))",
        (json.dumps(list(doubted)), with_turns),
    )
    return (row[0] for row in rows)


def _marked_principles(store: Store, marks: Marks) -> set[str]:
    """Those that the night made, and that have a mark in any field of any version."""
    rows = store.conn.execute(
        f"SELECT entry, {', '.join(rewriting.WORDING)} FROM versions WHERE entry GLOB 'L3-*' AND entry {MADE_AT_NIGHT}"
    )
    return {
        entry_id
        for entry_id, *texts, tags, keywords, triggers in rows
        if marks.found_in(" ".join([*texts, *json.loads(tags), *json.loads(keywords), *json.loads(triggers)]))
    }


def _delete(store: Store, gone: Collection[str], turns: Collection[str], emptied: Collection[str]) -> None:
    # A note in the vault links to its neighbours by their titles, so theirs are written again too.
    neighbours = column(
        store,
        f"SELECT lesson FROM supports WHERE entry {AMONG} UNION SELECT entry FROM links WHERE other {AMONG}"
        f" UNION SELECT other FROM links WHERE entry {AMONG} UNION SELECT merged_into FROM entries"
        f" WHERE id {AMONG} AND merged_into NOTNULL",
        gone,
    )
    for entry_id in neighbours.union(gone):
        store.touch(entry_id)
    for turn_id in turns:
        store.touch_turn(turn_id)
    for statement, values in (
        (f"DELETE FROM turns WHERE id {AMONG}", turns),
        (f"DELETE FROM entries WHERE id {AMONG}", gone),
        (f"UPDATE versions SET merged_into = NULL WHERE merged_into {AMONG}", gone),
        (f"UPDATE versions SET project = NULL WHERE project {AMONG}", emptied),
        (f"DELETE FROM projects WHERE name {AMONG}", emptied),
    ):
        store.conn.execute(statement, (json.dumps(list(values)),))
    store.flush()


def _shorten_session(store: Store, entry_id: str, marks: Marks) -> None:
    stored = sessions.get(store, entry_id)
    files, commits = (json.dumps(marks.unmarked(each), ensure_ascii=False) for each in (stored.files, stored.commits))
    store.conn.execute(
        "UPDATE sessions SET name = ?, files = ?, commits = ?, revision = revision + 1, read_to = 0 WHERE entry = ?",
        ("" if marks.found_in(stored.name) else stored.name, files, commits, entry_id),
    )
    _remember(store, [sessions.labels_key(sessions.session_key(stored.agent, stored.session))])
    # A proposal may quote any turn of its session. The new revision has them made again.
    store.conn.execute("DELETE FROM proposals WHERE turn IN (SELECT id FROM turns WHERE entry = ?)", (entry_id,))


def _clear_sequels(store: Store, marks: Marks) -> None:
    for key, stored in store.conn.execute("SELECT key, sequel FROM turns WHERE sequel != '[]'").fetchall():
        if any(map(marks.found_in, json.loads(stored))):
            store.conn.execute("UPDATE turns SET sequel = '[]' WHERE key = ?", (key,))
            _remember(store, [sessions.sequel_key(key)])


def _clear_bookkeeping(store: Store, marks: Marks) -> None:
    conn = store.conn
    conn.execute("DELETE FROM offers")  # a reply to one could bring the text back
    for key, query, found in conn.execute("SELECT key, query, entries FROM recalls WHERE query NOTNULL").fetchall():
        if marks.found_in(query):
            conn.execute("UPDATE recalls SET query = NULL WHERE key = ?", (key,))
            _remember(store, [key])
            if found == "[]":  # the briefs list the searches that found nothing
                owed.add(store, [owed.EVERY_PAGE])
    # An offer of a lost entry may be all that is left of it, so a word in common does not end it.
    for key, detail in conn.execute("SELECT key, detail FROM questions WHERE kind != 'lost'").fetchall():
        if any(marks.found_in(str(value)) for value in json.loads(detail).values()):
            conn.execute("DELETE FROM questions WHERE key = ?", (key,))
    for table, name in (("stage_runs", "id"), ("transcripts", "key")):
        for key, stored in conn.execute(f"SELECT {name}, problems FROM {table} WHERE problems != '[]'").fetchall():
            problems = [rewriting.GAP if marks.found_in(each) else each for each in json.loads(stored)]
            conn.execute(
                f"UPDATE {table} SET problems = ? WHERE {name} = ?", (json.dumps(problems, ensure_ascii=False), key)
            )
