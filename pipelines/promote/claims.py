"""A proposal together with where and when it was said, and the ones that wait in the store."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from memory_tiered.clock import local_day
from memory_tiered.editing import old_extracts
from memory_tiered.prose.standing import REMARK
from memory_tiered.records import entries, pending, sessions
from memory_tiered.records.entries import Actor
from memory_tiered.records.sessions import StoredSession
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.related import Related
from memory_tiered.text.relative_days import anchored
from memory_tiered.transcript import Citation, Turn
from pipelines.meaning.promoting import Meanings
from pipelines.promote.proposals import Proposal

SESSIONS_WITHOUT_MODEL = 3


@dataclass(frozen=True)
class Claim:
    proposal: Proposal
    actor: Actor
    session: StoredSession
    turns: tuple[Turn, ...]  # one for each citation
    is_anew: bool = False  # a retired lesson has the key that this would have

    @property
    def text(self) -> str:
        return self.proposal.text

    @property
    def key(self) -> str:
        """The same on every run, so that a night that is killed and run again makes the same entries."""
        name = "reworded" if self.proposal.reworded else "lesson"
        return hashed(f"{name} anew" if self.is_anew else name, self.turns[0].key, self.text)

    @property
    def time(self) -> str:
        return max(turn.time for turn in self.turns)

    @property
    def day(self) -> str:
        return local_day(self.time)

    @property
    def by_person(self) -> bool:
        """A finding may cite the person's complaint too, but it is still the agent's."""
        return self.proposal.origin != "observed" and any(turn.role == "user" for turn in self.turns)

    @property
    def project(self) -> str | None:
        return None if self.proposal.personal and not self.session.sealed else self.session.project

    @property
    def seal(self) -> str | None:
        """Only claims and lessons under the same seal, or under none, may meet."""
        return self.session.project if self.session.sealed else None


def recurs(claim: Claim, earlier: list[Claim]) -> bool:
    """Whether a claim that does not stand by itself has now been made often enough to be a lesson."""
    if any(each.actor == "model" for each in (claim, *earlier)):
        return bool(earlier)
    said = [each for each in (claim, *earlier) if each.by_person]
    # A saved prompt that is sent again is no second occasion.
    prompts = {each.turns[0].text if len(each.turns[0].text) > REMARK else each.key for each in said}
    return min(len(prompts), len({each.session.voice for each in said})) >= SESSIONS_WITHOUT_MODEL


def searchable(proposal: Proposal) -> str:
    return " ".join([proposal.text, *proposal.keywords])


def claim_of(store: Store, proposal: Proposal, actor: Actor) -> Claim | None:
    """None if a turn that it cites has been forgotten or rewound."""
    turns = [turn for citation in proposal.citations if (turn := sessions.turn(store, citation.turn))]
    if not turns or len(turns) < len(proposal.citations) or not all(turn.independent for turn in turns):
        return None
    claim = Claim(_with_days(proposal, turns), actor, sessions.get(store, turns[0].entry), tuple(turns))
    return replace(claim, is_anew=old_extracts.is_retired(store, entries.with_key(store, claim.key)))


def _with_days(proposal: Proposal, turns: list[Turn]) -> Proposal:
    """A relative day counts from the turn that named it, which need not be the last."""
    quoted = [(local_day(turn.time), each.quote) for turn, each in zip(turns, proposal.citations, strict=True)]
    said = next((day for day, quote in quoted if anchored(quote, day) != quote), quoted[0][0])
    text, title, short = (anchored(each, said) for each in (proposal.text, proposal.title, proposal.short))
    return replace(proposal, text=text, title=title, short=short)


def keep(store: Store, claim: Claim, status: pending.Status) -> None:
    pending.keep_proposal(store, claim.key, claim.turns[0].id, status, claim.actor, asdict(claim.proposal))


def awaiting_merge(store: Store) -> list[Claim]:
    """Oldest first."""
    found = (claim_of(store, _proposal(body), actor) for _, actor, body in pending.proposals(store, "new"))
    return sorted(filter(None, found), key=lambda claim: (claim.time, claim.turns[0].n))


def _proposal(body: dict[str, Any]) -> Proposal:
    body["citations"] = tuple(Citation(**citation) for citation in body["citations"])
    body |= {name: tuple(body.get(name, ())) for name in ("keywords", "triggers")}
    return Proposal(**body)


class Candidates:
    """Claims that become lessons only if they recur."""

    def __init__(self, store: Store, meanings: Meanings) -> None:
        self.store = store
        self._meanings = meanings

    @cached_property
    def _stored(self) -> dict[str, tuple[Proposal, Actor]]:
        return {key: (_proposal(body), actor) for key, actor, body in pending.proposals(self.store, "candidate")}

    @cached_property
    def _index(self) -> Related[str]:
        return Related({key: searchable(proposal) for key, (proposal, _) in self._stored.items()})

    def like(self, claim: Claim, least: float, limit: int = 8) -> list[Claim]:
        """Close candidates from sessions that are independent of the claim's, closest first."""
        near = self._index.near(self._index.vector(searchable(claim.proposal)), least, limit)
        keys = dict.fromkeys([*(key for key, _ in near), *self._near_in_meaning(claim)])
        found = filter(None, (claim_of(self.store, *self._stored[key]) for key in keys))
        return [other for other in found if other.seal == claim.seal and other.session.voice != claim.session.voice]

    def _near_in_meaning(self, claim: Claim) -> list[str]:
        texts = self._meanings.near(claim.text)
        keys = [key for key in self._index.vectors if self._stored[key][0].text in texts] if texts else []
        return sorted(keys, key=lambda key: texts.index(self._stored[key][0].text))

    def get(self, key: str) -> Claim | None:
        return claim_of(self.store, *self._stored[key]) if key in self._index.vectors else None

    def holds(self, claim: Claim) -> bool:
        return claim.key in self._index.vectors

    def add(self, claim: Claim) -> None:
        if not self.holds(claim):
            self._index.add(claim.key, searchable(claim.proposal))
            self._stored[claim.key] = claim.proposal, claim.actor
        keep(self.store, claim, "candidate")

    def remove(self, claim: Claim) -> None:
        self._index.remove(claim.key)
        pending.drop_proposal(self.store, claim.key)
