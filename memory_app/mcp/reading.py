"""The tools that only read. A docstring here is what the agent is told about the tool."""

import json
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from memory_app.mcp import paging
from memory_app.mcp.base import Page, Tools, entry_line
from memory_query import records, render
from memory_tiered import opening
from memory_tiered.lookup import entities, showing
from memory_tiered.review import pairs, questions
from pipelines.exporters import markdown
from pipelines.meaning.searching import search

_EXPORT_PAGE = 20_000  # characters; whoever calls it wants all of it


class ReadingTools(Tools):
    def search(
        self,
        query: Annotated[str, Field(min_length=1, description="Keywords, a name or an error.")],
        tier: Annotated[
            Literal["L1", "L2", "L3"] | None, Field(description="L1 sessions, L2 lessons, L3 principles.")
        ] = None,
        project: str | None = None,
        agent: str | None = None,
        since: date | None = None,
        as_of: Annotated[date | None, Field(description="What held on that day.")] = None,
        limit: Annotated[int | None, Field(ge=1, le=50)] = None,
        page: Page = 1,
    ) -> str:
        """Search the rules, preferences, fixes, decisions and past sessions of all the user's agents.

        Use it before a task, and on an error.
        """
        filters = {"tier": tier, "agent": agent, "since": since, "as_of": as_of}
        with opening.for_search(self.config()) as store:
            given = {name: str(value) for name, value in filters.items() if value}
            found = search(store, query, limit=limit or 10, project=showing.project_meant(store, project), **given)
        lines = render.hit_lines(found.hits, None if limit else render.BUDGET) or ["No hits. Try other or fewer words."]
        return paging.of_lines([*lines, *map(render.one_line, found.notes)], page)

    def show(self, id: str, page: Page = 1) -> str:
        """An entry, such as L2-45, with its version and evidence, or a turn with its neighbours."""
        with opening.for_search(self.config()) as store, store.snapshot():
            return paging.of_lines(records.entry_lines(showing.in_full(store, id)), page)

    def recent(self, project: str | None = None, limit: Annotated[int, Field(ge=1, le=50)] = 5, page: Page = 1) -> str:
        """Where work left off: the latest sessions of this project, newest first."""
        with opening.for_search(self.config()) as store, store.snapshot():
            return paging.of_lines(records.session_lines(showing.recent(store, project, limit)), page) or "No sessions."

    def principles(self, page: Page = 1) -> str:
        """The user's principles and draft themes, by category."""
        with opening.for_search(self.config()) as store, store.snapshot():
            return paging.of_lines(records.principle_lines(showing.principles(store)), page) or "No principles yet."

    def entity(self, name: str, page: Page = 1) -> str:
        """All that is stored about a person, project, tool or service."""
        with opening.for_an_agent(self.config()) as store:
            subject = entities.about(store, name)
        if not subject.entries:
            return "No entry names it. `search` also looks in what was said in past sessions."
        heading = f"{subject.name} ({subject.kind})" + "".join(f", also {alias}" for alias in subject.aliases)
        beside = [f"Named with: {', '.join(subject.related)}"] if subject.related else []
        found = map(entry_line, subject.entries)
        return paging.of_lines([*map(render.one_line, [heading, *beside]), *found], page)

    def history(self, id: str, page: Page = 1) -> list[str]:
        """An entry's versions, oldest first."""
        with opening.for_an_agent(self.config()) as store:
            return paging.of_records(showing.history(store, id), page)

    def conflicts(self, page: Page = 1) -> str:
        """Pairs of entries that seem to contradict, the newer first. Ask the user which holds."""
        with opening.for_an_agent(self.config()) as store:
            found = pairs.conflicts(store, inside=store.here())
        shown = (f"{entry_line(pair.newer)}\n{entry_line(pair.older)}\n" for pair in found)
        return paging.of_lines(shown, page) or "No conflicts."

    def review(self) -> str:
        """Questions for the user. Ask one at a time, and pass each reply to `answer`. Never answer for them."""
        with opening.for_an_agent(self.config()) as store:
            waiting = [questions.as_record(store, each) for each in questions.waiting(store, inside=store.here())]
        return _json(waiting)

    def export(self, page: Page = 1) -> str:
        """The whole memory as Markdown. Long: prefer `search`."""
        with opening.for_an_agent(self.config()) as store:
            return paging.of_lines(
                [line for each in markdown.page(store) for line in each.split("\n")], page, _EXPORT_PAGE
            )

    def status(self) -> str:
        """The memory's size, sources, nightly runs and warnings."""
        from memory_app.health.status import status  # it loads every source and scheduler

        with opening.for_an_agent(self.config()) as store:
            return _json(status(store))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
