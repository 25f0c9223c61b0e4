"""Health checks. Each finding names its remedy, and carries a fix where one is safe."""

import os
import shlex
import stat
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memory_app.findings import Finding
from memory_app.health import hub, seals
from memory_app.health.status import night_findings
from memory_app.install.checks import checks as agent_checks
from memory_app.night import scheduling
from memory_tiered.config import Config
from memory_tiered.errors import MemoryTieredError
from memory_tiered.forget import owed
from memory_tiered.identity import renamed
from memory_tiered.report import Report
from memory_tiered.storage import backups, database, upkeep
from memory_tiered.storage.store import Store
from memory_tiered.transfer import restoring
from pipelines.harvest.stage import harvest, survey

_SYNCED_FOLDERS = (
    *("dropbox", "onedrive", "google drive", "mobile documents", "cloudstorage", "icloud", "nextcloud"),
    *("yandex.disk", "yandexdisk", "nutstore", "坚果云", "baidusyncdisk"),
)
_SYNC_MARKERS = (".stfolder", ".dropbox.cache", ".obsidian")
_DELETED_AFTER_DAYS = {"claude": 30, "gemini": 30}
_WARNING_DAYS = 7


def examine(store: Store) -> list[Finding]:
    if damaged := _guarded(store, "store", _integrity):
        return [about_store(store.config, damaged[0].problem)]
    checks = {
        "index": _index,
        "permissions": _permissions,
        "store": _synced_folder,
        "backups": _backups,
        "vault": _vault,
        "seals": seals.findings,
        "forget": _unreached,
        "projects": _renamed,
        "schedule": scheduling.checks,
        "agents": agent_checks,
        "night": night_findings,
        "hub": hub.findings,
        "transcripts": _expiring,
    }
    return [finding for subject, check in checks.items() for finding in _guarded(store, subject, check)]


def about_store(config: Config, problem: str) -> Finding:
    """A store that cannot be used, with the newest sound backup as the remedy."""
    for file in reversed(backups.existing(config)):
        with suppress(MemoryTieredError):
            restoring.inspect(file)
            return Finding("store", problem, f"If it is lost or damaged: `memory-tiered restore {file} --yes`.")
    return Finding("store", problem, "There is no backup to restore. If it is damaged, try sqlite3's `.recover`.")


def _guarded(store: Store, subject: str, check: Callable[[Store], Iterable[Finding]]) -> list[Finding]:
    """A check that cannot run is itself a finding, and does not hide the others."""
    try:
        with database.explained(store.config.db):
            return list(check(store))
    except (MemoryTieredError, OSError) as error:
        return [Finding(subject, str(error), "Put that right, and run `memory-tiered doctor` again.")]


def _integrity(store: Store) -> Iterator[Finding]:
    if faults := upkeep.damage(store):
        yield Finding("store", f"{store.config.db} is damaged: {faults[0]}", "")


def _index(store: Store) -> Iterator[Finding]:
    if faults := upkeep.index_faults(store):
        rebuild = partial(upkeep.rebuild_index, store)
        yield Finding("index", f"The search index is out of step: {faults[0]}", "`doctor --fix` rebuilds it.", rebuild)


def _permissions(store: Store) -> Iterator[Finding]:
    config = store.config
    for path in filter(Path.exists, (config.home, config.db, config.hub_link)) if sys.platform != "win32" else ():
        mode = stat.S_IMODE(path.stat().st_mode)
        private = 0o700 if path.is_dir() else 0o600
        if mode & 0o077 or not os.access(path, os.W_OK):
            problem = f"{path} has mode {mode:o}, and should be yours alone."
            yield Finding("permissions", problem, f"`doctor --fix` sets {private:o}.", partial(path.chmod, private))


def _synced_folder(store: Store) -> Iterator[Finding]:
    for folder in store.config.db.resolve().parents:
        if folder.name.lower().startswith(_SYNCED_FOLDERS) or any((folder / name).exists() for name in _SYNC_MARKERS):
            problem = f"The store is inside {folder}, which may be synced. Syncing a live SQLite file can damage it."
            yield Finding("store", problem, "Move it out, and set MEMORY_TIERED_HOME. The vault may stay there.")
            return


def _backups(store: Store) -> Iterator[Finding]:
    for file in backups.existing(store.config)[-1:]:
        try:
            restoring.inspect(file)
        except MemoryTieredError:
            make = partial(restoring.save_copy, store, restoring.label_now("manual"))
            yield Finding("backups", f"The newest backup, {file}, is damaged.", "`doctor --fix` makes another.", make)


def _vault(store: Store) -> Iterator[Finding]:
    vault = store.config.vault
    if not vault.parent.is_dir():
        yield Finding("vault", f"{vault.parent} is missing.", "Mount it, or change `vault:` in config.yaml.")
    elif vault.exists() and not os.access(vault, os.W_OK):
        yield Finding("vault", f"{vault} cannot be written.", "Change its permissions.")


def _unreached(store: Store) -> Iterator[Finding]:
    if places := sorted(owed.read(store).places - {owed.UNTOLD}):
        problem = f"What was forgotten may still be in: {', '.join(places)}."
        yield Finding("forget", problem, "`memory-tiered sync` tries again, and says what is in the way.")


def _renamed(store: Store) -> Iterator[Finding]:
    for project, folder in renamed.suspected(store):
        problem = f"The folder of {project} is gone, so its lessons are not given. It may now be {folder}."
        yield Finding("projects", problem, f"If so: `memory-tiered projects link {shlex.join([folder, project])}`.")


def _expiring(store: Store) -> Iterator[Finding]:
    at_risk = Counter(
        transcript.agent
        for transcript, reading in survey(store)
        if (reading is None or reading.problems)
        and _age_in_days(Path(transcript.name)) > _DELETED_AFTER_DAYS.get(transcript.agent, 1e9) - _WARNING_DAYS
    )
    for agent, count in at_risk.items():
        problem = f"{count} of {agent}'s transcripts are not fully harvested, and it may delete them within a week."
        yield Finding(agent, problem, "`doctor --fix` harvests them.", partial(harvest, store, Report("harvest")))


def _age_in_days(file: Path) -> float:
    try:
        return (time.time() - file.stat().st_mtime) / 86_400
    except OSError:
        return 0
