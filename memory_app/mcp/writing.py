"""The tools that write. A docstring here is what the agent is told about the tool."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from memory_app.mcp.base import Expect, Id, Tools, entry_line, finish, listed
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

_NEEDS = {"change": "text", "correct": "text", "merge": "other", "revert": "version"}
_EXCERPTS_SHOWN = 20
_AGENT = Author("agent")  # only a new entry records which


class WritingTools(Tools):
    def __init__(self, db: str | None, agent: str | None) -> None:
        super().__init__(db)
        self._agent = agent

    def _open(self, *, create: bool = False) -> Store:
        return opening.for_writing(self.config(), create=create)

    def _author(self, context: Context) -> Author:
        """Under our name for the agent, which calls itself something like "codex-mcp-client"."""
        client = context.session.client_params
        name = client.client_info.name.lower() if client else ""
        if name in ("", "mcp"):  # the SDK's default
            return Author("agent", self._agent)
        return Author("agent", next((agent for agent in AGENTS if agent in name), name[:40]))

    def add(
        self,
        context: Context,
        text: Annotated[str, Field(description="One lesson, clear on its own a month later, in the user's language.")],
        kind: Kind = "fact",
        project: Annotated[
            str | None, Field(description='"." if it holds only in this project, or a name. Default: everywhere.')
        ] = None,
        user_asked: Annotated[
            bool,
            Field(description="True only if the user told you to remember this. Otherwise it is saved as inferred."),
        ] = False,
        tags: Sequence[str] = (),
        expires: Annotated[date | None, Field(description="The day on which it stops holding.")] = None,
    ) -> str:
        """Save a lasting rule, preference, decision or fact, or a fix with its cause, for all of the user's agents.

        Not for progress notes, secrets or what the repository already says. If an entry is out of date, `edit` it.
        """
        with self._open(create=True) as store:
            added = adding.add_text(
                store,
                self._author(context),
                text,
                tier="L3" if kind == "principle" else "L2",
                kind=kind,
                project=None if project == "." else project,
                local=project == ".",
                tags=tags,
                expires=expires,
                origin="said" if user_asked else "inferred",
            )
            return _saved(store, added)

    def save_summary(
        self,
        context: Context,
        title: Annotated[str, Field(max_length=200)],
        text: Annotated[str, Field(description="What was asked, what was done, what failed and what is left.")],
    ) -> str:
        """Save a summary of a finished task, so that another agent can find it or carry on. For a lesson, use `add`."""
        with self._open(create=True) as store:
            added = adding.add_text(
                store, self._author(context), text, tier="L1", title=title, local=True, origin="inferred"
            )
            return _saved(store, added)

    def edit(
        self,
        id: Id,
        action: Action,
        text: Annotated[str | None, Field(description="The whole new text, for change and correct.")] = None,
        since: Annotated[date | None, Field(description="For change: the day from which the new text holds.")] = None,
        other: Annotated[str | None, Field(description="For merge: the id of the entry to fold into this one.")] = None,
        version: Annotated[int | None, Field(description="For revert: the version to bring back.")] = None,
        expect: Expect = None,
    ) -> str:
        """Give an entry a new version. Every earlier one is kept, and can be brought back.

        change: it was true and now differs. correct: it was wrong. end: it no longer holds. merge: two entries say
        the same. revert: an earlier version holds again. pin, unpin: put it into, or take it out of, the rule file
        of every agent; do that only when the user asks.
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

    def feedback(self, id: Id, verdict: edits.Verdict, expect: Expect = None) -> str:
        """Say that an entry helped, or looks outdated. That raises or lowers its rank, and leaves its text alone."""
        with self._open() as store:
            entry = edits.give_feedback(store, _AGENT, id, verdict, expect=expect)
            return finish(store, f"Noted, trust is now {entry.trust:.2f}: {entry_line(entry)}")

    def write_principle(
        self,
        id: Annotated[str, Field(description="A draft theme's id, from `principles`.")],
        text: Annotated[str, Field(description="One or two sentences that say what to do and why.")],
        applies: Annotated[str, Field(description="The situations in which it applies.")],
        expect: Expect = None,
    ) -> str:
        """Turn a draft theme into a principle. First `show` the theme, and each lesson that it rests on.

        State only what those lessons bear out together, in their language. If they share nothing, leave the draft.
        """
        with self._open() as store:
            entry = edits.write_principle(store, _AGENT, id, text, applies, expect=expect)
            return finish(store, f"Now a principle: {entry_line(entry)}")

    def answer(
        self,
        question: Annotated[int, Field(ge=1, le=2**53, description="The question's id, from `review`.")],
        answer: Literal["yes", "no", "outdated", "changed", "later", "never"],
        text: Annotated[str | None, Field(description='With "changed": the whole new text.')] = None,
    ) -> str:
        """Carry out the user's answer to a review question. If they want the entry erased, use `forget` instead."""
        with self._open() as store:
            return finish(store, f"Done: {answers.apply(store, _AGENT, question, answer, text)}")

    def forget(
        self,
        id: Annotated[str | None, Field(description="An entry, a session or a turn.")] = None,
        project: Annotated[str | None, Field(description="Instead of an id: a whole project, by name.")] = None,
        confirm: Annotated[bool, Field(description="True erases. False only lists what would go.")] = False,
        expect: Expect = None,
    ) -> str:
        """Erase for good, with all versions, source turns and backups. Only when the user asks to have it erased.

        Call it without `confirm`, show the user the list, and confirm once they agree. For what merely no longer
        holds, `edit` with "end".
        """
        with opening.for_reading(self.config()) as store:
            plan = forgetting.preview(store, _AGENT, id, project=project, expect=expect)
            if not confirm:
                going = _excerpts("To be erased:", [*plan.entries, *plan.turns])
                staying = _excerpts("These match, and would stay:", plan.matches)
                return "\n".join([*going, *staying, "Nothing is erased until you call this again with confirm."])
            plan = forgetting.apply(opening.allow_writing(store), plan)
            erased = f"Erased {len(plan.entries)} entries, and {len(plan.turns)} turns of other sessions."
            return finish(store, erased, *(f"Out of reach: {one_line(place)}" for place in plan.unreached))


def _check_arguments(action: str, arguments: dict[str, object]) -> None:
    given = {name for name, value in arguments.items() if value}
    needed = _NEEDS.get(action)
    if needed and needed not in given:
        raise RefusedError(f"`{action}` needs `{needed}`.")
    if spare := given - {needed, "since" if action == "change" else None}:
        raise RefusedError(f"`{action}` takes no `{min(spare)}`, so nothing was changed.")


def _saved(store: Store, added: adding.Saved) -> str:
    doubts = (f"It may contradict this; ask the user which holds: {entry_line(each)}" for each in added.conflicts)
    return finish(store, f"{'Saved' if added.is_new else 'Already stored'}: {entry_line(added.entry)}", *doubts)


def _excerpts(heading: str, excerpts: Sequence[Excerpt]) -> list[str]:
    lines = [f"[{each.id}] {one_line(each.text)}" for each in excerpts]
    return [heading, *listed(lines, _EXCERPTS_SHOWN)] if lines else []
