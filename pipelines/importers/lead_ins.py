"""Which headings and lead-ins each statement of a note stands under.

Any of them may turn an item into its opposite, in any language, so their place decides and their words do not.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

from pipelines.importers.notes import Block, Section

_LONGEST_LEAD_IN = 200  # a longer one would crowd out each item, so it stays in one piece with its list
_DEEPEST = 8
_COLONS = (":", "：")
_STOPS = (".", "!", "?", "。", "！", "？")
_MARKS = "*_ "
_EMPHASISED = re.compile(r"(\*\*|__)[^*_]+\1[:：]?|\*[^*]+\*[:：]?")
_GOES_ON = re.compile(r"[\s>|<]")  # of a quotation, a table or HTML


@dataclass(frozen=True)
class Point:
    """One thing that a note says."""

    block: Block
    lead_ins: tuple[Block, ...]  # from the outermost


def label(text: str) -> str:
    """A heading or a lead-in without its marks."""
    words = " ".join(text.split()).rstrip(":：")
    return (words.strip(_MARKS) if _EMPHASISED.fullmatch(words) else words).rstrip(":：.。 ")


def is_lead_in(block: Block) -> bool:
    """Whether it shows by itself that it leads into something."""
    last = block.text.rstrip(_MARKS)
    return (last.endswith(_COLONS) and not (block.bullet and "\n" in last)) or (
        is_title(block) and not last.endswith(_STOPS)
    )


def is_title(block: Block) -> bool:
    return not block.bullet and "\n" not in block.text and bool(_EMPHASISED.fullmatch(block.text))


def with_inherited(sections: list[Section]) -> Iterator[Section]:
    """A lead-in that ends its section leads into the sections below it, and is put among their headings."""
    left: dict[tuple[str, ...], str] = {}
    for section in sections:
        headings = [left.get((), "")]
        for depth, heading in enumerate(section.headings, 1):
            headings += [heading, left.get(section.headings[:depth], "") if depth < len(section.headings) else ""]
        last = section.blocks[-1]
        left = {path: text for path, text in left.items() if section.headings[: len(path)] == path}
        left[section.headings] = last.text.rpartition("\n")[2] if is_lead_in(last) and not last.bullet else ""
        yield replace(section, headings=tuple(filter(None, headings)))


def points(blocks: list[Block], *, by_line: bool = False) -> Iterator[Point]:
    """The statements of one section. With `by_line`, a paragraph may be a list without bullets."""
    for lead_ins, group in groupby(_placed(blocks, by_line), lambda point: point.lead_ins):
        if lead_ins and len(lead_ins[-1].text) > _LONGEST_LEAD_IN:
            whole = Section((), [point.block for point in group]).text
            yield Point(replace(lead_ins[-1], bullet="", text=whole), lead_ins)
        else:
            yield from group


def _placed(blocks: list[Block], by_line: bool) -> Iterator[Point]:
    above = _Above()
    for block, following in zip_longest(blocks, blocks[1:]):
        heads_list = bool(not block.bullet and following and following.bullet and not following.after_ruler)
        lines = _lines_of(block, heads_list) if by_line else [block]
        for line in lines:
            is_last = line is lines[-1]
            leads = is_lead_in(line) or (heads_list if len(lines) == 1 else _is_caption(line, lines))
            if leads and (following or not is_last) and above.open(line):
                continue
            if line.bullet or not line.text.rstrip(_MARKS).endswith(_COLONS) or following or not is_last:
                yield Point(line, above.over(line, block.line if len(lines) > 1 else 0))


class _Above:
    """The lead-ins that are still open. One ends with its list, and one that leads into others outlasts theirs."""

    def __init__(self) -> None:
        self.lead_ins: tuple[Block, ...] = ()
        self.form: tuple[bool, int] | None = None  # of the items of the innermost, once it has one

    def open(self, lead_in: Block) -> bool:
        if self.form:
            self.close(lead_in)
        if len(self.lead_ins) == _DEEPEST:
            return False
        self.lead_ins += (lead_in,)
        return True

    def close(self, by: Block) -> None:
        if by.bullet:  # it is an item of the list that is open
            kept = len(self.lead_ins) - any(each.bullet for each in self.lead_ins[-1:])
        else:
            outer = [each for each in self.lead_ins if not each.bullet]
            peers = [place for place, each in enumerate(outer) if is_title(each) == is_title(by)]
            kept = peers[-1] if peers else max(len(outer) - 1, 0)
        self.lead_ins, self.form = () if by.after_ruler else self.lead_ins[:kept], None

    def over(self, item: Block, paragraph: int) -> tuple[Block, ...]:
        """A list is a run of bullets, of the lines of one paragraph, or of whole paragraphs."""
        form = (bool(item.bullet), paragraph)
        if self.form and (item.after_ruler or (form != self.form and not item.bullet)):
            self.close(item)
            self.lead_ins = tuple(filter(is_title, self.lead_ins))
        self.form = form
        return self.lead_ins


def _lines_of(block: Block, heads_list: bool) -> list[Block]:
    """A paragraph whose every line opens like a sentence is a list without bullets."""
    texts = block.text.split("\n")
    if block.bullet or "```" in block.text or any(text[:1].islower() or _GOES_ON.match(text) for text in texts[1:]):
        return [block]
    lines = [Block(block.line + at, "", text, block.after_ruler and not at) for at, text in enumerate(texts)]
    return [block] if heads_list and not any(map(is_lead_in, lines[:-1])) else lines


def _is_caption(line: Block, lines: list[Block]) -> bool:
    """The first line, where it alone is no sentence."""
    return line is lines[0] and not line.text.endswith(_STOPS) and all(each.text.endswith(_STOPS) for each in lines[1:])
