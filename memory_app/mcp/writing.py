"""The tools that write. A docstring here is what the agent is told about the tool."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memory_app.mcp import scope
from memory_app.mcp.base import Expect, Tools, entry_line, finish, forget_and_finish, listed
from memory_query.render import one_line
from memory_tiered import opening
from memory_tiered.api_types import Excerpt
from memory_tiered.config import AGENTS
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting
from memory_tiered.review import answers
from memory_tiered.storage.store import Store

Kind = Literal["rule", "preference", "fix", "decision", "workflow", "fact", "principle"]
Action = Literal["change", "correct", "end", "merge", "revert", "pin", "unpin"]

LARGEST_NUMBER = 2**53
_NEEDS = {"change": "text", "correct": "text", "merge": "other", "revert": "version"}
_EXCERPTS_SHOWN = 20
_AGENT = Author("agent")  # only a new entry records which


class WritingTools(Tools):
    def _open(self, *, create: bool = False) -> Store:
        return opening.for_writing(self.config(), create=create)

    def _author(self, context: Context) -> Author:
        """Under our name for the agent, which calls itself something like "codex-mcp-client"."""
        client = context.session.client_params
        name = client.client_info.name.lower() if client else ""
        if name in ("", "mcp"):  # the SDK's default
            return Author("agent", self._agent)
        return Author("agent", next((agent for agent in AGENTS if agent in name), name[:40]))

    def _project(self, store: Store, typed: str | None, *, local: bool, user_asked: bool = False) -> str | None:
        project = scope.project_of_save(store, _AGENT, typed, local=local, is_told=self._workspace.is_told)
        if project and not user_asked:
            scope.check_may_volunteer_for(store, project)
        return project

    def add(
        self,
        context: Context,
        text: Annotated[str, Field(description="One lesson, clear on its own, in the user's language.")],
        kind: Kind = "fact",
        project: Annotated[
            str | None, Field(description='"." if it holds only here, or a name or folder. Default: everywhere.')
        ] = None,
        user_asked: Annotated[bool, Field(description="The user told you to remember it.")] = False,
        tags: Sequence[str] = (),
        expires: date | None = None,
    ) -> str:
        """Save a lasting rule, preference, decision, fact, or fix with its cause, for all the user's agents.

        No progress notes, secrets or what the repository says. If an entry is outdated, `edit` it.
        """
        local = not project and adding.speaks_of_this_project(text)
        with self._open(create=True) as store:
            added = adding.add_text(
                store,
                self._author(context),
                text,
                tier="L3" if kind == "principle" else "L2",
                kind=kind,
                project=self._project(store, project, local=local, user_asked=user_asked),
                tags=tags,
                expires=expires,
                origin="said" if user_asked else "inferred",
            )
            return _saved(store, added, *([scope.note_on_wording(added.entry)] if local else []))

    def save_summary(
        self, context: Context, title: Annotated[str, Field(max_length=200)], text: str, project: str | None = None
    ) -> str:
        """Sum up a finished task for other agents: what was asked, was done, failed and is left."""
        with self._open(create=True) as store:
            project = self._project(store, project, local=True)
            added = adding.add_text(
                store, self._author(context), text, tier="L1", title=title, project=project, origin="inferred"
            )
            return _saved(store, added)

    def edit(
        self,
        id: str,
        action: Action,
        text: str | None = None,
        since: date | None = None,
        other: str | None = None,
        version: int | None = None,
        expect: Expect = None,
    ) -> str:
        """Give an entry a new version; old ones are kept.

        change (whole `text`, optional `since`): it was true and now differs. correct (whole `text`): it was wrong.
        end: it no longer holds. merge: fold in the id `other`. revert: to `version`. pin, unpin: in every agent's
        rule file, only if the user asks.
        """
        _check_arguments(action, {"text": text, "other": other, "version": version, "since": since})
        with self._open() as store:
            match action:
                case "change":
                    entry = edits.change(store, _AGENT, id, text or "", since=since, expect=expect)
                case "correct":
                    entry = edits.correct(store, _AGENT, id, text or "", expect=expect)
                case "end":
                    entry = edits.end(store, _AGENT, id, expect=expect)
                case "merge":
                    entry = edits.merge(store, _AGENT, id, other or "", expect=expect)
                case "revert":
                    entry = edits.revert(store, _AGENT, id, version or 0, expect=expect)
                case "pin" | "unpin":
                    entry = edits.set_pinned(store, _AGENT, id, action == "pin", expect=expect)
            return finish(store, f"Done ({action}), now version {entry.version}: {entry_line(entry)}")

    def feedback(self, id: str, verdict: edits.Verdict, expect: Expect = None) -> str:
        """Raise or lower an entry's rank."""
        with self._open() as store:
            entry = edits.give_feedback(store, _AGENT, id, verdict, expect=expect)
            return finish(store, f"Noted, trust is now {entry.trust:.2f}: {entry_line(entry)}")

    def write_principle(self, id: str, text: str, applies: str, expect: Expect = None) -> str:
        """Word a draft theme as a principle, after you `show` it and its lessons.

        `text`: what to do and why, in a sentence or two of their language, only as far as they all bear it out.
        `applies`: when. If they share nothing, leave it.
        """
        with self._open() as store:
            entry = edits.write_principle(store, _AGENT, id, text, applies, expect=expect)
            return finish(store, f"Now a principle: {entry_line(entry)}")

    def answer(
        self,
        question: Annotated[int, Field(ge=1, le=LARGEST_NUMBER)],
        answer: Literal["yes", "no", "outdated", "changed", "later", "never"],
        text: str | None = None,
    ) -> str:
        """Carry out the user's answer to a `review` question. "changed" takes the whole new `text`."""
        with self._open() as store:
            return finish(store, f"Done: {answers.apply(store, _AGENT, question, answer, text)}")

    def forget(
        self, id: str | None = None, project: str | None = None, confirm: bool = False, expect: Expect = None
    ) -> str:
        """Erase an entry, a turn or a whole project for good, only if the user asks for erasure; else `edit` "end".

        Call without `confirm`, show them the list, and confirm once they agree.
        """
        with opening.for_reading(self.config()) as store:
            plan = forgetting.preview(store, _AGENT, id, project=project, expect=expect)
            if not confirm:
                going = _excerpts("To be erased:", [*plan.entries, *plan.turns])
                staying = _excerpts("These match, and would stay:", plan.matches)
                return "\n".join([*going, *staying, "Nothing is erased until you call this again with confirm."])
            plan = forget_and_finish(store, plan)
            erased = f"Erased {len(plan.entries)} entries, and {len(plan.turns)} turns of other sessions."
            return "\n".join([erased, *(f"Out of reach: {one_line(place)}" for place in plan.unreached)])


def _check_arguments(action: str, arguments: dict[str, object]) -> None:
    given = {name for name, value in arguments.items() if value}
    needed = _NEEDS.get(action)
    if needed and needed not in given:
        raise RefusedError(f"`{action}` needs `{needed}`.")
    if spare := given - {needed, "since" if action == "change" else None}:
        raise RefusedError(f"`{action}` takes no `{min(spare)}`, so nothing was changed.")


def _saved(store: Store, added: adding.Saved, *notes: str) -> str:
    doubts = (f"It may contradict this; ask the user which holds: {entry_line(each)}" for each in added.conflicts)
    outcome = f"{'Saved' if added.is_new else 'Already stored'}: {entry_line(added.entry)}"
    return finish(store, outcome, *notes, *doubts)


def _excerpts(heading: str, excerpts: Sequence[Excerpt]) -> list[str]:
    lines = [f"[{each.id}] {one_line(each.text)}" for each in excerpts]
    return [heading, *listed(lines, _EXCERPTS_SHOWN)] if lines else []
