"""Turns that the person took back by rewinding a session. Search still finds them, but nothing rests on them."""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise

from memory_tiered.records import archiving, entries, evidence, sessions, versions
from memory_tiered.records.entries import NIGHT_ACTORS, Actor, Entry, Version, content_of
from memory_tiered.storage.store import Store
from memory_tiered.text.overlap import text_overlap
from memory_tiered.transcript import Session


def take_back(store: Store, entry_id: str, session: Session) -> None:
    """A failure stays evidence, because it did happen. So does a turn that a fork copied from another session."""
    cited: defaultdict[str, list[str]] = defaultdict(list)
    with store.write() as conn:
        rewound = [
            turn_id
            for key in session.rewound
            for (turn_id,) in conn.execute(
                "SELECT id FROM turns WHERE key = ? AND entry = ? AND independent AND role != 'tool'",
                (sessions.turn_key(session.agent, key), entry_id),
            )
        ]
        for turn_id in rewound:
            conn.execute("UPDATE turns SET independent = 0 WHERE id = ?", (turn_id,))
            conn.execute("DELETE FROM proposals WHERE turn = ?", (turn_id,))
            store.touch_turn(turn_id)
            for lesson_id, *_ in evidence.citing(store, turn_id):
                cited[lesson_id].append(turn_id)
        for lesson_id, turn_ids in cited.items():
            _unlearn(store, entries.get(store, lesson_id), turn_ids)
        if rewound:
            archiving.resummarise(store, entry_id)


def _unlearn(store: Store, lesson: Entry, turn_ids: Collection[str]) -> None:
    evidence.uncite(store, lesson.id, turn_ids)
    if evidence.quotes(store, lesson.id) or not versions.is_open_to_night(store, lesson):
        return
    history = entries.history(store, lesson.id)
    replaced = [old for old, new in pairwise(history) if new.action == "change"]
    older = evidence.quotes(store, lesson.id, outdated=True)
    if replaced and older:
        former = _version_behind(older[-1].quote, replaced)
        revived = [each.turn for each in older if _version_behind(each.quote, replaced) == former]
        evidence.reinstate(store, lesson.id, revived)
        versions.revise(store, lesson.id, "revert", _night_actor(former), **content_of(former))
    elif history[0].actor in NIGHT_ACTORS:
        # Unlike an end, this hides no turn from search. With its date left alone, it is never given as the past.
        versions.revise(store, lesson.id, "retire", "extract", status="ended")
    elif replaced:
        versions.revise(store, lesson.id, "revert", _night_actor(replaced[0]), **content_of(replaced[0]))


def _version_behind(quote: str, replaced: list[Version]) -> Version:
    """Evidence does not name the version that it supported, and several may be of one day."""
    return max(reversed(replaced), key=lambda version: text_overlap(quote, version.text))


def _night_actor(version: Version) -> Actor:
    """A model's wording must not come back as an extract, which a later night may rewrite."""
    return "extract" if version.actor == "extract" else "model"
