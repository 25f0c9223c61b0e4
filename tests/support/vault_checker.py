"""An independent reading of a vault: its links, its front matter, and anything in it that would run or fetch."""

import re
import unicodedata

import yaml
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]")
_WIKILINK = re.compile(r"\[\[([^\]|]+)(?:\|[^\]]*)?\]\]")
_OUR_COMMENT = re.compile(r"<!-- (text: [^>]*|/text|memory-tiered \S+ \w+ \S+|answer \d+ \w+) -->\s*")
_BAD_NAME = re.compile(r'[<>:"/\\|?*#^\[\]%\x00-\x1f]|^\.|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def split(content):
    _, front, body = content.split("---\n", 2)
    return front, body


def links(content):
    return _WIKILINK.findall(_ESCAPE.sub("", content))


def faults(root):
    """Dead links, notes that nothing links to, bad names, and front matter on which YAML 1.1 and 1.2 differ."""
    files = [path for path in root.rglob("*") if path.suffix in (".md", ".base")]
    names = [unicodedata.normalize("NFC", path.name.removesuffix(".md")) for path in files]
    found = [f"same name: {name}" for name in set(names) if names.count(name) > 1]
    linked = set()
    for name, path in zip(names, files, strict=True):
        if _BAD_NAME.search(path.name) or len(path.name.encode()) > 255:
            found.append(f"bad name: {path.name}")
        content = path.read_text(encoding="utf-8")
        front = content if path.suffix == ".base" else split(content)[0]
        if yaml.safe_load(front) != YAML(typ="safe", pure=True).load(front):
            found.append(f"front matter: {name}")
        targets = {target.rpartition("/")[2] for target in links(content)}
        found += [f"dead link in {name}: {target}" for target in targets - set(names)]
        linked |= targets - {name}
    return found + [f"no link to {name}" for name in set(names) - linked]


def active_parts(content):
    """What Obsidian, Templater or Dataview would act on, other than our own links and comments."""
    front, body = split(content)
    found = re.findall(r"<%|\[\[", front) + re.findall("<%", body)
    tokens = _MARKDOWN.parse(body)
    for token in [*tokens, *(child for parent in tokens for child in parent.children or ())]:
        if token.type in ("image", "link_open", "fence"):
            found.append(token.type)
        is_html = token.type.startswith("html") and not _OUR_COMMENT.fullmatch(token.content)
        is_query = token.type.startswith("code") and re.match(r"\s*\$?=", token.content)
        if is_html or is_query:
            found.append(token.content)
    shown = re.sub("<[^>]*>", "", _MARKDOWN.render(body))
    plain = _ESCAPE.sub("x", _OUR_COMMENT.sub("", body))
    return found + re.findall("&lt;%", shown) + re.findall(r"!\[\[|%%|::|(?<!\S)#[^\s#]|obsidian://", plain)
