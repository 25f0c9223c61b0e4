"""What a note of the person's says once Obsidian's own markup is out of the way. `markdown` makes the entries."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from textwrap import indent

from memory_tiered import clock
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.text.redact import redact
from pipelines.importers import fields, markdown
from pipelines.importers.notes import SourceNote
from pipelines.importers.reading import Found

_FENCED = (
    r"^[ \t>]*(?:[-*+] )?(?P<fence>`{3,}+(?!.*`)|~{3,}+)[ \t]*(?P<language>[\w-]*).*\n"
    r"(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*$|\Z)"
)
_CODE = rf"(?P<code>{_FENCED}|`[^`\n]+`)"
# Such a block is a question that a plugin answers on the screen.
_QUERIES = ("dataview", "dataviewjs", "query", "tasks", "base", "button")
_UNSHOWN = re.compile(rf"{_CODE}|(?<![^\s\W])%%(?s:.*?)%%|<%[*_-]?\s*(?:tp\.|await )(?s:.{{0,2000}}?)%>", re.MULTILINE)
_CALLOUT = re.compile(rf"{_CODE}|^> ?\[!(?P<sort>[^\]\n]+)\][+-]?(?P<title>.*)(?P<body>(?:\n>.*)*)", re.MULTILINE)
_IN_LIST = re.compile(r"\n*(?:[-*+] |\d+[.)] |[ \t]+\S)")
_BLANK_FIELD = re.compile(
    rf"{_CODE}|^[ \t]*(?:[-*+](?: \[.\])?|(?:[-*+] )?[\w -]{{1,40}}::)$| \^[A-Za-z\d-]{{4,}}$", re.MULTILINE
)
_LINK = r"(?P<embeds>!?)\[\[(?P<target>[^\s\[\]|][^\[\]|\n]{0,300}?)(?:\\?\|(?P<shown>[^\[\]\n]{0,300}))?\]\]"
_IMAGE = r"!\[[^\]\n]{0,300}\]\([^)\n]*\)"
_INLINE = re.compile(rf"{_CODE}|{_LINK}|{_IMAGE}", re.MULTILINE)
_POINTERS = re.compile(rf"{_LINK}|{_IMAGE}|(?<!\S)#[\w/-]+|\{{\{{[^{{}}\n]*\}}\}}|\[[ xX]\]")
_SIGNPOSTS = re.compile(rf"{_CODE}|^(?![ \t]*[-*+|] )[^\w\n]*(?>\[\[[^\[\]\n]+\]\][^\w\n\[]*+)++$", re.MULTILINE)


def project_named(note: SourceNote) -> str:
    """Obsidian users write it as a link as often as not."""
    value = note.first("project", "projects")
    while isinstance(value, list) and value:  # without quotes, YAML takes a link for a list in a list
        value = value[0]
    if not isinstance(value, str):
        return ""
    link = re.fullmatch(_LINK, value.strip())
    return link["target"].rpartition("/")[2] if link else value.strip()


def statements(note: SourceNote) -> Found:
    if note.first("excalidraw-plugin"):  # a drawing
        return
    # As a whole, since a secret may be known only by the line above it.
    body = _UNSHOWN.sub(_unshown, redact(note.body))
    body = _outside_code(_CALLOUT, _callout, body)
    for pattern in (_BLANK_FIELD, _SIGNPOSTS):
        body = _outside_code(pattern, lambda _: "", body)
    for item in markdown.items(replace(note, body=body, properties=_labels(note))):
        if isinstance(item, RefusedError):
            yield item
        elif _says_something(item):
            yield replace(item, text=_as_read(item.text), earlier_texts=tuple(map(_as_read, item.earlier_texts[:1])))


def _labels(note: SourceNote) -> dict[str, object]:
    """Its other properties are the person's own: `pinned`, `tier` or `expires` mean nothing to us here."""
    labels: dict[str, object] = {"tags": [*fields.words(note.first("tags")), *fields.words(note.first("aliases"))]}
    if isinstance(title := note.first("title"), str) and "{{" not in title and "<%" not in title:
        labels["title"] = title
    with suppress(RefusedError):
        labels["date"] = clock.read_loose_day(note.first("date", "created"))
    return labels


def _outside_code(pattern: re.Pattern[str], rewrite: Callable[[re.Match[str]], str], text: str) -> str:
    return pattern.sub(lambda found: found["code"] or rewrite(found), text)


def _unshown(found: re.Match[str]) -> str:
    is_shown = found["code"] and found["language"] not in _QUERIES and not found[0].startswith(("`= ", "`$= "))
    return found[0] if is_shown else "\n" * found[0].count("\n")


def _callout(found: re.Match[str]) -> str:
    """One block, which opens with its type and title: "danger" or "Never" is part of what it says."""
    opening = ": ".join(filter(None, [found["sort"].capitalize(), found["title"].strip()]))
    lines = [re.sub("^> ?", "", line) for line in found["body"].split("\n")[1:]]
    if not (found["title"].strip() or any(lines)):
        return ""
    colon = ":" if any(lines) and opening[-1].isalnum() else ""
    block = opening + colon + "".join(f"\n  {line}".rstrip(" ") for line in lines)
    before = found.string[max(found.start() - 2000, 0) : found.start()].rstrip().rpartition("\n")[2]
    if _IN_LIST.match(before) and _IN_LIST.match(found.string, found.end()):
        return indent(block, "  ")  # the later items still stand under the list's lead-in
    return f"\n{block}\n\n***"  # the ruler keeps it from leading into what follows


def _says_something(item: Item) -> bool:
    """More than links, tags, pictures and a template's blanks."""
    bare = item.earlier_texts[0] if item.earlier_texts else item.text
    return any(map(str.isalpha, _POINTERS.sub("", bare)))


def _as_read(text: str) -> str:
    return _outside_code(_INLINE, _link_text, text).strip()


def _link_text(found: re.Match[str]) -> str:
    target = found["target"] or ""
    if found["embeds"] or not target:
        return ""
    page, _, place = target.rpartition("/")[2].partition("#")
    return found["shown"] or " > ".join(filter(None, [page, "" if place.startswith("^") else place]))
