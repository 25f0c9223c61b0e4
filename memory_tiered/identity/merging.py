"""Making one project or entry of two, and giving a project a new name."""

from memory_tiered.records import entries, evidence, projects, sealing, versions
from memory_tiered.records.entries import Actor, Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.likeness import compare
from memory_tiered.text.related import Related


def merge(store: Store, old: str, new: str) -> None:
    """All that belongs to `old` goes to `new`, which is sealed if either was. The old name stays usable."""
    with store.write():
        remote, twins = projects.remote(store, old), _twins(store, old, new)
        with sealing.passing_seal(store, old, new):
            projects.hand_over(store, old, new)
        if remote:
            projects.add_remote(store, remote, new)
        for pair in twins:
            _keep_one(store, *entries.with_ids(store, pair))


def rename(store: Store, old: str, new: str) -> None:
    with store.write() as conn:
        conn.execute("DELETE FROM former_names WHERE name = ?", (new,))
        conn.execute("INSERT INTO projects (name) VALUES (?)", (new,))
        merge(store, old, new)


def absorb(store: Store, keep: Entry, other: Entry, actor: Actor) -> None:
    """The first entry takes the evidence of the second, whose id then leads to the first."""
    with store.write():
        for quote in evidence.quotes(store, other.id):
            evidence.cite(store, keep.id, quote.turn, quote.quote)
        if keep.tier == "L3":
            evidence.rest_on(store, keep.id, {*keep.sources, *other.sources})
        principles = evidence.dependants(store, other.id)
        versions.revise(
            store, other.id, "merge", actor, status="merged", merged_into=keep.id, pinned=False, date=store.today()
        )
        for principle in principles:
            evidence.rest_on(store, principle, {*entries.get(store, principle).sources, keep.id} - {other.id})


def _twins(store: Store, old: str, new: str) -> list[tuple[str, str]]:
    """A rule that never reached the next worktree was told there again, so both projects have it."""
    current = "project = ? AND tier = 'L2' AND status = 'current'"
    arriving = entries.select(store, current, [old])
    held = {lesson.id: lesson.text for lesson in entries.select(store, current, [new])} if arriving else {}
    related = Related(held)
    return [
        (other, lesson.id)
        for lesson in arriving
        for other in related.close_to(lesson.text)
        if compare(lesson.text, held[other]).relation == "same"
    ]


def _keep_one(store: Store, *twins: Entry) -> None:
    keep, other = sorted(twins, key=lambda each: (not entries.is_protected(store, each), each.number))
    if keep.status == "current" and keep.expires == other.expires and versions.is_open_to_night(store, other):
        absorb(store, keep, other, "extract")
