"""Grouping lessons that are about the same thing."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.related import Related, centre, cosine
from pipelines.meaning.promoting import links

FEWEST_LESSONS = 3
_LARGEST_CLUSTER = 12
_LEAST_COSINE = 0.12  # to the lesson that a cluster grows from
_LEAST_FIT = 0.17  # to the centre of a cluster's other lessons


def index_of(store: Store, lessons: Sequence[Entry]) -> Related[str]:
    """By their words, and by their meaning where they have vectors."""
    index = Related({lesson.id: " ".join([lesson.text, *lesson.tags, *lesson.keywords]) for lesson in lessons})
    for name, close in links(store, lessons).items():
        index.link(name, close)
    return index


def find_clusters(index: Related[str], free: Sequence[str]) -> list[list[str]]:
    """Clusters of the lessons in `free`. Each grows from a lesson with many close neighbours."""
    left = set(free)
    near = {
        name: [pair for pair in index.near(index.vectors[name], _LEAST_COSINE, 2 * _LARGEST_CLUSTER) if pair[0] in left]
        for name in free
    }
    clusters = []
    for seed in sorted(free, key=lambda name: -sum(score for _, score in near[name][:5])):
        members = [name for name, _ in near[seed] if name in left][:_LARGEST_CLUSTER] if seed in left else []
        if len(members := _without_strays(index, members)) >= FEWEST_LESSONS:
            clusters.append(members)
            left.difference_update(members)
    return clusters


def group_by_subject(subjects: Mapping[str, Collection[str]]) -> list[list[str]]:
    """Lessons that name the same subject, where the rest of their words are too many or too unlike for a cluster."""
    left, groups = set(subjects), []
    holders: dict[str, list[str]] = defaultdict(list)
    for name, named in subjects.items():
        for subject in sorted(named):
            holders[subject].append(name)
    for names in sorted(holders.values(), key=len, reverse=True):
        members = [name for name in names if name in left]
        # A subject that many lessons name, with nothing else in common, is no theme.
        if FEWEST_LESSONS <= len(members) <= len(names) <= _LARGEST_CLUSTER:
            groups.append(members)
            left.difference_update(members)
    return groups


def _without_strays(index: Related[str], members: list[str]) -> list[str]:
    """Two lessons can each be near the seed for different reasons, and have nothing in common."""
    while len(members) >= FEWEST_LESSONS:
        fit, worst = min((_fit(index, name, members), name) for name in members)
        if fit >= _LEAST_FIT:
            break
        members.remove(worst)
    return members


def _fit(index: Related[str], name: str, members: Sequence[str]) -> float:
    return cosine(index.vectors[name], centre(index.vectors[other] for other in members if other != name))


def join_groups(index: Related[str], free: Sequence[str], groups: Mapping[str, list[str]]) -> list[str]:
    """Add each free lesson to the group that it fits best, if any. Returns those still free."""
    group_of = {name: group for group, members in groups.items() for name in members}
    left = []
    for name in free:
        near = index.near(index.vectors[name], _LEAST_COSINE, _LARGEST_CLUSTER)
        close = sorted({group_of[other] for other, _ in near if other in group_of})
        fit, best = max(((_fit(index, name, groups[group]), group) for group in close), default=(0.0, ""))
        if fit >= _LEAST_FIT:
            groups[best].append(name)
        else:
            left.append(name)
    return left
