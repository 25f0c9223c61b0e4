"""Questions for the person: filing them, and choosing the few that are shown."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memory_tiered.errors import NotFoundError, RefusedError, StaleVersionError
from memory_tiered.lookup.showing import record
from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.records.language import language
from memory_tiered.review.kinds import ALWAYS, KINDS
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean, shorten
from memory_tiered.words import words_for

MOST_AT_A_TIME = 7  # the view waiting_questions has this number too


@dataclass(frozen=True)
class Doubt:
    """A question before it is filed.

    In `detail`, "text" is quoted from "file" or from the turn, and "other_text" from "other_file".
    "turns" lists every turn that says the text; one more does not make it another question.
    """

    kind: str
    entry: Entry | None = None
    other: Entry | None = None
    turn: str | None = None
    project: str | None = None
    detail: Mapping[str, str] = field(default_factory=dict)
    priority: float = 0.5
    seal: str | None = None  # the sealed project that it touches, which is known once it is filed

    @property
    def entries(self) -> list[Entry]:
        return [each for each in (self.entry, self.other) if each]

    @property
    def matter(self) -> str:
        quoted = [self.detail[name] for name in ("entry", "text", "other_text") if name in self.detail]
        return hashed(self.kind, *sorted([each.id for each in self.entries] or quoted or [self.project or ""]))

    @property
    def key(self) -> str:
        # Texts and not versions, so that pinning an entry does not reopen what was answered about it.
        texts = sorted(each.text for each in self.entries)
        shown = {name: value for name, value in self.detail.items() if name != "turns"}
        return hashed(self.matter, *texts, json.dumps(shown, sort_keys=True))


class Choice(NamedTuple):
    answer: str  # yes, no, outdated, changed, forget, later or never; "changed" needs a text
    label: str  # the answer in the person's language
    effect: str  # what it would do, in that language


class Quoted(NamedTuple):
    source: str  # a file's path, a turn's id, or the id of the entry whose note it is
    text: str


@dataclass(frozen=True)
class OpenQuestion:
    id: int
    kind: str
    wording: str
    entries: tuple[Entry, ...]
    quotes: tuple[Quoted, ...]
    choices: tuple[Choice, ...]


def ask(
    store: Store,
    kind: str,
    entry: Entry | None = None,
    other: Entry | None = None,
    *,
    turn: str | None = None,
    detail: Mapping[str, str] | None = None,
    priority: float = 0.5,
) -> bool:
    """File a question, unless the same one was asked before. Returns whether it is new."""
    return file(store, Doubt(kind, entry, other, turn, detail=detail or {}, priority=priority))


def file(store: Store, doubt: Doubt) -> bool:
    shown = doubt.entries
    if doubt.kind == "conflict":
        shown.sort(key=lambda each: (each.date, each.number), reverse=True)
    about = [(each.id, each.version) for each in shown] + [(None, None)] * 2
    detail = json.dumps({name: clean(value) for name, value in doubt.detail.items()}, ensure_ascii=False)
    with store.write() as conn:
        if (
            is_settled(store, doubt)
            or conn.execute("SELECT 1 FROM open_questions WHERE key = ?", [doubt.key]).fetchone()
        ):
            return False
        # This replaces a stale copy under a new id, so that an answer meant for the old one is refused.
        conn.execute(
            "REPLACE INTO questions (key, matter, kind, entry, version, other, other_version, turn, project, detail,"
            " priority, asked) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(doubt.key, doubt.matter, doubt.kind, *about[0], *about[1]),
                *(doubt.turn, doubt.project, detail, doubt.priority, store.today()),
            ),
        )
    return True


def is_dismissed(store: Store, doubt: Doubt) -> bool:
    """Whether the person has answered this, or silenced the matter."""
    found = store.conn.execute(
        "SELECT 1 FROM questions WHERE matter = ? AND (status = 'never' OR (key = ? AND status = 'answered'))",
        (doubt.matter, doubt.key),
    )
    return found.fetchone() is not None


def is_settled(store: Store, doubt: Doubt) -> bool:
    """Whether it is dismissed, or put off until later."""
    put_off = "SELECT 1 FROM questions WHERE matter = ? AND not_before > ?"
    return is_dismissed(store, doubt) or bool(store.conn.execute(put_off, (doubt.matter, store.today())).fetchone())


def in_question(store: Store, kinds: Collection[str]) -> set[str]:
    """The entries that open questions of these kinds are about, less the questions that were put off."""
    rows = store.conn.execute(
        "SELECT entry, other FROM open_questions WHERE kind IN (SELECT value FROM json_each(?)) AND not_before <= ?",
        (json.dumps(list(kinds)), store.today()),
    )
    return {entry_id for row in rows for entry_id in row if entry_id}


def withdraw(store: Store, kinds: Collection[str], kept: Collection[str]) -> int:
    """Drop the open questions of these kinds, other than those with a `kept` key or put off. Returns how many."""
    with store.write() as conn:
        return conn.execute(
            "DELETE FROM questions WHERE status = 'open' AND not_before <= ?"
            " AND kind IN (SELECT value FROM json_each(?)) AND key NOT IN (SELECT value FROM json_each(?))",
            (store.today(), json.dumps(list(kinds)), json.dumps(list(kept))),
        ).rowcount


def renew(store: Store) -> None:
    """File again, for the present versions, what the review could not find for itself and still stands."""
    with store.write() as conn:
        stale = conn.execute(
            "SELECT * FROM questions WHERE status = 'open' AND kind IN ('conflict', 'edit_clash', 'two_wordings')"
            " AND not_before <= ? AND id NOT IN (SELECT id FROM open_questions)",
            [store.today()],
        ).fetchall()
        for row in stale:
            doubt = doubt_of(store, row)
            conn.execute("DELETE FROM questions WHERE id = ?", [row["id"]])
            stands = doubt.key == row["key"] or doubt.kind != "conflict"
            if stands and all(each.status == "current" for each in doubt.entries):
                file(store, doubt)


def waiting(store: Store, *, inside: str | None = None) -> list[OpenQuestion]:
    """The most useful few, then one possible fact about the person. Sealed ones only of the project `inside`."""
    rows = _waiting(store, inside)
    spoken = language(store) if rows else "en"
    return [worded(store, row["id"], doubt_of(store, row), spoken) for row in rows]


def waiting_ids(store: Store) -> list[int]:
    return [row["id"] for row in _waiting(store, None)]


def _waiting(store: Store, inside: str | None) -> list[sqlite3.Row]:
    chosen = (
        "SELECT * FROM open_questions WHERE (seal IS NULL OR seal = ?1) AND not_before <= ?2 AND lapses > ?2"
        " AND (kind = 'about_you') = ?3 ORDER BY kind = 'edit_clash' DESC, priority DESC, id LIMIT ?4"
    )
    return [
        row
        for is_fact, limit in ((False, MOST_AT_A_TIME), (True, 1))
        for row in store.conn.execute(chosen, (inside, store.today(), is_fact, limit))
    ]


def as_record(store: Store, question: OpenQuestion) -> dict[str, object]:
    """The question as `review --json` prints it."""
    return {
        "id": question.id,
        "kind": question.kind,
        "question": question.wording,
        "entries": [record(store, entry.id) for entry in question.entries],
        "quotes": [quote._asdict() for quote in question.quotes],
        "answers": {choice.answer: choice.effect for choice in question.choices},
    }


def open_doubt(store: Store, question_id: int, folder: str | None = ".") -> Doubt:
    """What a question asks, if it can be answered now and from `folder`."""
    row = store.conn.execute("SELECT * FROM open_questions WHERE id = ?", [question_id]).fetchone()
    here = store.here(folder)
    if row and row["seal"] in (None, here):
        return replace(doubt_of(store, row), seal=row["seal"])
    advice = "`memory-tiered review` shows what is waiting."
    filed = store.conn.execute("SELECT * FROM questions WHERE id = ?", [question_id]).fetchone()
    if row or not filed:
        raise NotFoundError(f"There is no question {question_id} here. {advice}")
    if filed["status"] != "open":
        raise RefusedError(f"Question {question_id} has been answered already. {advice}")
    now = "".join(
        f" {each.id} now says: {shorten(each.text, 200)}" if each.status == "current" else f" {each.id} has ended."
        for each in doubt_of(store, filed).entries
        if each.visible_from(here)
    )
    raise StaleVersionError(f"What question {question_id} showed has changed since, so nothing was done.{now}")


def close(store: Store, question_id: int, status: str, not_before: str = "") -> None:
    with store.write() as conn:
        conn.execute("UPDATE questions SET status = ?, not_before = ? WHERE id = ?", (status, not_before, question_id))


def doubt_of(store: Store, row: sqlite3.Row) -> Doubt:
    entry, other = (entries.find(store, row[name]) if row[name] else None for name in ("entry", "other"))
    return Doubt(row["kind"], entry, other, row["turn"], row["project"], json.loads(row["detail"]), row["priority"])


def project_stamp(store: Store, project: str) -> str:
    """A question about a project's lessons lapses when this changes."""
    return str(store.conn.execute("SELECT stamp FROM project_stamps WHERE project = ?", [project]).fetchone()[0])


def lessons_of(store: Store, project: str | None) -> list[Entry]:
    return entries.select(store, "project = ? AND tier = 'L2' AND status = 'current'", [project])


def worded(store: Store, question_id: int, doubt: Doubt, spoken: str) -> OpenQuestion:
    words, detail = words_for("review", spoken), doubt.detail
    names = defaultdict(str, detail, project=doubt.project or "")
    names.update(zip(("entry", "other"), (each.id for each in doubt.entries), strict=False))
    choices = [
        Choice(answer, words["answers"][answer], words["effects"][effect].format_map(names))
        for answer, effect in (KINDS[doubt.kind] | ALWAYS).items()
    ]
    sources = {"text": names["file"] or doubt.turn or names["entry"], "other_text": names["other_file"]}
    return OpenQuestion(
        question_id,
        doubt.kind,
        words["questions"][doubt.kind].format_map(names),
        tuple(lessons_of(store, doubt.project) if doubt.kind == "idle_project" else doubt.entries),
        tuple(Quoted(source, detail[name]) for name, source in sources.items() if name in detail),
        tuple(choices),
    )
