"""Reading Markdown: its front matter, its sections, and the separate statements in a section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import yaml

from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text
from memory_tiered.text.front_matter import split_front_matter
from memory_tiered.text.guard import MAX_ENTRY_LENGTH
from pipelines.importers import own_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_OPENS_LIKE_YAML = re.compile(r"\s*[\w\"'#]|\Z")
_PROPERTY = re.compile(r"^[ \t]*(\w+)[ \t]*:[ \t]+(.+)$", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).){0,4000}?-->", re.DOTALL)
_RULER = re.compile(r"(?:[-*_=] ?){3,}")
_BULLET = re.compile(r"(?:[-*+–—]\s|[•·●▪]|\d{1,3}(?:[.)]\s|[、）]))\s*")
_LINK = re.compile(
    r"\[\[([^\[\]|#\n]++)[^\[\]\n]{0,200}\]\]|\[[^\[\]\n]{0,200}\]\(<?([^)\n#>:]{1,300})\.md\b[^)\n]{0,200}\)"
)
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_HEADING_MARKS = re.compile(r"^#+| #+$")
_TIGHT_HEADING = re.compile(
    r"^(#{2,6}(?=[^#\s])|#{1,6}(?=[\xa0\u3000]))"
)  # or with a space that Markdown does not know


@dataclass(frozen=True)
class Block:
    """A paragraph, or an item of a list with all that is indented under it."""

    line: int
    bullet: str  # empty for a paragraph
    text: str
    after_ruler: bool = False


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]  # from the outermost to its own
    blocks: list[Block]

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def text(self) -> str:
        return "".join(
            f"\n{block.bullet}" + block.text.replace("\n", "\n  ") if block.bullet else f"\n\n{block.text}"
            for block in self.blocks
        ).strip()


@dataclass(frozen=True)
class SourceNote:
    path: Path
    properties: dict[str, Any]
    body: str
    first_line: int

    def first(self, *names: str) -> Any:
        """The first of these properties that it has."""
        return next((value for name in names if (value := self.properties.get(name))), None)

    def sections(self) -> list[Section]:
        found = [Section((), [])]
        above: dict[int, str] = {}
        blocks, after_ruler = list(_blocks(self.body, self.first_line)), False
        for place, (opening, block) in enumerate(blocks):
            if level := _heading(blocks[place : place + 3]):
                heading = _HEADING_MARKS.sub("", block.text).strip()
                above = {each: text for each, text in above.items() if each < level} | {level: heading}
                found.append(Section(tuple(above.values()), []))
            elif block.text and opening.type != "hr":
                found[-1].blocks.append(replace(block, after_ruler=after_ruler))
            after_ruler = opening.type == "hr"
        return [section for section in found if section.blocks]


def _heading(blocks: list[tuple["Token", Block]]) -> int:
    """The level of the first block as a heading, or 0. A line under a sentence, or under the last line, is a ruler."""
    opening, block = blocks[0]
    if opening.type == "heading_open":
        return len(opening.markup)
    if len(blocks) < 3 or opening.type != "paragraph_open" or block.text[-1:] in ".。":
        return 0
    below = blocks[1][1]
    is_underlined = below.line == block.line + 1 and _UNDERLINE.fullmatch(below.text)
    return 1 + below.text.startswith("-") if is_underlined else 0


def read(path: Path) -> SourceNote:
    """What we wrote ourselves is left out."""
    text = "\n".join(map(str.rstrip, read_text(path).replace("\ufeff", "").split("\n")))
    if "\0" in text:
        raise RefusedError(f"{path} is not a text file.")
    text = "" if own_text.is_page(text) else own_text.without_passages(text)
    front, body = split_front_matter(text)
    properties = _properties(front) if front is not None and _OPENS_LIKE_YAML.match(front) else None
    if properties is None:
        body = text
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    return SourceNote(path, properties or {}, body, text.count("\n") - body.count("\n") + 1)


def _properties(source: str) -> dict[str, Any] | None:
    """None if what stands between the two rulers is text after all."""
    try:
        found = yaml.load(source, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        # Agents and people write "description: a: b", which is not YAML.
        found = {name: value.strip(" \"'") for name, value in _PROPERTY.findall(source)} or None
    if not isinstance(found, dict):
        return None
    nested = found["metadata"] if isinstance(found.get("metadata"), dict) else {}
    return {str(name).lower(): value for name, value in (nested | found).items()}


def _blocks(body: str, first_line: int) -> Iterator[tuple["Token", Block]]:
    """Each block in the words of the source, with the token that opens it."""
    lines = dedent(body).split("\n")
    openings = _openings(lines)
    for start, end in pairwise([*openings, len(lines)]):
        first, rest = lines[start].lstrip(), "\n".join(lines[start + 1 : end])
        bullet = _BULLET.match(first)
        text = f"{first[bullet.end() :]}\n{dedent(rest)}" if bullet else f"{first}\n{rest}"
        yield openings[start], Block(first_line + start, bullet[0] if bullet else "", text.strip())


@cache
def _parser() -> "MarkdownIt":
    """Blocks only, since an entry keeps its inline marks. In a list an underline may be a ruler: see `_heading`."""
    from markdown_it import MarkdownIt  # most nights read no note

    return MarkdownIt("zero", {"maxNesting": 100}).enable(["code", "fence", "heading", "hr", "list"]).disable("inline")


def _openings(lines: list[str]) -> dict[int, "Token"]:
    """By line. What is indented under a block belongs to it, and so does code that follows it without a gap."""
    found: dict[int, Token] = {}
    margin = None  # of the block that is still open
    for token in _parser().parse("\n".join(map(_as_commonmark, lines))):
        if not token.map or token.type == "bullet_list_open" or token.level > (token.type == "list_item_open"):
            continue
        start = token.map[0]
        indent = len(lines[start]) - len(lines[start].lstrip())
        if margin is None or not (indent > margin or (token.type == "fence" and lines[start - 1])):
            found[start] = token
            margin = None if token.type in ("heading_open", "hr") else indent
    return found


def _as_commonmark(line: str) -> str:
    """People type more kinds of ruler and bullet than Markdown knows."""
    words = line.lstrip()
    margin = line.removesuffix(words)
    if _RULER.fullmatch(words):
        return f"{margin}***"
    bullet = _BULLET.match(words)
    return f"{margin}- {words[bullet.end() :]}" if bullet else _TIGHT_HEADING.sub(r"\1 ", line)


def links_in(text: str) -> tuple[str, ...]:
    """The names of the notes that a text links to."""
    return tuple(unquote(wiki or file).rpartition("/")[2].removesuffix(".md") for wiki, file in _LINK.findall(text))


def pieces(text: str, room: int = MAX_ENTRY_LENGTH) -> Iterator[str]:
    """The text, cut between paragraphs, lines or words wherever it is too long for one entry."""
    start = 0
    while len(text) - start > room:
        gaps = (text.rfind(gap, start + room // 2, start + room) for gap in ("\n\n", "\n", "。", " "))
        cut = next((place + 1 for place in gaps if place > 0), start + room)
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip()
