"""`memory-tiered review`."""

import sys

import click

from memory_app.cli import common
from memory_tiered import opening
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.records.language import language
from memory_tiered.review import answers, questions
from memory_tiered.review.questions import OpenQuestion
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import shorten

_ENTRIES_SHOWN = 10
_TEXT_SHOWN = 400
_TEXT_SHOWN_IN_LIST = 100


@click.command("review")
@common.dry_run_option
@common.json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Go through the night's questions. Away from a terminal, it lists them."""
    store = common.read_store(dry_run=dry_run)
    common.speak(language(store))  # that of the questions
    waiting = questions.waiting(store, inside=store.here())
    if as_json:
        common.print_json([questions.as_record(store, question) for question in waiting])
    elif not waiting:
        common.warn("No questions are waiting.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _walk(opening.allow_writing(store), waiting)
    else:
        for question in waiting:
            _show(question)
        common.tell(f"Answer like this: memory-tiered answer {waiting[0].id} yes")


def _show(question: OpenQuestion) -> None:
    common.say(f"{question.id}. {question.wording}")
    length = _TEXT_SHOWN if len(question.entries) <= 2 else _TEXT_SHOWN_IN_LIST
    for entry in question.entries[:_ENTRIES_SHOWN]:
        setting = ", ".join(filter(None, (entry.date, entry.project)))
        common.say(f"   [{entry.id}] {shorten(entry.text, length)} ({setting})")
    if hidden := question.entries[_ENTRIES_SHOWN:]:
        common.say(f"   + {', '.join(entry.id for entry in hidden)}")
    for quote in question.quotes:
        common.say(f"   > {shorten(quote.text, _TEXT_SHOWN)} ({quote.source})")
    for choice in question.choices:
        common.say(f"     {choice.label}{' …' if choice.answer == 'changed' else ''}{common.ours(': ')}{choice.effect}")
    common.say()


def _walk(store: Store, waiting: list[OpenQuestion]) -> None:
    try:
        for question in waiting:
            try:
                questions.open_doubt(store, question.id)
            except (RefusedError, NotFoundError):
                continue  # an earlier answer settled it
            _show(question)
            if not _take_answer(store, question):
                break
    finally:
        common.finish_edit(store)


def _take_answer(store: Store, question: OpenQuestion) -> bool:
    """Returns whether to go on to the next question."""
    while True:
        typed = click.prompt(
            common.ours("Answer (Enter skips, q quits)"), "", prompt_suffix=common.ours(": "), show_default=False
        ).strip()
        if typed.lower() in ("", "q", "quit"):
            return not typed
        try:
            answer, text = answers.parse(typed)
            if answer != "forget" or click.confirm(common.ours("Forgetting cannot be undone. Go ahead?")):
                common.tell(f"Done: {answers.apply(store, common.author(), question.id, answer, text)}\n")
                return True
        except RefusedError as error:
            common.warn(str(error))
