"""Finding agents, and connecting one to the memory."""

import os
from contextlib import nullcontext
from pathlib import Path

from memory_app.install import block, commands, copies, disk, rules
from memory_app.install.agents import AGENTS
from memory_app.install.agents.base import Agent
from memory_app.install.installed import Install, Installed
from memory_app.install.outcome import FileChange, Outcome, by_file, install_lock, labels, without
from memory_app.install.parts import Absent, Part, RuleBlock
from memory_tiered import places
from memory_tiered.config import Config
from memory_tiered.errors import NotFoundError, RefusedError
from memory_tiered.records import projects, sealing
from memory_tiered.storage.store import Store
from pipelines.agents import LAYOUTS
from pipelines.models.programs import find_program


def found_agents(config: Config) -> list[str]:
    """The agents that have a folder or a program here."""
    return [
        name
        for name, agent in AGENTS.items()
        if agent(config).has_been_used()
        or any(find_program(program, os.environ) for program in (name, *LAYOUTS[name].other_programs))
    ]


def install(store: Store, name: str, project: Path | None = None) -> Outcome:
    """Set one agent up, or with `project` write only that project's rule. A dry-run store gives a preview.

    If one of its files cannot be edited, none is, and the outcome has the problem.
    """
    agent = AGENTS[name](store.config)
    with nullcontext() if store.dry_run else install_lock(store.config), store.write():
        try:
            return _install(store, agent, project)
        except RefusedError as error:
            return Outcome(name, problems=[str(error)])


def project_root(store: Store, given: str) -> Path:
    """The top folder of the project that a folder lies in, or of a project given by name."""
    named = None if os.path.isdir(os.path.expanduser(given)) else projects.by_name(store, given)
    folders = projects.roots(store, named) if named else [places.normal(os.path.abspath(os.path.expanduser(given)))]
    folder = next(filter(os.path.isdir, folders), None)
    if not folder:
        raise NotFoundError(f"There is no folder or project {given!r} here. Give the project's folder.")
    if Path.home().resolve().is_relative_to(folder):
        raise RefusedError(f"{folder} holds all your projects. Leave out --project to write the global rule.")
    roots = projects.roots(store, sealing.project_named(store, folder))
    return Path(next((above for above in places.upwards(folder) if above in roots), folder))


def snippet(store: Store) -> dict[str, object]:
    """What to give an MCP client that has no installer."""
    if not store.dry_run:
        commands.write_launchers(store.config)
    return {"mcpServers": {commands.NAME: commands.mcp_server(store.config)}}


def _install(store: Store, agent: Agent, project: Path | None) -> Outcome:
    config, installed = store.config, Installed.read(store.config)
    record = Install.of(agent, project)
    earlier = [each for each in installed.installs if each.is_same_place(record)]
    installed.installs = [record if each in earlier else each for each in installed.installs]
    if not earlier:
        installed.installs.append(record)

    parts = [*_rule_parts(store, agent, record, earlier, installed), *([] if project else agent.parts())]
    files = by_file(parts)
    changes = [change for path, its_parts in files.items() if (change := planned(path, its_parts))]
    for change in changes:
        disk.check_writable(change.path)
    connected = None if project else agent.server().launcher()
    outcome = Outcome(agent.name, changes, notes=_notes(store, agent, record, changes, connected))
    if not store.dry_run:
        for change in changes:
            _remember(config, installed, change, files[change.path], was_installed=bool(connected))
        # The record goes first, so that an install which is cut short can still be undone.
        installed.save(config)
        commands.write_launchers(config)
        for change in changes:
            change.apply(config, 0o644 if project else 0o600)
    outcome.steps = [] if project else agent.steps()
    return outcome


def _rule_parts(
    store: Store, agent: Agent, record: Install, earlier: list[Install], installed: Installed
) -> list[Part]:
    readers = rules.rule_files(installed.installs)
    # The agent may have come to load another file since the last install.
    parts: list[Part] = [Absent(RuleBlock(path)) for path in rules.rule_files(earlier) if path not in readers]
    if record.rule_file:
        path = disk.real(Path(record.rule_file))
        if any(other.project != record.project for other in readers[path]):
            raise RefusedError(
                f"{record.rule_file} leads to {path}, which holds another rule block. Give it its own file."
            )
        text = block.render(store.config, rules.pins_for(store, path, readers[path]))
        parts.append(RuleBlock(path, text, agent.opening(Path(record.project) if record.project else None)))
    return parts


def planned(path: Path, parts: list[Part]) -> FileChange | None:
    old = disk.read(path)
    text, added = old or "", []
    for part in parts:
        if (new := part.add(text)) != text:
            text = new
            added.append(part)
    return FileChange(path, old, text or None, labels(added)) if added else None


def _remember(
    config: Config, installed: Installed, change: FileChange, parts: list[Part], *, was_installed: bool
) -> None:
    """Note how the file was before our first change, for `uninstall` to return to."""
    installed.made_folders += [str(folder) for folder in change.path.parents if not folder.exists()]
    installed.made_folders = sorted(set(installed.made_folders))
    if str(change.path) in installed.remainders:
        return
    original = change.old
    if original and (was_installed or block.is_in(original)):
        original = without(parts, original, "") or None
    copies.set_original(config, change.path, original)
    installed.note_original(change.path, original, without(parts, change.new or "", original or ""))


def _notes(store: Store, agent: Agent, record: Install, changes: list[FileChange], connected: Path | None) -> list[str]:
    notes = [
        f"Our block in {change.path} was edited by hand. It is written afresh; your lines are in the backup."
        for change in changes
        if change.old and block.has_drifted(change.old)
    ]
    if connected and connected != commands.launcher(store.config, commands.NAME):
        notes.append(f"It used the memory in {connected.parent.parent}, and this one takes its place.")
    if record.project:
        return [*notes, "The block lists this project's pinned entries. Whoever gets the file can read them."]
    return [*notes, *agent.notes()]
