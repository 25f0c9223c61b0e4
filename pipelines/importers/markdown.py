"""`import markdown`: a folder of notes, or a list pasted from a chat assistant.

A list gives an entry an item. Prose gives an entry a section. Each opens with the words that it stands under.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from memory_tiered import clock
from memory_tiered.editing.importing import Item
from memory_tiered.errors import RefusedError
from memory_tiered.text.cleaning import shorten
from memory_tiered.text.guard import MAX_ENTRY_LENGTH
from pipelines.importers import fields, lead_ins, notes
from pipelines.importers.notes import Block, Section, SourceNote
from pipelines.importers.reading import Found, each_note, roots

_DAY = r"\d{4}-\d\d-\d\d"
_DATED = re.compile(rf"(?:\[(?:({_DAY})|unknown)\]\.?|({_DAY})(?=\s*[-–—:]))\s*[-–—:]?\s*", re.IGNORECASE)
# An assistant's opening remark is dropped only if it has no other words, since any other may be the one that forbids.
_GREETING = re.compile(
    r"(?i)(?>[ ,.!'’，。！]"
    r"|\b(?:sure|of|course|certainly|absolutely|okay|ok|here|s|is|are|a|the|what|everything|all|things|list"
    r"|that|i|ve|have|currently|remember|know|saved|stored|memory|memories|my|in|from|our|conversations|about|you"
    r"|so|far|конечно|вот|вс[её]|что|я|о|об|вас|тебе|помню|знаю|список|из|в|моей|памяти)\b"
    r"|好的|当然|以下|这是|是|我|目前|所有|记住|记得|记忆|关于|你|您|的|内容|信息)*+[:：]"
)
_FAREWELL = re.compile(
    r"(?i)let me know|would you like|if you(?:'d|’d| would)? (?:like|want)|如果你?[想需]|если хоти?[тч]е"
)
# A file's name seldom says anything of its items, so it is kept only for these words.
_FORBIDS = re.compile(
    r"(?i)\b(?:never|avoid|don.?ts?|not|forbid\w*|banned|prohibit\w+|anti.?patterns?|mistakes|deprecated"
    r"|не|нельзя|никогда|избега\w+|запре[тщ]\w*|ошибки)\b|不[要允许能准得可]|禁|避免|勿"
)
_OPENS_BLOCK = re.compile(r"[-*+] |\d+[.)] |```|~~~|[>|]")
_FENCE = re.compile(r"^```(?:text|markdown|md|plaintext)?[ \t]*\n(.*?)(^```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^):>]+\.md)>?\)")


def read(path: Path) -> Found:
    (root,) = roots(path, (), "notes")
    return each_note(root, partial(_read_file, alone=not root.is_dir()))


def _read_file(path: Path, alone: bool) -> Found:
    note = notes.read(path)
    yield from items(note, pasted=alone and not note.properties)


def items(note: SourceNote, *, pasted: bool = False) -> Found:
    """A note's entries. In a `pasted` one, numbered items and bare lines are separate statements too."""
    shared = shared_fields(note)
    sections = _unfenced(note).sections() if pasted else note.sections()
    name = shared.title or (_FORBIDS.search(stem := re.sub("[-_]", " ", note.path.stem)) and stem) or ""
    for place, section in enumerate(lead_ins.with_inherited(sections), 1):
        blocks = [block for block in section.blocks if not _points_to_note(note, block)]
        if pasted and place == len(sections) and blocks[1:] and not blocks[-1].bullet:
            blocks = blocks[:-1] if _FAREWELL.match(blocks[-1].text) else blocks
        own_heading = sections[place - 1].heading
        if _is_list(section, bool(own_heading), pasted):
            yield from _statements(note, shared, lead_ins.points(blocks, by_line=pasted), (name, *section.headings))
        elif not all(map(lead_ins.is_lead_in, section.blocks)):
            title = own_heading if len(sections) > 1 else shared.title or own_heading
            whole = _item(note, replace(shared, title=shorten(title or note.path.stem, 80)), _as_one(section))
            yield from under((name, *section.headings), whole)


def under(above: Iterable[str], item: Item) -> Found:
    """The item, opening with the headings and lead-ins above it. If it must be cut, each piece does."""
    above = [each for each in above if each]
    if sum(map(len, above)) > MAX_ENTRY_LENGTH // 2:
        yield RefusedError(f"{item.place}: the headings and lead-ins above it are too long to keep. Shorten them.")
        return
    labels = [label for label, _ in groupby(lead_ins.label(each) for each in above if not _GREETING.fullmatch(each))]
    opening = "".join(f"{label}: " for label in labels)
    for piece in notes.pieces(item.text, MAX_ENTRY_LENGTH - len(opening)):
        text = f"{opening.rstrip()}\n{piece}" if opening and _OPENS_BLOCK.match(piece) else opening + piece
        earlier = (piece, *(f"{label}: {piece}" for label in labels)) if opening else ()
        yield replace(item, text=text, links=item.links + notes.links_in(text), earlier_texts=earlier)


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


def _item(note: SourceNote, shared: Item, block: Block) -> Item:
    dated = _DATED.match(block.text)
    time = clock.read_time(dated[1] or dated[2]) if dated else None
    return replace(
        shared,
        place=f"{note.path}, line {block.line}",
        text=block.text[dated.end() :] if dated else block.text,
        date=clock.local_day(time) if time else shared.date,
    )


def _as_one(section: Section) -> Block:
    return Block(section.blocks[0].line, "", section.text)


def _unfenced(note: SourceNote) -> SourceNote:
    """Assistants like to hand over the whole list in one code block."""
    fenced = _FENCE.search(note.body)
    if not (fenced and fenced[2]) or len(fenced[1]) * 2 < len(note.body):
        return note
    return replace(note, body=f"{note.body[: fenced.start()]}\n{fenced[1]}{note.body[fenced.end() :]}")


def _is_list(section: Section, has_heading: bool, pasted: bool) -> bool:
    """In a note, a numbered list under a heading is the steps of one procedure."""
    if pasted and not has_heading:
        return True
    takes_numbers = pasted or not has_heading
    listed = prose = 0
    for block in section.blocks:
        if block.bullet and (takes_numbers or not block.bullet[0].isdigit()):
            listed += len(block.text)
        elif block.bullet or not lead_ins.is_lead_in(block):
            prose += len(block.text)
    # Prose that must be cut would part the later items of a list from their lead-in.
    is_cut = len(section.text) > MAX_ENTRY_LENGTH // 2 and any(block.bullet for block in section.blocks)
    return listed > prose or is_cut


def _statements(note: SourceNote, shared: Item, points: Iterable[lead_ins.Point], headings: tuple[str, ...]) -> Found:
    for point in points:
        titles = [*headings[1:], *(each.text for each in point.lead_ins if lead_ins.is_title(each))]
        category = shared.category or lead_ins.label(titles[-1][:80] if titles else "")
        item = _item(note, replace(shared, title="", category=category), point.block)
        yield from under([*headings, *(each.text for each in point.lead_ins)], item)


def _points_to_note(note: SourceNote, block: Block) -> bool:
    """A line of an index. The note that it names is read in its own right."""
    pointer = _POINTER.match(block.text)
    return bool(block.bullet and pointer and len(pointer[1]) < 200 and (note.path.parent / pointer[1]).is_file())
