"""`memory-tiered answer`."""

import click

from memory_app.cli import common
from memory_tiered.errors import RefusedError
from memory_tiered.review import answers


@click.command("answer")
@click.argument("question", type=click.IntRange(1, 2**62))
@click.argument("words", metavar="ANSWER", nargs=-1, required=True)
@click.option("--yes", "confirmed", is_flag=True, help="Confirm the answer `forget`, which cannot be undone.")
@common.dry_run_option
@common.json_option
def command(question: int, words: tuple[str, ...], confirmed: bool, dry_run: bool, as_json: bool) -> None:
    """Answer a question of the review.

    ANSWER is yes, no, outdated, changed to TEXT, forget, later or never. It applies only if the
    entries are still as the question showed them.
    """
    answer, text = answers.parse(" ".join(words))
    if answer == "forget" and not (confirmed or dry_run):
        raise RefusedError("Forgetting cannot be undone. Add --yes to go ahead, or --dry-run to see what would go.")
    store = common.open_store(dry_run=dry_run)
    done = answers.apply(store, common.author(), question, answer, text)
    common.finish_edit(store)
    if as_json:
        common.print_json({"question": question, "answer": answer, "done": done})
    else:
        common.say(f"{'Would' if dry_run else 'Done:'} {done}")
