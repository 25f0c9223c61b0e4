"""`export --format markdown`: the current memory as one page."""

import re
from collections.abc import Callable, Iterator

from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.records.language import language
from memory_tiered.storage.store import Store
from memory_tiered.text.categories import category_name
from memory_tiered.words import words_for

# A code span is kept as it is. Outside one, these would open a tag, a link, an image, a heading or a code block.
_ACTIVE = re.compile(r"((?<!`)`[^`\n]+`(?!`))|[<`\\]|\[(?=[^\]\n]*\][(:\]])|^(?:#|[=~-](?! ))")
_MARKER = "<!-- memory-tiered export -->"  # so that `import` passes it over
_SOURCES_SHOWN = 10


def page(store: Store) -> Iterator[str]:
    """Its lines. A sealed project is on it only when this is run from inside that project."""
    spoken = language(store)
    words = words_for("entries", spoken)["export"]
    parts: tuple[tuple[str, Callable[[Entry], str]], ...] = (
        ("L3", lambda entry: category_name(entry.category, spoken)),
        ("L2", lambda entry: entry.project or ""),
        ("L1", lambda entry: entry.date[:7]),
    )
    yield f"# {words['title']}, {store.today()}"
    for tier, group_of in parts:
        groups: dict[str, list[tuple[bool, str, str]]] = {}
        for entry in entries.each_current(store, tier, inside=store.here()):
            item = _item(entry, words["pinned"], words["from"])
            groups.setdefault(group_of(entry), []).append((entry.pinned, entry.date, item))
        yield from [f"\n## {words[tier]}"] if groups else []
        for name in sorted(groups, reverse=tier == "L1"):
            yield f"\n### {inert(name or words['everywhere'])}\n"
            yield from (item for *_, item in sorted(groups[name], key=lambda each: each[:2], reverse=True))
    yield f"\n{_MARKER}"


def _item(entry: Entry, pinned: str, source: str) -> str:
    about = (entry.agent, entry.project) if entry.tier == "L1" else (entry.kind, entry.origin)
    sources = ", ".join(entry.sources[:_SOURCES_SHOWN])
    facts = [entry.date, *about, pinned if entry.pinned else "", sources and f"{source} {sources}"]
    lines = [entry.title] if entry.tier == "L1" else []
    lines += [*entry.text.splitlines(), entry.applies, f"({'; '.join(filter(None, facts))})"]
    return f"- **{entry.id}** " + "  \n  ".join(inert(line) for line in lines if line.strip())


def inert(text: str) -> str:
    """One line that shows as it was written, and loads or hides nothing."""
    return _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))
