"""The people, projects, tools and services that entries name, and the links between entries.

All of it is read from the current entries when it is asked for, so no edit or `forget` leaves it behind.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from memory_tiered.errors import RefusedError
from memory_tiered.records import entries, projects
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.names import KNOWN, aliases_in, folded, mentions, names_in

_NEIGHBOURS = 8
_RELATED = 20


@dataclass(frozen=True)
class Subject:
    name: str
    kind: str  # person, project, tool, service, or "name" where nothing shows which
    aliases: tuple[str, ...]
    entries: tuple[Entry, ...]  # principles, lessons, then sessions; the newest of each first
    related: tuple[str, ...]  # the names that most often stand beside it


def about(store: Store, name: str) -> Subject:
    """Everything about one name, under any of its aliases."""
    if not folded(name).strip():
        raise RefusedError("The name is empty. Give a person, a project, a tool or a service.")
    names = _Aliases(_knowledge(store)).of(name.strip())
    found = [each for each in entries.each_current(store, inside=store.here()) if _names(each, names)]
    found.sort(key=lambda each: (each.tier, each.date, each.number), reverse=True)
    named = [pair for entry in found for pair in names_in(entry.text).items()]
    own = {folded(each) for each in names}
    kinds = {kind for each, kind in named if own & {folded(each), *folded(each).split()}}
    kinds |= {KNOWN[each][0] for each in own & KNOWN.keys()}
    kinds |= {"project" for entry in found if entry.project and folded(entry.project) in own}
    beside = Counter(each for each, _ in named if not any(mentions(each, own_name) for own_name in names))
    return Subject(
        name=names[0],
        kind=_best_kind(kinds),
        aliases=tuple(names[1:]),
        entries=tuple(found),
        related=tuple(each for each, _ in beside.most_common(_NEIGHBOURS)),
    )


def known(store: Store) -> list[tuple[str, str, int]]:
    """Each name in the lessons and principles, with its kind and the number of entries, commonest first."""
    aliases = _Aliases(_knowledge(store))
    kinds: dict[str, set[str]] = {}
    counts: Counter[str] = Counter()
    for entry in _knowledge(store):
        found = [*names_in(entry.text).items(), *([(entry.project, "project")] if entry.project else [])]
        named = {aliases.of(name)[0]: kind for name, kind in found}
        counts.update(named.keys())
        for name, kind in named.items():
            kinds.setdefault(name, set()).add(kind)
    return [(name, _best_kind(kinds[name]), count) for name, count in counts.most_common()]


def related(store: Store, entry_id: str) -> list[tuple[Entry, str]]:
    """The current entries that have to do with one, each with the reason, the closest first."""
    entry = entries.look_up(store, entry_id)
    visible = set(entries.current_ids(store, inside=store.here())) - {entry.id}
    reasons: dict[str, str] = {}
    for other_id, reason in [*_linked(store, entry), *_sharing_names(store, entry)]:
        reasons.setdefault(other_id, reason)
    closest = [each for each in reasons if each in visible][:_RELATED]
    return [(entries.get(store, each), reasons[each]) for each in closest]


def _knowledge(store: Store) -> Iterator[Entry]:
    """A few at a time, since all may not fit in memory."""
    return (each for tier in ("L2", "L3") for each in entries.each_current(store, tier, inside=store.here()))


def _linked(store: Store, entry: Entry) -> Iterator[tuple[str, str]]:
    rows = store.conn.execute(
        """SELECT lesson, 'a lesson under it' FROM supports WHERE entry = ?1
           UNION ALL SELECT entry, 'rests on it' FROM supports WHERE lesson = ?1
           UNION ALL SELECT iif(entry = ?1, other, entry), 'linked' FROM links WHERE ?1 IN (entry, other)
           UNION ALL SELECT t.entry, 'where it was learned' FROM evidence v JOIN turns t ON t.id = v.turn
                     WHERE v.entry = ?1
           UNION ALL SELECT v.entry, 'learned in it' FROM turns t JOIN evidence v ON t.id = v.turn WHERE t.entry = ?1
           UNION ALL SELECT b.lesson, 'under the same principle' FROM supports a JOIN supports b USING (entry)
                     JOIN entries p ON p.id = a.entry WHERE a.lesson = ?1 AND p.status = 'current'""",
        (entry.id,),
    )
    for other_id, reason in rows.fetchall():
        yield entries.survivor(store, entries.get(store, other_id)).id, reason


def _sharing_names(store: Store, entry: Entry) -> list[tuple[str, str]]:
    aliases = _Aliases(chain([entry], _knowledge(store)))
    names = [*names_in(entry.text), *(each for each in projects.names(store) if mentions(entry.text, each))]
    holders: dict[str, list[str]] = {aliases.of(each)[0]: [] for each in names}
    for other in entries.each_current(store, inside=store.here()) if holders else ():
        for name, found in holders.items():
            found += [other.id] if other.id != entry.id and _names(other, aliases.of(name)) else []
    shared: dict[str, list[str]] = {}
    weights: dict[str, float] = {}
    for name, found in holders.items():
        for other_id in found:
            shared.setdefault(other_id, []).append(name)
            weights[other_id] = weights.get(other_id, 0) + 1 / len(found)  # a rare name says more
    in_order = sorted(shared, key=lambda each: (each.startswith("L1"), -weights[each]))
    return [(each, f"also names {', '.join(shared[each])}") for each in in_order]


def _names(entry: Entry, names: Collection[str]) -> bool:
    is_labelled = not set(map(folded, names)).isdisjoint(map(folded, [entry.project or "", *entry.tags]))
    return is_labelled or any(mentions(f"{entry.text}\n{entry.title}", name) for name in names)


def _best_kind(kinds: Collection[str]) -> str:
    return next((kind for kind in ("project", "tool", "service", "person") if kind in kinds), "name")


class _Aliases:
    """The well-known ones, and those that lessons and principles state."""

    def __init__(self, visible: Iterable[Entry]) -> None:
        self.groups = {name: spellings for name, (_, spellings) in KNOWN.items()}
        for entry in visible:
            for first, second in aliases_in(entry.text) if entry.tier != "L1" else ():
                joined = {folded(name): name for name in (*self.of(first), *self.of(second))}
                self.groups |= dict.fromkeys(joined, tuple(joined.values()))

    def of(self, name: str) -> tuple[str, ...]:
        """All the names of the thing, the usual one first."""
        return self.groups.get(folded(name), (name,))
