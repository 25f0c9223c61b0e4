"""`import markdown`: a folder of notes, or a list pasted from a chat assistant.

A list gives an entry an item. Prose gives an entry a section.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_tiered import clock
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import shorten
from pipelines.importers import fields, notes
from pipelines.importers.notes import Block, Section, SourceNote
from pipelines.importers.reading import Found, each_note, roots

_DAY = r"\d{4}-\d\d-\d\d"
_DATED = re.compile(rf"(?:\[(?:({_DAY})|unknown)\]\.?|({_DAY})(?=\s*[-–—:]))\s*[-–—:]?\s*", re.IGNORECASE)
# What an assistant says round the list that it was asked for.
_CHAT = re.compile(
    r"(?i)^(?:sure|of course|certainly|here(?:'s|’s| is| are)|конечно|вот|好的|当然|以下|这是)\b.*[:：]$"
    r"|^(?:好的|当然|以下|这是).*[:：]$|(?:remember|memor|know about you|记得|记忆|помню|памят).*[:：]$"
    r"|^(?:let me know|would you like|if you(?:'d|’d| would)? (?:like|want)|如果你?[想需]|если хоти?[тч]е)"
)
_FORBIDS = re.compile(r"(?i)\b(?:never|avoid|don.?ts?|do not|not to|нельзя|никогда|избега\w+)\b|不要|禁止|避免")
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^):>]+\.md)>?\)")


def read(path: Path) -> Found:
    (root,) = roots(path, (), "notes")
    return each_note(root, partial(_read_file, alone=not root.is_dir()))


def _read_file(path: Path, alone: bool) -> Found:
    note = notes.read(path)
    yield from items(note, pasted=alone and not note.properties)


def items(note: SourceNote, *, pasted: bool = False) -> Iterator[Item]:
    """A note's entries. In a `pasted` one, numbered items and bare lines are separate statements too."""
    shared = shared_fields(note)
    sections = _unfenced(note).sections() if pasted else note.sections()
    for section in sections:
        if _is_list(section, pasted):
            yield from _statements(note, section, shared, pasted)
        else:
            title = section.heading if len(sections) > 1 else shared.title or section.heading
            for piece in notes.pieces(section.text):
                yield _item(note, shared, section.blocks[0].line, piece, title=shorten(title or note.path.stem, 80))


def shared_fields(note: SourceNote) -> Item:
    """What the front matter and the name of a note say of each entry in it."""
    day_in_name = re.match(r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d", note.path.stem)
    found = fields.item_from(
        str(note.path),
        {name: note.first(name) for name in ("tier", "expires", "applies", "pinned", "id")}
        | {
            "title": note.first("title", "name"),
            "kind": note.first("kind", "type"),
            "date": note.first("date", "created", "modified", "updated") or (day_in_name and day_in_name[0]),
            "category": ", ".join(fields.words(note.first("category"))),
            "project": next(iter(fields.words(note.first("project"))), None),
            "tags": note.first("tags"),
            "sources": [*notes.links_in(str(note.first("sources", "related", "links")))],
        },
    )
    if isinstance(found, RefusedError):
        raise found
    return replace(found, names=(note.path.stem, found.title, *found.names, *fields.words(note.first("aliases"))))


def _item(note: SourceNote, shared: Item, line: int, text: str, *, title: str = "", category: str = "") -> Item:
    dated = _DATED.match(text)
    time = clock.read_time(dated[1] or dated[2]) if dated else None
    return replace(
        shared,
        place=f"{note.path}, line {line}",
        text=text[dated.end() :] if dated else text,
        title=title,
        date=clock.local_day(time) if time else shared.date,
        category=shared.category or shorten(category, 80),
        links=shared.links + notes.links_in(text),
    )


def _unfenced(note: SourceNote) -> SourceNote:
    """Assistants like to hand over the whole list in one code block."""
    fenced = re.search(r"^```(?:text|markdown|md|plaintext)?[ \t]*\n(.*?)^```[ \t]*$", note.body, re.S | re.M)
    if not fenced or len(fenced[1]) * 2 < len(note.body):
        return note
    return replace(note, body=f"{note.body[: fenced.start()]}\n{fenced[1]}{note.body[fenced.end() :]}")


def _is_list(section: Section, pasted: bool) -> bool:
    """In a note, a numbered list under a heading is the steps of one procedure."""
    if pasted and not section.headings:
        return True
    takes_numbers = pasted or not section.headings
    listed = [block for block in section.blocks if block.bullet and (takes_numbers or not block.bullet[0].isdigit())]
    prose = [block for block in section.blocks if block not in listed and not _is_lead_in(block)]
    return sum(len(block.text) for block in listed) > sum(len(block.text) for block in prose)


def _is_lead_in(block: Block) -> bool:
    return not block.bullet and "\n" not in block.text and bool(re.search(r"[:：]\**$|^\*\*[^*]+\*\*$", block.text))


def _statements(note: SourceNote, section: Section, shared: Item, pasted: bool) -> Iterator[Item]:
    """An item keeps the words that lead into its list, since "Never:" turns it into its opposite."""
    label = section.heading
    lead_in = f"{label.rstrip(':：')}: " if _FORBIDS.search(label) else ""
    for block in (line for each in section.blocks for line in (_lines_of(each) if pasted else [each])):
        if (not block.bullet and _CHAT.search(block.text)) or _points_to_note(note, block):
            continue
        if _is_lead_in(block):
            words = block.text.strip("*:： ")
            is_label = block.text.startswith("**") and not _FORBIDS.search(words)
            label, lead_in = (words, "") if is_label else (label, f"{words}: ")
        else:
            for piece in notes.pieces(lead_in + block.text):
                yield _item(note, shared, block.line, piece, category=label)


def _lines_of(block: Block) -> list[Block]:
    """A paragraph whose every line opens like a sentence is a list without bullets."""
    lines = block.text.split("\n")
    if block.bullet or "```" in block.text or any(line[:1].islower() or line[:1].isspace() for line in lines[1:]):
        return [block]
    return [Block(number, "", line) for number, line in enumerate(lines, block.line)]


def _points_to_note(note: SourceNote, block: Block) -> bool:
    """A line of an index. The note that it names is read in its own right."""
    pointer = _POINTER.match(block.text)
    return bool(block.bullet and pointer and len(pointer[1]) < 200 and (note.path.parent / pointer[1]).is_file())
