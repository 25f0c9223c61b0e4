"""`export --format markdown`: the current memory as one page."""

import re
from collections.abc import Callable, Iterator, Sequence

from memory_tiered.records import entries
from memory_tiered.records.entries import Entry
from memory_tiered.records.language import language
from memory_tiered.storage.store import Store
from memory_tiered.text.categories import category_name

_WORDS = {
    "en": ("Memory", "Principles", "Lessons", "Sessions", "Everywhere", "pinned", "from"),
    "zh": ("记忆", "原则", "经验", "会话", "所有项目", "已置顶", "来自"),
    "ru": ("Память", "Принципы", "Уроки", "Сессии", "Везде", "закреплено", "из"),
}
# A code span is kept as it is. Outside one, these would open a tag, a link, an image, a heading or a code block.
_ACTIVE = re.compile(r"((?<!`)`[^`\n]+`(?!`))|[<`\\]|\[(?=[^\]\n]*\][(:\]])|^(?:#|[=~-](?! ))")
_MARKER = "<!-- memory-tiered export -->"  # so that `import` passes it over
_SOURCES_SHOWN = 10


def page(store: Store) -> str:
    """A sealed project is on it only when this is run from inside that project."""
    spoken = language(store)
    title, principles, lessons, sessions, everywhere, _, _ = _WORDS[spoken]
    found = entries.current(store, inside=store.here())
    parts: tuple[tuple[str, str, Callable[[Entry], str]], ...] = (
        ("L3", principles, lambda entry: category_name(entry.category, spoken)),
        ("L2", lessons, lambda entry: entry.project or ""),
        ("L1", sessions, lambda entry: entry.date[:7]),
    )
    blocks = [f"# {title}, {store.today()}"]
    for tier, heading, group_of in parts:
        groups: dict[str, list[Entry]] = {}
        for entry in found:
            if entry.tier == tier:
                groups.setdefault(group_of(entry), []).append(entry)
        blocks += [f"## {heading}"] if groups else []
        for name in sorted(groups, reverse=tier == "L1"):
            blocks += [f"### {inert(name or everywhere)}", "\n".join(_items(groups[name], spoken))]
    return "\n\n".join([*blocks, _MARKER]) + "\n"


def _items(group: Sequence[Entry], spoken: str) -> Iterator[str]:
    *_, pinned, source = _WORDS[spoken]
    for entry in sorted(group, key=lambda each: (each.pinned, each.date), reverse=True):
        about = (entry.agent, entry.project) if entry.tier == "L1" else (entry.kind, entry.origin)
        sources = ", ".join(entry.sources[:_SOURCES_SHOWN])
        facts = [entry.date, *about, pinned if entry.pinned else "", sources and f"{source} {sources}"]
        lines = [entry.title] if entry.tier == "L1" else []
        lines += [*entry.text.splitlines(), entry.applies, f"({'; '.join(filter(None, facts))})"]
        yield f"- **{entry.id}** " + "  \n  ".join(inert(line) for line in lines if line.strip())


def inert(text: str) -> str:
    """One line that shows as it was written, and loads or hides nothing."""
    return _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))
