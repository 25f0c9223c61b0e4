"""Grouping lessons that are about the same thing."""

from collections.abc import Sequence

from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.related import Related, centre, cosine
from pipelines.meaning.promoting import links

FEWEST_LESSONS = 3
LARGEST_CLUSTER = 12
MOST_LESSONS = 10_000  # that are grouped at once, so that time and memory stop growing there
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
        name: [pair for pair in index.near(index.vectors[name], _LEAST_COSINE, 2 * LARGEST_CLUSTER) if pair[0] in left]
        for name in free
    }
    clusters = []
    for seed in sorted(free, key=lambda name: -sum(score for _, score in near[name][:5])):
        members = [name for name, _ in near[seed] if name in left][:LARGEST_CLUSTER] if seed in left else []
        if len(members := without_strays(index, members)) >= FEWEST_LESSONS:
            clusters.append(members)
            left.difference_update(members)
    return clusters


def without_strays(index: Related[str], members: list[str]) -> list[str]:
    """Two lessons can each be near the seed for different reasons, and have nothing in common."""
    while len(members) >= FEWEST_LESSONS:
        fit, worst = min((_fit(index, name, members), name) for name in members)
        if fit >= _LEAST_FIT:
            break
        members.remove(worst)
    return members


def _fit(index: Related[str], name: str, members: Sequence[str]) -> float:
    return cosine(index.vectors[name], centre(index.vectors[other] for other in members if other != name))
