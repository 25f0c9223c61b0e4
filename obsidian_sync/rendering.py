"""Filling in the templates. Every value is escaped on its way in, so a template cannot forget to."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import jinja2

from memory_tiered.errors import ConfigError, RefusedError
from memory_tiered.files import read_text
from memory_tiered.records.entries import Entry
from memory_tiered.records.vault import named_page
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import shorten
from memory_tiered.words.sentences import translated
from obsidian_sync import escaping
from obsidian_sync.catalog import Catalog
from obsidian_sync.settings import template_folders

_SPARE_LINES = re.compile(r"(<!-- text.*?<!-- /text -->)|\n{3,}", re.DOTALL)
_AGENT_NAMES = {
    "claude": "Claude Code",
    "codex": "Codex",
    "hermes": "Hermes",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "copilot": "Copilot CLI",
    "cursor": "Cursor",
    "antigravity": "Antigravity",
    "openclaw": "OpenClaw",
}


class Markdown(str):
    """Text that goes into a note as it is."""


def _cache(store: Store) -> jinja2.BytecodeCache | None:
    """Compiling the templates would be most of the cost of a small sync."""
    folder = store.config.cache / "templates"
    if store.dry_run:
        return None
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return jinja2.FileSystemBytecodeCache(str(folder)) if os.access(folder, os.W_OK) else None


class Renderer:
    def __init__(self, catalog: Catalog, name_for: Callable[[str], str | None] | None = None) -> None:
        """`name_for` gives the name by which to link to a page. Without it, the output is plain text."""
        self._catalog = catalog
        self._name_for = name_for
        self._folders = template_folders(catalog.store.config)
        self._jinja = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._source),
            undefined=jinja2.StrictUndefined,
            finalize=self._shown,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,  # the templates have no constants to fold, and looking for them slows compiling
            bytecode_cache=_cache(catalog.store) if name_for else None,
        )
        self._jinja.globals |= {
            "w": catalog.words,
            "link": self._link,
            "item": self._item,
            "reference": self._reference,
        }
        self._jinja.filters |= {
            "join": self._join,
            "shorten": shorten,
            "day": self._day,
            "stage": lambda name: translated(name, catalog.language),
            "link": self._link,
            "project": self._project,
            "agent": lambda name: _AGENT_NAMES.get(name, name),
        }

    def render(self, template: str, values: Mapping[str, Any]) -> str:
        name = f"{template}.j2"
        try:
            text = self._jinja.get_template(name).render(values)
        except (jinja2.TemplateError, TypeError) as error:
            name = getattr(error, "name", None) or name
            if not (self._folders[0] / name).exists():
                raise
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise ConfigError(f"{self._folders[0] / name}{line}: {error}. Fix the template, or delete it.") from None
        return _SPARE_LINES.sub(lambda found: found[1] or "\n\n", text).strip() + "\n"

    def _source(self, name: str) -> str | None:
        path = next((folder / name for folder in self._folders if (folder / name).is_file()), None)
        try:
            return read_text(path) if path else None
        except RefusedError as error:
            raise ConfigError(str(error)) from None

    def _shown(self, value: object) -> str:
        if isinstance(value, Markdown):
            return value
        # One line, so that a value cannot leave its list item or callout.
        line = "" if value is None else str(value)
        if not line.isprintable() or "  " in line:
            line = re.sub(r"\s+", " ", line)
        return escaping.prose(line) if self._name_for else line

    def _join(self, values: Iterable[object], separator: str = ", ") -> Markdown:
        return Markdown(separator.join(self._shown(value) for value in values if value))

    def _link(self, page: str, label: str | None = None) -> str:
        name = self._name_for(page) if self._name_for else None
        if label is None:
            label = self._catalog.title(page)
        return Markdown(f"[[{name}|{escaping.label(label) or page}]]") if name else label

    def _project(self, name: str | None) -> str | None:
        return name and self._link(named_page("project", name), name)

    def _item(self, entry: Entry, length: int = 400) -> Markdown:
        """A lesson or a principle in a list: its own words, and then the way to its note."""
        words = self._catalog.words
        notes = [
            words["draft"] if entry.kind == "draft" else "",
            words["statuses"][entry.status] if entry.status != "current" else "",
            words["flagged"] if entry.flagged and entry.status == "current" else "",
        ]
        remark = f" *({', '.join(filter(None, notes))})*" if any(notes) else ""
        text = self._shown(shorten(entry.title if entry.kind == "draft" else entry.text, length))
        return Markdown(f"{text}{remark} {self._shown(self._reference(entry))}")

    def _reference(self, entry: Entry) -> str:
        return self._link(entry.id, entry.id) if self._name_for else f"[{entry.id}]"

    def _day(self, day: str, form: str = "long") -> str:
        """A day in words. The system's locale is not used, since a night under cron has none."""
        words, when = self._catalog.words["calendar"], date.fromisoformat(day)
        names = {"weekday": words["weekdays"][when.weekday()], "month": words["months"][when.month - 1]}
        return str(words[form].format(year=when.year, day=when.day, **names))
