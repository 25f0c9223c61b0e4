"""Keeping every copy of the rule block, and the files that are wholly ours, equal to their source."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from memory_app.install import block, commands, disk
from memory_app.install.installed import Install, Installed
from memory_app.install.parts import OwnFile
from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import remove_leftovers
from memory_tiered.forget import lost
from memory_tiered.records import entries, exposure, projects
from memory_tiered.report import Report
from memory_tiered.storage.store import Store

_READER = "rules"
_WITHHELD = "(not copied here: read it with `show`)"


def pins_for(store: Store, path: Path, readers: Sequence[Install]) -> dict[str, str]:
    """The lines for one file, by entry. A project's file is often shared, so it gets no global entry."""
    agents = [install.open(store.config) for install in readers]
    scopes = {install.project for install in readers}
    # A link can join one project's file to another's, or to a global one.
    if len(scopes) > 1 and None not in scopes:
        return {}
    folder = None if None in scopes else scopes.pop()
    project = store.here(folder)
    if folder and (not project or (projects.is_sealed(store, project) and not path.is_relative_to(folder))):
        return {}
    if not all(agent.may_see_pins() for agent in agents):
        return {}
    lines = {entry.id: block.pin_line(entry.id, entry.text) for entry in entries.pinned(store, project)}
    unfit = {entry_id for entry_id, line in lines.items() if not all(agent.can_load(line) for agent in agents)}
    unfit |= exposure.holders(store).intersection(lines)
    return lines | {entry_id: block.pin_line(entry_id, _WITHHELD) for entry_id in unfit}


def rule_files(installs: Sequence[Install]) -> dict[Path, list[Install]]:
    """Each file once, with the installs that read it."""
    readers = defaultdict(list)
    for install in installs:
        if install.rule_file:
            readers[disk.real(Path(install.rule_file))].append(install)
    return readers


def ids_shown(config: Config) -> set[str]:
    paths = rule_files(Installed.read(config).of_store(config))
    return {entry_id for path in paths for entry_id in block.pins_in(disk.read(path) or "")}


def refreshed(store: Store, path: Path, text: str, readers: Sequence[Install], changed: Collection[str]) -> str:
    """A block that the person removed stays away, and one that they edited keeps their lines."""
    if not block.is_in(text) or block.is_foreign(text, store.config):
        return text
    pins = pins_for(store, path, readers)
    if block.has_drifted(text):
        return block.mend(text, pins, changed)
    fresh = block.render(store.config, pins)
    return text if block.is_same(text, fresh) else block.put(text, fresh)


def refresh(store: Store, report: Report) -> None:
    """The files are compared even when the queue is empty, as it is after a restore or an upgrade."""
    config = store.config
    installs = Installed.read(config).of_store(config)
    if not store.dry_run and (installs or commands.launcher(config, commands.NAME).exists()):
        commands.write_launchers(config)
    if not installs:
        return
    # The store's write lock puts the processes in a row, so the last to write has read the last edit.
    with store.write():
        changed, position = store.changes_for(_READER)
        updates = [partial(_refresh_block, store, report, *each, changed) for each in rule_files(installs).items()]
        parts = [part for install in installs for part in install.parts(config)]
        updates += [partial(_refresh_own, store, report, part) for part in parts if isinstance(part, OwnFile)]
        all_written = True
        for update in updates:
            try:
                update()
            except (RefusedError, OSError) as error:
                report.problem(str(error))
                all_written = False
        if all_written:
            store.drained(_READER, position)


def _refresh_block(store: Store, report: Report, path: Path, readers: list[Install], changed: list[str]) -> None:
    old = disk.read(path) or ""
    new = refreshed(store, path, old, readers, changed)
    if new != old and lost.store_was_lost(store):
        _offer_back(store, old, readers[0])
    if not store.dry_run:
        remove_leftovers(path)
    _write(store, report, path, old, new)
    if block.has_drifted(new) and (new != old or store.night):
        report.problem(f"Drift: our block in {path} was edited by hand. {readers[0].command} writes it afresh.")


def _offer_back(store: Store, text: str, reader: Install) -> None:
    """The line may be all that is left of an entry."""
    from memory_tiered.review import offering  # slow to import, and seldom needed

    for entry_id, line in block.pins_in(text).items():
        if line != _WITHHELD:
            offering.offer(store, entry_id, line, {"project": store.here(reader.project) or "", "pinned": "true"})


def _refresh_own(store: Store, report: Report, part: OwnFile) -> None:
    if old := disk.read(part.path):
        _write(store, report, part.path, old, part.add(old))


def _write(store: Store, report: Report, path: Path, old: str, new: str) -> None:
    if new == old:
        return
    if store.dry_run:
        report.previews.append(disk.diff(path, old, new))
    else:
        disk.write(path, new)
    report.counts["agent files updated"] += 1
