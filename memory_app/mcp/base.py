"""What the tools share: the store, opened anew for each call, and the arguments that recur."""

from typing import Annotated

from pydantic import Field

from memory_app.mcp.workspace import Workspace
from memory_query.render import one_line
from memory_tiered import opening
from memory_tiered.api_types import Forgetting
from memory_tiered.config import Config
from memory_tiered.forget import forgetting
from memory_tiered.records import sealing
from memory_tiered.records.entries import Entry
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import shorten

Expect = Annotated[int | None, Field(description="Only if still at this version.")]
Page = Annotated[int, Field(ge=1)]


class Tools:
    """Calls run in worker threads, and the settings may change while an agent runs, so nothing is kept open."""

    def __init__(self, workspace: Workspace, agent: str | None = None) -> None:
        self._workspace = workspace
        self._agent = agent

    def config(self) -> Config:
        return self._workspace.config()


def entry_line(entry: Entry) -> str:
    return f"[{entry.id}] {one_line(shorten(entry.text, 400))}"


def listed(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most:,} more."]


def finish(store: Store, *lines: str) -> str:
    """Every tool that changed entries ends with this."""
    from memory_app.refresh import refresh  # slow to import, and Hermes waits only briefly for a server to start

    problems = [f"Saved, but: {problem}" for problem in refresh(store).problems]
    return "\n".join([*lines, *problems, *sealing.take_news(store)])


def forget_and_finish(store: Store, plan: Forgetting) -> Forgetting:
    from memory_app.refresh import finish_forgetting

    return finish_forgetting(store, forgetting.apply(opening.allow_writing(store), plan))
