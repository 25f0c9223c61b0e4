"""For `doctor`: whether each installed agent is still connected."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memory_app.findings import Finding
from memory_app.install import block, commands, disk, rules
from memory_app.install.installed import Install, Installed
from memory_app.install.installer import planned
from memory_app.install.outcome import by_file
from memory_app.install.parts import Hooks, OwnFile
from memory_tiered.errors import RefusedError
from memory_tiered.report import Report
from memory_tiered.storage.store import Store


def checks(store: Store) -> list[Finding]:
    """An agent's own settings are never put right unasked: the person may have changed them on purpose."""
    try:
        installed = Installed.read(store.config)
    except RefusedError as error:
        return [Finding("agents", str(error), "Run `memory-tiered install` after that.")]
    installs = installed.of_store(store.config)
    findings = [
        Finding(
            install.agent, f"{install.agent} is connected to {install.db}, which is gone.", f"Run {install.command}."
        )
        for install in installed.installs
        if not Path(install.db).exists()
    ]
    if installs and not commands.launchers_are_current(store.config):
        problem = f"The launchers in {store.config.launcher.parent} are missing or start another copy of this program."
        findings.append(Finding("agents", problem, "Run `memory-tiered sync`.", partial(_refresh, store)))
    for install in installs:
        for check in (_rule_findings, _part_findings):
            try:
                findings += check(store, install, installs)
            except RefusedError as error:
                findings.append(Finding(install.agent, str(error), f"Then run {install.command}."))
    return findings


def _refresh(store: Store) -> None:
    report = Report("refresh")
    rules.refresh(store, report)
    if report.problems:
        raise RefusedError(report.problems[0])


def _rule_findings(store: Store, install: Install, installs: list[Install]) -> Iterator[Finding]:
    if not install.rule_file:
        return
    found, again = partial(Finding, install.agent), f"Run {install.command}."
    project = Path(install.project) if install.project else None
    if project and not project.is_dir():
        remedy = f"Run `memory-tiered uninstall {install.agent} --project {project}`."
        yield found(f"The project {project} is gone.", remedy)
        return
    path = disk.real(Path(install.rule_file))
    text, loaded = disk.read(path) or "", install.open(store.config).rule_file(project)
    if not block.is_in(text):
        yield found(f"The rule is missing from {path}.", again)
    elif block.is_foreign(text, store.config):
        yield found(f"The rule in {path} comes from another memory.", again)
    elif block.has_drifted(text):
        remedy = f"Move your lines out of the block, or add and pin them. Then run {install.command}."
        yield found(f"Drift: our block in {path} was edited by hand.", remedy)
    elif rules.refreshed(store, path, text, rules.rule_files(installs)[path], ()) != text:
        yield found(f"The rule in {path} is out of date.", "Run `memory-tiered sync`.", partial(_refresh, store))
    elif loaded and not block.is_in(disk.read(loaded) or ""):
        yield found(f"{install.agent} now loads {loaded} instead of {path}, so it does not see the rule.", again)


def _part_findings(store: Store, install: Install, _: list[Install]) -> Iterator[Finding]:
    if install.project:
        return
    agent = install.open(store.config)
    for path, parts in by_file(agent.parts()).items():
        if change := planned(path, parts):
            problem = f"{path} is not as it should be ({', '.join(change.labels)})."
            if missing := [event for part in parts if isinstance(part, Hooks) for event in part.missing()]:
                problem += f" It does not call us at {', '.join(missing)}."
            is_ours = change.old and all(isinstance(part, OwnFile) for part in parts)
            yield Finding(
                install.agent, problem, f"Run {install.command}.", partial(_refresh, store) if is_ours else None
            )
    yield from agent.findings()
