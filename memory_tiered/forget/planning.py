"""Working out what a `forget` would erase. This only reads."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from memory_query.store import VISIBLE
from memory_tiered.api_types import Excerpt, Forgetting
from memory_tiered.editing import passages
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.forget import copies, lost, scope
from memory_tiered.forget.marks import only_in, telling, terms
from memory_tiered.forget.scope import AMONG, AMONG_SECOND, column
from memory_tiered.records import entries, failures, projects, sessions, versions
from memory_tiered.storage import machines
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import shorten
from memory_tiered.text.overlap import share_in

_MOST_OF_IT = 0.6  # a passage with this share of a text's words repeats it
_QUOTABLE = 3  # a text with fewer words than this may recur by chance
_RARE = 4  # a word in more entries and turns than this does not single out a subject
_SHORT = 12  # words
_MATCHES_SHOWN = 10

Here = str | None  # the project in which the author works


def plan_for_entries(store: Store, author: Author, typed_ids: Sequence[str], expect: int | None) -> Forgetting:
    """They are planned together, since what rests on several of them may go with all and with no single one."""
    chosen, turns = set(), set()
    for typed_id in typed_ids:
        wanted = typed_id.strip().strip("[]")
        if named := sessions.named(store, wanted):
            wanted = named.entry
        entry_id, is_turn, _ = wanted.partition(".")
        if lost.is_lost(store, wanted.upper()) and (plan := _plan_for_lost(store, author, wanted.upper())):
            if len(typed_ids) > 1:
                raise RefusedError(f"{wanted.upper()} is only in backups and notes now. Forget it by itself.")
            return plan
        entry = entries.look_up(store, entry_id, folder=author.folder)
        versions.check_version(entry, expect)
        if is_turn and sessions.turn(store, wanted.upper()) is None:
            raise NotFoundError(f"There is no turn {wanted}. `memory_query show {entry.id}` lists its session's turns.")
        if is_turn:
            turns.add(wanted.upper())
        else:
            chosen.add(entry.id)
    has_lesson = any(each.startswith("L2") for each in chosen)
    return _plan(store, store.here(author.folder), chosen, turns, everywhere=has_lesson)


def _plan_for_lost(store: Store, author: Author, entry_id: str) -> Forgetting | None:
    """A restore took it back, but backups and notes still have it."""
    pasts, here = lost.pasts(store, [entry_id]), store.here(author.folder)
    seals = {
        each.project for each in pasts if each.project and (each.sealed or projects.is_sealed(store, each.project))
    }
    # The restored store may not know its project, so the person can erase it from anywhere, unseen.
    is_hidden = bool(seals - {here})
    if not pasts or (is_hidden and author.actor == "agent"):
        return None
    texts = set() if is_hidden else {each.text for each in pasts}
    plan = _plan(store, here, set(), _restatements(store, here, (), texts), also=texts)
    shown = "(sealed)" if is_hidden else shorten(pasts[-1].text, 120)
    return replace(plan, entries=(Excerpt(entry_id, shown), *plan.entries))


def plan_for_project(store: Store, author: Author, name: str) -> Forgetting:
    project, here = projects.find(store, name), store.here(author.folder)
    if project is None:
        raise NotFoundError(f"There is no project {name!r}. `memory-tiered list --json` shows each entry's project.")
    # The person may have deleted its folder, and must still be able to erase it. They are shown none of its text.
    if author.actor == "agent" and projects.is_sealed(store, project) and project != here:
        raise RefusedError("That project is sealed. Forget it from inside, or with `memory-tiered forget --project`.")
    return _plan(store, here, project_entries(store, project), set(), project=project)


def plan_for_all(store: Store, entry_ids: set[str], turn_ids: set[str]) -> Forgetting:
    """For what another machine has forgotten."""
    return _plan(store, None, entry_ids, turn_ids, everywhere=True)


def project_entries(store: Store, project: str) -> set[str]:
    return column(store, f"SELECT id FROM entries WHERE project {AMONG}", [project])


def _plan(
    store: Store,
    here: Here,
    chosen: set[str],
    chosen_turns: set[str],
    *,
    everywhere: bool = False,
    project: str | None = None,
    also: Collection[str] = (),
) -> Forgetting:
    gone = scope.with_derived(store, chosen, chosen_turns)
    lessons = {each for each in gone if each.startswith("L2")}
    texts = scope.wordings(store, lessons) | column(store, f"SELECT text FROM turns WHERE id {AMONG}", chosen_turns)
    texts.update(also)
    whole = scope.turns_of(store, gone)
    turns = chosen_turns | column(store, f"SELECT turn FROM evidence WHERE entry {AMONG}", gone)
    if everywhere:
        turns |= _restatements(store, here, gone, texts)
    turns |= _echoes(store, gone, turns | whole, texts)
    flagged = scope.weakened(store, gone, turns | whole)
    about = [project] if project else texts | column(store, f"SELECT title FROM entries WHERE id {AMONG}", chosen)
    affected = gone | turns | whole | scope.sessions_losing(store, gone, turns)
    return Forgetting(
        project=project,
        entries=_excerpts(store, here, gone),
        turns=_excerpts(store, here, turns - whole),
        flagged=_excerpts(store, here, flagged),
        matches=tuple(_excerpt(store, here, each) for each in _matches(store, here, about, affected, flagged)),
        unreached=tuple(_unreached(store, gone, turns | whole, project)),
    )


def _visible_passages(store: Store, here: Here, which: str = "1") -> Iterator[sqlite3.Row]:
    query = f"SELECT id, role, body FROM index_candidates WHERE {which} AND current AND {VISIBLE}"
    return store.conn.execute(query, {"here": here})


def _restatements(store: Store, here: Here, gone: Collection[str], texts: Collection[str]) -> set[str]:
    """Turns that say a lesson word for word. Left in place, they would teach it again."""
    sayings = {f" {' '.join(words)} " for words in map(terms, texts) if len(words) >= _QUOTABLE}
    found = {
        row["id"]
        for row in _visible_passages(store, here, "role NOTNULL")
        if any(saying in f" {row['body']} " for saying in sayings)
    }
    # Terms leave out "not", and another project may have a lesson of its own in the same words.
    bare = [plain(text) for text in texts]
    said = {each for each in found if (turn := sessions.turn(store, each)) and _holds(turn.text, bare)}
    return said - column(store, f"SELECT turn FROM evidence WHERE entry NOT {AMONG}", gone)


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _holds(text: str, plain_texts: Collection[str]) -> bool:
    bare = plain(text)
    return any(each in bare for each in plain_texts)


def _echoes(store: Store, gone: Collection[str], turns: Collection[str], texts: Collection[str]) -> set[str]:
    """The agent's turns that repeat the text, in the sessions where it was said or recalled."""
    heard = scope.sessions_losing(store, gone, turns) | column(
        store, f"SELECT session FROM recalls, json_each(entries) recalled WHERE recalled.value {AMONG}", gone
    )
    replies = store.conn.execute(
        f"SELECT entry || '.' || n, body FROM index_passages WHERE role != 'user' AND entry {AMONG}",
        (json.dumps(list(heard)),),
    ).fetchall()
    if not replies:
        return set()
    wordings = [set(terms(text)) for text in texts]
    kept = store.conn.execute(
        f"SELECT body FROM index_passages WHERE entry NOT {AMONG} AND (n > 0 OR entry LIKE 'L2-%')"
        f" AND entry || '.' || n NOT {AMONG_SECOND}",
        (json.dumps(list(gone)), json.dumps([*turns, *(turn_id for turn_id, _ in replies)])),
    )
    marks = only_in(set().union(*wordings), (row[0] for row in kept))
    return {turn_id for turn_id, body in replies if _is_echo(set(body.split()), marks, wordings)}


def _is_echo(words: set[str], marks: frozenset[str], wordings: list[set[str]]) -> bool:
    repeats = (len(each) >= _QUOTABLE and share_in(each, words) >= _MOST_OF_IT for each in wordings)
    return not marks.isdisjoint(words) or any(repeats)


def _matches(
    store: Store, here: Here, texts: Collection[str], affected: Collection[str], flagged: Collection[str]
) -> list[str]:
    """What shares a rare word with the texts, or most of the words of one. Lessons and principles lead."""
    wordings = [telling(terms(text)) for text in texts]
    wanted = set().union(*wordings)
    shared: dict[str, set[str]] = {}
    replies = set()
    for row in _visible_passages(store, here):
        if row["id"] not in affected and (common := wanted.intersection(row["body"].split())):
            shared.setdefault(row["id"], set()).update(common)
            if row["role"] in ("assistant", "tool"):
                replies.add(row["id"])
    holders = Counter(word for words in shared.values() for word in words)

    def is_match(any_id: str) -> bool:
        # Between an agent's reply and a long text, one word in common is too often chance.
        rare = sum(holders[word] <= _RARE for word in shared[any_id])
        needed = 2 if any_id in replies and len(wanted) > _SHORT else 1
        return rare >= needed or any(share_in(each, shared[any_id]) >= _MOST_OF_IT for each in wordings)

    # A flagged draft loses the sentence, so it will not match for long.
    drafts = column(store, f"SELECT id FROM entries WHERE kind = 'draft' AND id {AMONG}", flagged)
    found = [each for each in shared if each not in drafts and is_match(each)]
    found.sort(key=lambda each: (each.startswith("L1"), -sum(1 / holders[word] for word in shared[each])))
    return found[:_MATCHES_SHOWN]


def _excerpts(store: Store, here: Here, ids: Collection[str]) -> tuple[Excerpt, ...]:
    in_order = sorted(ids, key=lambda each: (each[:2], *map(int, each[3:].split("."))))
    return tuple(_excerpt(store, here, each) for each in in_order)


def _excerpt(store: Store, here: Here, any_id: str) -> Excerpt:
    view = "turn_records" if "." in any_id else "entry_records"
    query = f"SELECT iif(kind = 'session', title, text) FROM {view} WHERE id = :id AND {VISIBLE}"
    row = store.conn.execute(query, {"id": any_id, "here": here}).fetchone()
    return Excerpt(any_id, shorten(row[0], 120) if row else "(sealed)")


def _unreached(store: Store, gone: Collection[str], turns: Collection[str], project: str | None) -> Iterator[str]:
    agents = column(
        store, f"SELECT agent FROM sessions WHERE entry IN (SELECT entry FROM turns WHERE id {AMONG})", turns
    )
    if agents:
        yield f"The agents' own transcripts and notes ({', '.join(sorted(agents))}), and any in {store.config.inbox}."
    if column(store, f"SELECT entry FROM imports WHERE entry {AMONG}", gone):
        yield "The file that it was imported from."
    if column(store, f"SELECT id FROM entries WHERE id {AMONG} AND kind = '{entries.NOTE}'", gone):
        yield "Your own note, which is never changed. The passage is not read from it again."
    if column(store, f"SELECT entry FROM vault_inbox WHERE entry {AMONG}", gone):
        yield "Your own note in the vault's inbox, from which it was taken."
    yield from copies.set_aside(store.config)
    if others := machines.others(store):
        yield f"The machines that have not heard yet: {', '.join(others)}. Each erases it when it next syncs."
    if store.config.model.backend != "none":
        yield f"Whatever the model backend ({store.config.model.backend}) has kept of its requests."
    if project:
        yield "Sessions of the project that have not been harvested yet. List it under `exclude` to keep them out."
    yield "Exports, and copies of the store or the vault that you, git or a sync tool made."


def keys_of(store: Store, plan: Forgetting, *, with_walls: bool = True) -> set[str]:
    """All that is kept of what goes: enough to know it again, in a transcript, an import or an older copy."""
    gone = [each.id for each in plan.entries]
    keys = column(
        store,
        f"SELECT key FROM entries WHERE id {AMONG} UNION SELECT key FROM imports WHERE entry {AMONG}"
        f" UNION SELECT key FROM recalls WHERE session {AMONG}"
        f" UNION SELECT key FROM turns WHERE entry {AMONG} OR id {AMONG_SECOND}",
        gone,
        [each.id for each in plan.turns],
    )
    keys |= {lost.id_key(store, each) for each in gone} | {each.key for each in lost.pasts(store, gone) if each.key}
    # The night would make a principle again from the lessons that stay.
    left = column(
        store, f"SELECT key FROM supports JOIN entries ON id = lesson WHERE entry {AMONG} AND id NOT {AMONG}", gone
    )
    keys |= {entries.principle_key(lesson_key) for lesson_key in left}
    # And it would make a wall again from the next time that it is hit.
    for lesson in entries.with_ids(store, gone) if with_walls and not plan.project else ():
        keys |= {failures.wall_key(each.partition(":")[2]) for each in lesson.triggers if each.startswith("error:")}
    noted = column(store, f"SELECT text FROM versions WHERE entry {AMONG} AND kind = '{entries.NOTE}'", gone)
    shared = column(store, f"SELECT key FROM projects WHERE key NOTNULL AND name {AMONG}", [plan.project or ""])
    return keys | passages.keys_for(noted) | shared | project_keys(store, plan.project)


def project_keys(store: Store, project: str | None) -> set[str]:
    """A backup may know it by an earlier name, or as several projects."""
    return set(map(project_key, [project, *projects.former_names(store, project)])) if project else set()


def project_key(name: str) -> str:
    return hashed("project", name)
