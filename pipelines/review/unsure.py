"""Sentences of the person's that may be standing rules, where the night is not sure enough to keep them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_tiered.editing import old_extracts
from memory_tiered.prose.sentences import size
from memory_tiered.prose.standing import Remark, remarks
from memory_tiered.prose.voice import is_brief
from memory_tiered.records import entries, evidence, sessions
from memory_tiered.records.sessions import StoredSession
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.text import guard, statements
from memory_tiered.transcript import Turn
from pipelines.review.comparing import Comparisons

_FEWEST_WORDS = 4  # a shorter one says too little to be saved as it stands
_RECURS = 2  # sessions


class _Occasion(NamedTuple):
    remark: Remark
    turn: Turn
    session: StoredSession


def possible_rules(store: Store, compared: Comparisons, turns: Sequence[Turn]) -> Iterator[Doubt]:
    """Those that recur first, and otherwise the newest."""
    said: defaultdict[tuple[str | None, tuple[str, ...]], list[_Occasion]] = defaultdict(list)
    for turn in reversed(turns):
        for remark in () if is_brief(turn) else remarks(turn):
            session = sessions.get(store, turn.entry)
            said[session.project, statements.wording(remark.text)].append(_Occasion(remark, turn, session))
    for occasions in said.values():
        remark, turn, session = occasions[0]
        recurs = len({each.session.voice for each in occasions}) >= _RECURS
        looks_standing = remark.is_stated or (remark.is_hinted and remark.is_clear)
        is_likely = (recurs or looks_standing) and size(remark.text) >= _FEWEST_WORDS
        if is_likely and _is_news(store, compared, occasions[0]):
            detail = {"text": remark.text, "kind": remark.kind, "turns": " ".join(each.turn.id for each in occasions)}
            project = None if remark.is_personal and not session.sealed else session.project
            yield Doubt("keep", turn=turn.id, project=project, detail=detail, priority=0.35 if recurs else 0.25)


def _is_news(store: Store, compared: Comparisons, occasion: _Occasion) -> bool:
    """Whether no model has judged the words, and no lesson holds them or once did."""
    remark, turn, session = occasion
    if turn.n <= session.read_to or guard.objection(remark.text):
        return False
    quote = remark.citations[0].quote
    heirs = entries.with_ids(store, (name for name, cited, _ in evidence.citing(store, turn.id) if quote in cited))
    alike = compared.alike(remark.text, session.project)
    return all(old_extracts.is_retired(store, each) for each in (*heirs, *alike))
