"""`memory-tiered embed`."""

import sys
from contextlib import nullcontext

import click

from cron import environment
from cron.runner import night_lock
from memory_app import config_writing
from memory_app.cli import common, running
from memory_tiered import opening
from memory_tiered.config import Config
from memory_tiered.lookup import vectors
from memory_tiered.report import Report
from pipelines.meaning import stage, turning_on

_LOCK_WAIT_SECONDS = 600


@click.command("embed")
@click.option("--model", metavar="NAME", help="A Hugging Face model or a folder; with --url, the server's model.")
@click.option("--url", metavar="URL", help="An OpenAI-compatible server, such as http://localhost:11434/v1.")
@click.option("--key-env", metavar="NAME", help="The variable that holds the server's key.")
@click.option("--rerank/--no-rerank", default=None, help="Also use a local reranker, or stop using one.")
@click.option("--off", is_flag=True, help="Turn it off, and delete the vectors.")
@click.option("--yes", is_flag=True, help="Go ahead without asking.")
@common.dry_run_option
@common.json_option
def command(
    model: str | None,
    url: str | None,
    key_env: str | None,
    rerank: bool | None,
    off: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Turn on finding by meaning, and embed what the memory holds."""
    if (url and not model) or (key_env and not url):
        raise click.UsageError("--url needs --model, and --key-env needs --url.")
    if off and (model or rerank):
        raise click.UsageError("--off goes with no model.")
    before = common.config()
    config = turning_on.turned_off(before) if off else turning_on.chosen(before, model, url, key_env, rerank)
    store = common.read_store(create=True, dry_run=dry_run or not (yes or before.db.exists()))
    store.config = config
    plan = turning_on.plan(store)
    for line in plan:
        (common.warn if as_json else common.say)(line)
    goes_ahead = not dry_run and (yes or (sys.stdin.isatty() and click.confirm("Go ahead?", err=True)))
    report = _apply(before, config, quiet=as_json) if goes_ahead else Report("embed")
    if as_json:
        common.print_json({"done": goes_ahead, "plan": plan, "counts": +report.counts, "problems": report.problems})
    elif goes_ahead:
        state = 'on: memory-tiered search "a question"' if config.embeddings.is_on else "off."
        common.say(f"{report.summary().capitalize()}. Finding by meaning is {state}")
        for problem in report.problems:
            common.warn(f"! {problem}")
    else:
        common.say("Dry run: nothing was changed." if dry_run else "Nothing was changed. Add --yes to go ahead.")


def _apply(before: Config, config: Config, *, quiet: bool) -> Report:
    report = Report("embed")
    turning_on.fetch_and_try(config)
    with opening.for_writing(config, create=True) as store, night_lock(config, _LOCK_WAIT_SECONDS):
        sections = {name: getattr(config, name) for name in ("embeddings", "reranker")}
        changed = {name: each for name, each in sections.items() if each != getattr(before, name)}
        environment.remember(config)
        # First, so that the night finishes the work if this is stopped.
        config_writing.update(before, {name: config_writing.differences(each) for name, each in changed.items()})
        if config.embeddings.is_on:
            with nullcontext() if quiet else running.watch(report):
                stage.embed_missing(store, report)
        else:
            report.counts["vectors deleted"] = vectors.keep_only(store, None)
            vectors.drop_translations(store)
    return report
