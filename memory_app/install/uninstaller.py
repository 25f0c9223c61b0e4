"""Taking out exactly what an install put in."""

import shutil
from contextlib import nullcontext, suppress
from pathlib import Path

from memory_app.install import commands, copies, disk
from memory_app.install.agents import AGENTS
from memory_app.install.installed import Install, Installed
from memory_app.install.outcome import FileChange, Outcome, by_file, install_lock, labels, without
from memory_app.install.parts import Absent, Part, RuleBlock
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import remove_leftovers


def uninstall(config: Config, names: list[str], project: Path | None, *, dry_run: bool) -> list[Outcome]:
    """Disconnect agents everywhere, or with `project` remove only that project's rule. It needs no store."""
    with nullcontext() if dry_run or not config.home.exists() else install_lock(config):
        installed = Installed.read(config)
        outcomes = [Outcome(name) for name in names]
        for outcome in outcomes:
            recorded = [install for install in installed.installs if install.agent == outcome.agent]
            if project:
                folder = disk.real(project)
                recorded = [each for each in recorded if each.project and folder.is_relative_to(each.project)]
            elif all(install.project for install in recorded):
                recorded += _unrecorded(config, outcome.agent)
            for install in recorded:
                _uninstall(config, installed, install, outcome, names, dry_run)
        if not dry_run:
            _remove_empty_folders(installed)
            installed.save(config)
        return outcomes


def _unrecorded(config: Config, name: str) -> list[Install]:
    """An agent that names this home's launcher is ours to disconnect, even if the record of installs has been lost."""
    agent = AGENTS[name](config)
    with suppress(RefusedError):
        if agent.server().launcher() == commands.launcher(config, commands.NAME):
            return [Install.of(agent)]
    return []


def _uninstall(
    config: Config, installed: Installed, install: Install, outcome: Outcome, leaving: list[str], dry_run: bool
) -> None:
    """A file that cannot be edited does not hold back the others. The install stays recorded until all are done."""
    others = [each for each in installed.installs if each != install]
    if _was_taken_over(config, install):
        outcome.notes.append("It has since been connected to another memory, so its files were left alone.")
        installed.installs = others
        return
    with suppress(RefusedError):
        outcome.steps += [] if install.project else install.open(config).parting_steps()
    shared = {path: each.agent for each in others for path in by_file(_parts(config, each))}
    problems = []
    for path, parts in by_file(_parts(config, install)).items():
        if path in shared:
            if shared[path] not in leaving:
                outcome.notes.append(f"{path} stays as it is, because {shared[path]} uses it too.")
            continue
        try:
            outcome.changes += _clear(config, installed, path, parts, dry_run)
        except RefusedError as error:
            problems.append(str(error))
    outcome.problems += problems
    if not problems:
        installed.installs = others


def _was_taken_over(config: Config, install: Install) -> bool:
    with suppress(RefusedError):
        launcher = None if install.project else install.open(config).server().launcher()
        return bool(launcher and launcher.exists() and launcher != commands.launcher(config, commands.NAME))
    return False


def _parts(config: Config, install: Install) -> list[Part]:
    rule: list[Part] = [RuleBlock(Path(install.rule_file))] if install.rule_file else []
    return rule + [part.part if isinstance(part, Absent) else part for part in install.parts(config)]


def _clear(config: Config, installed: Installed, path: Path, parts: list[Part], dry_run: bool) -> list[FileChange]:
    old, original = disk.read(path), copies.original(config, path)
    changes = []
    if old and (rest := without(parts, old, original or "")) != old:
        # If nobody else has changed the file, it goes back byte for byte.
        untouched = installed.leads_back(path, original, rest)
        new = original if untouched or (original is None and not rest.strip("{} \n")) else rest
        changes.append(
            FileChange(path, old, new, labels(part for part in parts if part.remove(old, original or "") != old))
        )
        disk.check_writable(path)
    if not dry_run:
        for change in changes:
            change.apply(config)
        remove_leftovers(path)
        copies.set_original(config, path, None)
        installed.remainders.pop(str(path), None)
    return changes


def _remove_empty_folders(installed: Installed) -> None:
    for folder in map(Path, sorted(installed.made_folders, reverse=True)):
        with suppress(OSError):
            if [child.name for child in folder.iterdir()] == ["__pycache__"]:  # Hermes compiles our provider
                shutil.rmtree(folder / "__pycache__")
            folder.rmdir()
    installed.made_folders = [folder for folder in installed.made_folders if Path(folder).exists()]
