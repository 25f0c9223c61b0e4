"""`memory-tiered model`."""

import os
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from typing import Any

import click

from memory_app import config_writing
from memory_app.cli import common
from memory_app.first_run import model_choice, model_facts
from memory_app.first_run.dialogue import Dialogue
from memory_app.health.model_use import model_use
from memory_app.night import probe
from memory_tiered.config import AGENT_BACKENDS, BACKENDS, SOURCE_AGENTS, Config, ModelConfig
from memory_tiered.errors import RefusedError


@click.group("model", invoke_without_command=True)
@common.json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Show the model that reads your sessions, choose one, try it or turn it off."""
    if ctx.invoked_subcommand:
        return
    config = common.config()
    standing = model_use(common.read_store(create=True, dry_run=not config.db.exists()))
    if as_json:
        common.print_json(standing)
        return
    talk, waiting = _dialogue(), standing["waiting"]
    model_facts.tell_accounts(talk, config.model)
    talk.say("model_used", sessions=waiting["sessions"], **{name: f"{n:,}" for name, n in standing["used"].items()})
    if config.model.backend == "none":
        talk.say("model_off")
        return
    if waiting["without_reader"]:
        talk.say("not_read", agents=", ".join(waiting["without_reader"]), main=config.model.main_backend)
    if not standing["unattended"]:
        talk.say("not_unattended", backend=config.model.backend)


@command.command()
@click.argument("backend", type=click.Choice(BACKENDS, case_sensitive=False))
@click.option("--name", help="The model; with auto, the main agent's. Default: a mid-priced one, where that is known.")
@click.option("--base-url", metavar="URL", help="With openai: the server, such as http://localhost:11434/v1.")
@click.option("--key-env", metavar="NAME", help="The variable that holds the key.")
@click.option("--paste-key", is_flag=True, help="With openai: ask for the key, or read it from standard input.")
@click.option("--main", type=click.Choice(AGENT_BACKENDS), help="With auto: the agent for merging and principles.")
@click.option(
    "--also-read",
    type=click.Choice(SOURCE_AGENTS),
    multiple=True,
    help="With auto: an agent whose sessions the main one may read.",
)
@common.dry_run_option
def use(backend: str, paste_key: bool, dry_run: bool, **options: Any) -> None:
    """Choose the backend. Nothing is sent until the next night."""
    if backend != "openai" and (options["base_url"] or paste_key):
        raise click.UsageError("--base-url and --paste-key go with openai.")
    if backend != "auto" and (options["main"] or options["also_read"]):
        raise click.UsageError("--main and --also-read go with auto.")
    if options["key_env"] and (paste_key or not os.environ.get(options["key_env"])):
        raise click.UsageError(
            "--key-env takes the name of a variable that is set. For the key itself, use --paste-key."
        )
    config = common.config()
    talk = _dialogue()
    model = _with_options(model_choice.switched(config.model, backend), **options)
    key = model_choice.checked_key(_pasted(talk)) if paste_key else ""
    choice = model_choice.complete(talk, config, replace(model, api_key_env="") if key else model, key)
    if backend != "none":
        model_facts.tell_gain_and_cost(talk, replace(config, model=choice.model))
    model_facts.tell_accounts(talk, choice.model)
    _apply(talk, config, choice, dry_run)


@command.command()
@common.dry_run_option
@common.json_option
def off(dry_run: bool, as_json: bool) -> None:
    """Call no model from now on, and drop the keys that were kept for it."""
    config = common.config()
    choice = model_choice.ModelChoice(model_choice.switched(config.model, "none"))
    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        _apply(_dialogue(), config, choice, dry_run)
    if as_json:
        common.print_json({"backend": "none", "was": config.model.backend})


@command.command()
@common.json_option
def test(as_json: bool) -> None:
    """Ask each backend in use for one word. Nothing of your sessions is sent."""
    config = common.config()
    if config.model.backend == "none":
        raise RefusedError("No model is chosen. Run `memory-tiered model use BACKEND`.")
    talk, found = _dialogue(), probe.try_models(config)
    for backend, problem in found.items():
        if problem:
            common.warn(f"memory-tiered: {problem}")
        elif not as_json:
            talk.say("test_waits" if problem is None else "test_passed", backend=backend)
    if as_json:
        common.print_json(
            [{"backend": name, "answered": fault == "", "problem": fault or None} for name, fault in found.items()]
        )
    if any(found.values()):
        raise click.exceptions.Exit(1)


def _dialogue() -> Dialogue:
    return Dialogue(common.speak(), take_defaults=not sys.stdin.isatty())


def _pasted(talk: Dialogue) -> str:
    return talk.ask("paste_key", hidden=True) if sys.stdin.isatty() else sys.stdin.read().strip("\ufeff \t\r\n")


def _with_options(
    model: ModelConfig,
    name: str | None,
    base_url: str | None,
    key_env: str | None,
    main: str | None,
    also_read: tuple[str, ...],
) -> ModelConfig:
    if base_url and base_url != model.base_url:  # the old key is not for this server
        model = replace(model, base_url=base_url, api_key_env="", name="")
    if main and main != model.main_agent:  # leave to read was given to the old one
        model = replace(model, main_agent=main, main_also_reads=(), name="")
    return replace(
        model,
        name=model.name if name is None else name,
        api_key_env=key_env or model.api_key_env,
        main_also_reads=also_read or model.main_also_reads,
    )


def _apply(talk: Dialogue, config: Config, choice: model_choice.ModelChoice, dry_run: bool) -> None:
    config = config_writing.update(config, choice.settings, dry_run=dry_run)
    if dry_run:
        common.tell("Dry run: nothing was changed.")
        return
    model_choice.put_in_force(talk, config, choice)
    talk.say("model_off" if choice.model.backend == "none" else "model_on")
