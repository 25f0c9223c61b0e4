"""The tools that only read. A docstring here is what the agent is told about the tool."""

import json
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from memory_app.mcp.base import Id, Tools, entry_line, listed
from memory_query import records, render
from memory_tiered import opening
from memory_tiered.errors import RefusedError
from memory_tiered.lookup import entities, showing
from memory_tiered.review import pairs, questions
from pipelines.exporters import markdown
from pipelines.meaning.searching import search

_MOST_LINES = 40
_PAGE = 20_000  # characters


class ReadingTools(Tools):
    def search(
        self,
        query: Annotated[str, Field(min_length=1, description="A few keywords, a name, or an error message.")],
        tier: Annotated[
            Literal["L1", "L2", "L3"] | None, Field(description="Only sessions (L1), lessons (L2) or principles (L3).")
        ] = None,
        project: Annotated[str | None, Field(description="Only this project, by name.")] = None,
        agent: Annotated[str | None, Field(description="Only what came from this agent, such as codex.")] = None,
        since: Annotated[date | None, Field(description="Only from this day on.")] = None,
        as_of: Annotated[date | None, Field(description="What held on this day, instead of what holds now.")] = None,
        limit: Annotated[int | None, Field(ge=1, le=50, description="Default: what fits 2,000 characters.")] = None,
    ) -> str:
        """Search what all of the user's agents have learned: rules, preferences, fixes, decisions and past sessions.

        Use it before starting a task, and when an error appears. Gives a line a hit, best first, opening with its id.
        """
        filters = {"tier": tier, "project": project, "agent": agent, "since": since, "as_of": as_of}
        with opening.for_search(self.config()) as store:
            given = {name: str(value) for name, value in filters.items() if value}
            found = search(store, query, limit=limit or 10, **given)
        lines = render.hit_lines(found.hits, None if limit else render.BUDGET) or ["No hits. Try other or fewer words."]
        return "\n".join([*lines, *map(render.one_line, found.notes)])

    def show(self, id: Id) -> str:
        """One whole entry, with its version and the words that it rests on. A turn comes with its neighbours."""
        with opening.for_search(self.config()) as store, store.snapshot():
            text = "\n".join(records.entry_lines(showing.in_full(store, id)))
        return text if len(text) <= _PAGE else f"{text[:_PAGE]}…\nCut here. Show one turn to read on from it."

    def principles(self) -> str:
        """The user's principles, by category. A "draft theme" is still to be worded, with `write_principle`."""
        with opening.for_search(self.config()) as store, store.snapshot():
            return "\n".join(records.principle_lines(showing.principles(store))) or "No principles yet."

    def entity(self, name: Annotated[str, Field(description="A person, project, tool or service.")]) -> str:
        """Everything that the memory holds about one name, under any of its aliases: principles, lessons, sessions."""
        with opening.for_reading(self.config()) as store:
            subject = entities.about(store, name)
        if not subject.entries:
            return "No entry names it. `search` also looks in what was said in past sessions."
        heading = f"{subject.name} ({subject.kind})" + "".join(f", also {alias}" for alias in subject.aliases)
        beside = [f"Named with: {', '.join(subject.related)}"] if subject.related else []
        found = listed([entry_line(entry) for entry in subject.entries], _MOST_LINES)
        return "\n".join([render.one_line(heading), *found, *map(render.one_line, beside)])

    def history(self, id: Id) -> str:
        """Every version of an entry, oldest first, as JSON: what it said, who changed it and when it held."""
        with opening.for_reading(self.config()) as store:
            return _json(showing.history(store, id))

    def conflicts(self) -> str:
        """Pairs of entries that seem to contradict each other, the newer first. Ask the user which holds."""
        with opening.for_reading(self.config()) as store:
            found = pairs.conflicts(store, inside=store.here())
        shown = [f"{entry_line(pair.newer)}\n{entry_line(pair.older)}\n" for pair in found]
        return "\n".join(listed(shown, _MOST_LINES)) or "No conflicts."

    def review(self) -> str:
        """The questions that wait for the user, as JSON, each with its entries and the answers that it takes.

        Put them to the user one at a time, and pass each reply to `answer`. Never answer for the user.
        """
        with opening.for_reading(self.config()) as store:
            waiting = [questions.as_record(store, each) for each in questions.waiting(store, inside=store.here())]
        return _json(waiting)

    def export(self, page: Annotated[int, Field(ge=1)] = 1) -> str:
        """The whole memory as Markdown, a page at a time. It is long: to look something up, use `search`."""
        with opening.for_reading(self.config()) as store:
            pages = _pages(markdown.page(store))
        if page > len(pages):
            raise RefusedError(f"The export has {len(pages)} page(s).")
        return pages[page - 1] + (f"\nPage {page} of {len(pages)}." if len(pages) > 1 else "")

    def status(self) -> str:
        """How the memory stands, as JSON: its size, its sources, the last and next night, and any warnings."""
        from memory_app.health.status import status  # it loads every source and scheduler

        with opening.for_reading(self.config()) as store:
            return _json(status(store))


def _pages(text: str) -> list[str]:
    pages = [""]
    for line in text.splitlines(keepends=True):
        if pages[-1] and len(pages[-1]) + len(line) > _PAGE:
            pages.append("")
        pages[-1] += line
    return pages


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
