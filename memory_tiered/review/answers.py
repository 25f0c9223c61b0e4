"""Carrying out the person's answer to a question. The command line, the vault and MCP all come here."""

import re
from dataclasses import replace
from datetime import date, timedelta

from memory_tiered.clock import local_day
from memory_tiered.editing import adding, arranging, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import RefusedError
from memory_tiered.forget import forgetting
from memory_tiered.records import evidence, holds, sessions, versions
from memory_tiered.records.entries import Entry
from memory_tiered.records.language import language
from memory_tiered.review import offering, questions
from memory_tiered.review.kinds import ALWAYS, KINDS
from memory_tiered.review.questions import Doubt
from memory_tiered.storage.store import Store
from memory_tiered.words import LANGUAGES, words_for

_LATER = timedelta(days=7)
_SHORT_FORMS = {"y": "yes", "n": "no", "change": "changed", "change to": "changed", "never ask": "never"}


def parse(typed: str) -> tuple[str, str | None]:
    """The answer and its text, from words such as "yes" or "changed to port 81", in any of our languages."""
    spellings = _spellings()
    longest_first = "|".join(sorted(spellings, key=len, reverse=True)).replace(" ", "[ _-]")
    found = re.fullmatch(rf"(?is)({longest_first})(?:[.!。]|(?:[\s:：]+|(?<=改为))(.*))?", typed.strip())
    if not found:
        known = ", ".join(words_for("review", "en")["answers"].values()).replace("changed to", "changed to TEXT")
        raise RefusedError(f"That is not an answer. Use one of: {known}.")
    return spellings[re.sub("[_-]", " ", found[1].lower())], found[2] or None


def _spellings() -> dict[str, str]:
    answers = (pair for language in LANGUAGES for pair in words_for("review", language)["answers"].items())
    return {spelling: answer for answer, word in answers for spelling in (answer, word)} | _SHORT_FORMS


def apply(store: Store, author: Author, question_id: int, answer: str, text: str | None = None) -> str:
    """Returns what was done, in the person's language. Nothing is done if what was shown has changed since."""
    answer, inline = parse(answer)
    text = (text or inline or "").strip()
    with store.write():
        doubt = questions.open_doubt(store, question_id, author.folder)
        effect = _effect(doubt, answer, text)
        choices = questions.worded(store, question_id, doubt, language(store)).choices
        done = next(choice.effect for choice in choices if choice.answer == answer)
        if effect == "later":
            questions.close(store, question_id, "open", (date.fromisoformat(store.today()) + _LATER).isoformat())
        elif effect != "forget":
            # Words that a shared question quotes are under no seal, wherever it is answered.
            _carry_out(store, author if text or doubt.seal else replace(author, folder=None), doubt, effect, text)
            questions.close(store, question_id, "never" if effect == "never" else "answered")
    if effect == "forget":
        # It rewrites the file, which cannot happen inside a transaction. The question goes with its entry.
        entry_id = doubt.entry.id if doubt.entry else doubt.detail["entry"]
        forgetting.apply(store, forgetting.preview(store, author, entry_id))
    return done


def _effect(doubt: Doubt, answer: str, text: str) -> str:
    effects = KINDS[doubt.kind] | ALWAYS
    if answer not in effects:
        raise RefusedError(f"This question does not take '{answer}'. Use one of: {', '.join(effects)}.")
    if answer == "changed" and not text:
        raise RefusedError("Say what it changed to: changed to TEXT.")
    if answer != "changed" and text:
        raise RefusedError(f"'{answer}' takes no text. To give a new text, answer: changed to TEXT.")
    return effects[answer]


def _carry_out(store: Store, author: Author, doubt: Doubt, effect: str, text: str) -> None:
    if effect == "end_project":
        _end_project(store, author, doubt.project)
    elif effect in ("save", "save_text"):
        _save_fact(store, author, doubt, text or doubt.detail["text"])
    elif effect == "bring_back":
        offering.bring_back(store, author, doubt.detail)
    elif effect == "merge_projects":
        arranging.merge(store, str(doubt.project), doubt.detail["with"])
    elif effect == "release":
        _release(store, author, doubt.entries[0])
    elif effect == "merge":
        edits.merge(store, author, doubt.entries[0].id, doubt.entries[1].id)
    elif doubt.entry:
        # If the newer of two is the outdated one, nothing tells since when.
        since = store.today() if effect == "end_first" else _day_of_change(store, doubt)
        _edit(store, author, doubt.entry, effect, text or doubt.detail.get("text", ""), since)
        if doubt.other and effect in ("end_other", "change_both"):
            edits.end(store, author, doubt.other.id, since=since)


def _end_project(store: Store, author: Author, project: str | None) -> None:
    for lesson in questions.lessons_of(store, project):
        if not lesson.pinned:
            edits.end(store, author, lesson.id)


def _day_of_change(store: Store, doubt: Doubt) -> str:
    """The day on which the person said what the question shows. The answer only confirms it."""
    days = [each.date for each in doubt.entries]
    if doubt.turn and (turn := sessions.turn(store, doubt.turn)):
        days.append(local_day(turn.time))
    elif doubt.kind != "conflict":
        return store.today()
    return min(max(days), store.today())


def _edit(store: Store, author: Author, entry: Entry, effect: str, text: str, since: str) -> None:
    match effect:
        case "adopt":
            edits.adopt(store, author, entry)
        case "confirm" | "overrule_file":
            edits.give_feedback(store, author, entry.id, "helped")
        case "unflag":
            evidence.set_flag(store, entry.id, False)
        case "pin":
            edits.set_pinned(store, author, entry.id, True)
        case "end" | "end_first":
            edits.end(store, author, entry.id, since=since)
        case "retract":
            # With its date left alone, the text is never given as the past.
            versions.revise(store, entry.id, "end", author.actor, status="ended", pinned=False)
        case "change" | "change_both" | "take_note" | "take_other":
            edits.change(store, author, entry.id, text, since=since)


def _release(store: Store, author: Author, entry: Entry) -> None:
    if author.actor != "person":
        raise RefusedError("Only the person can confirm a risky way round, with `memory-tiered review`.")
    holds.confirm(store, entry.id)


def _save_fact(store: Store, author: Author, doubt: Doubt, text: str) -> None:
    added = adding.add_text(store, author, text, kind=doubt.detail.get("kind"), project=doubt.project)
    for turn_id in doubt.detail.get("turns", doubt.turn or "").split():
        if sessions.turn(store, turn_id):
            evidence.cite(store, added.entry.id, turn_id, doubt.detail["text"])
