"""`memory-tiered init`."""

import sys
from pathlib import Path

import click

from cron import schedulers
from cron.schedulers.base import SchedulerError
from memory_app import config_writing
from memory_app.cli import common, outcomes, running
from memory_app.first_run import model_choice, survey
from memory_app.first_run.choices import choose_model, choose_settings
from memory_app.first_run.dialogue import Dialogue
from memory_app.install import installer
from memory_app.install.outcome import Outcome
from memory_app.night import scheduling, stages
from memory_query import render
from memory_tiered import opening
from memory_tiered.config import BACKENDS
from memory_tiered.editing import importing
from memory_tiered.editing.author import Author
from memory_tiered.errors import HubError, RefusedError
from memory_tiered.lookup.showing import search
from memory_tiered.records import entries
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import shorten
from memory_tiered.words import LANGUAGES
from pipelines.models.programs import is_own_home


@click.command("init")
@click.option("--yes", is_flag=True, help="Take the defaults. Without --model, nothing is sent anywhere.")
@click.option(
    "--model", type=click.Choice(BACKENDS, case_sensitive=False), help="The backend that reads your sessions."
)
@click.option("--language", type=click.Choice(LANGUAGES), help="Default: the system's.")
@common.dry_run_option
def command(yes: bool, model: str | None, language: str | None, dry_run: bool) -> None:
    """Set everything up: projects, vault, model, imports, agents, the schedule and a first night."""
    talk = Dialogue(common.speak(language), take_defaults=yes)
    config = common.config()
    settings = choose_settings(talk, config) | ({"language": language} if language else {})
    # A foreign or damaged store must stop this before anything is written.
    if config.db.exists():
        opening.for_reading(config, dry_run=dry_run).close()
    choice = choose_model(talk, config_writing.update(config, settings, dry_run=True), model)
    config = config_writing.update(config, settings | (choice.settings if choice else {}), dry_run=dry_run)
    talk.say("settings", file=config.file)
    store = click.get_current_context().with_resource(opening.for_writing(config, create=True, dry_run=dry_run))
    if choice and not dry_run:
        model_choice.put_in_force(talk, config, choice)
    _offer_hub(talk, store)
    _offer_imports(talk, store)
    installed = _offer_installs(talk, store)
    talk.say("night")
    reports = running.run(store, stages.STAGES)
    running.print_reports(reports, dry_run=dry_run)
    running.print_catch_up(store)
    _offer_schedule(talk, store)
    _show_first_search(talk, store)
    running.print_closing(store)
    _repeat_steps(talk, installed)
    running.exit_if_failed(reports)


def _offer_hub(talk: Dialogue, store: Store) -> None:
    """Before the imports and the night, so that nothing has to be renumbered."""
    if store.config.hub_link.exists():
        return
    if talk.take_defaults or not talk.is_at_terminal():  # a script's answers must stay with the questions that it knows
        talk.say("join_later")
        return
    is_wanted = talk.agrees("has_hub", "n")
    while is_wanted and (code := talk.ask("join", hidden=True)):
        from memory_app.cli.commands import hub

        try:
            hub.join_with(code, yes=False, dry_run=store.dry_run)
            return
        except (HubError, RefusedError) as error:
            common.warn(str(error))


def _offer_imports(talk: Dialogue, store: Store) -> None:
    for name, notes in survey.agents_notes(store.config).items():
        if talk.agrees("import", name=name, count=len(notes)):
            report = Report(name)
            added = importing.save_all(store, Author("import"), notes, report)
            talk.say("imported", name=name, count=len(added))
            for problem in report.problems:
                common.warn(problem)


def _offer_installs(talk: Dialogue, store: Store) -> list[Outcome]:
    names = installer.found_agents(store.config)
    if names:
        talk.say("installs")
    installed = []
    for name in names:
        if talk.agrees("install", name=name):
            outcome = installer.install(store, name)
            installed.append(outcome)
            outcomes.print_outcome(outcome, talk.text("already"), store.dry_run)
            for problem in outcome.problems:
                common.warn(f"{name}: {problem}")
    return installed


def _repeat_steps(talk: Dialogue, installed: list[Outcome]) -> None:
    """By now the first night has pushed them off the screen."""
    if steps := [step for outcome in installed for step in outcome.steps]:
        talk.say("steps")
        for step in steps:
            common.say(f"  {common.ours(step)}")


def _offer_schedule(talk: Dialogue, store: Store) -> None:
    # A scheduler belongs to the account, so a trial under another HOME must not touch it.
    if (
        store.dry_run
        or not is_own_home(Path.home())
        or not talk.agrees("schedule", time=store.config.schedule["harvest"])
    ):
        talk.say("not_scheduled")
        return
    try:
        scheduler, wait = schedulers.native(), sys.stdout.isatty()
        talk.say("scheduling", scheduler=scheduler)
        problems = scheduling.install(store, scheduler, wait=wait) or []
    except (SchedulerError, RefusedError) as error:
        problems = [str(error)]
    for problem in problems:
        common.warn(problem)


def _show_first_search(talk: Dialogue, store: Store) -> None:
    known = entries.each_of(store, entries.current_ids(store, "L2") or entries.current_ids(store, "L1"))
    if best := max(known, key=lambda entry: (entry.evidence_count, entry.trust, entry.date), default=None):
        words = shorten(" ".join(best.title.split()[:4]), 40).rstrip("…")
        talk.say("search", words=words)
        for line in render.hit_lines(search(store, words, limit=3)):
            common.say(line)
