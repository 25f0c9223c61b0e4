"""Syncing with the hub, with the vault and the rule files in tow: on request, and in a process of its own."""

from contextlib import suppress
from importlib.util import find_spec

from filelock import FileLock, Timeout

from memory_app import logs, refresh
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.errors import HubError, MemoryTieredError
from memory_tiered.forget import owed
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from obsidian_sync import read_edits
from obsidian_sync.night_status import out_of_step

_QUEUE_SECONDS = 900


def need_driver() -> None:
    """Call this before importing a module that speaks to the hub."""
    if not (find_spec("psycopg") and find_spec("cryptography")):
        raise HubError(
            "The hub needs the extra `hub`. In the folder that you installed from, run"
            " `make install EXTRAS='--extra hub'`, or install '.[hub]' as you installed memory-tiered."
        )


def sync(store: Store, report: Report, *, afresh: bool = False) -> None:
    from memory_tiered.hub import link

    with link.noting_trouble(store.config):
        need_driver()
    from memory_tiered.hub import syncing

    with suppress(MemoryTieredError):  # the refresh says what is wrong with the vault
        read_edits(store, report)
    before = _news(store, report)
    try:
        syncing.sync(store, report, afresh=afresh)
    finally:
        # Also when it broke off, since what was forgotten by then must leave the files.
        if _news(store, report) != before:
            files = Report("sync")
            refresh.sync(store, files)
            report.problems += files.problems


def _news(store: Store, report: Report) -> object:
    """It differs when the files have something new to show."""
    return store.last_change(), report.counts["received"], report.counts["sent"], owed.read(store), out_of_step(store)


def sync_unattended(store: Store, report: Report) -> bool:
    """Being offline is no failure. `status` tells of it when it has lasted a day. Returns whether it got through."""
    try:
        sync(store, report)
    except HubError as error:
        logs.log.info("hub: %s", error)
        report.counts["times that the hub was out of reach"] += 1
        return False
    return True


def main() -> None:
    """After a write, and when a session starts. Of many that are started at once, one runs and one waits its turn."""
    config = load_config()
    if not config.syncs_by_itself:
        return
    logs.start(config)
    waiting = FileLock(f"{config.hub_link}.waiting.lock", timeout=0, mode=0o600)
    try:
        with waiting, FileLock(f"{config.hub_link}.running.lock", timeout=_QUEUE_SECONDS, mode=0o600):
            waiting.release()
            with opening.for_writing(config) as store:
                sync_unattended(store, report := Report("hub"))
    except Timeout:
        return
    except Exception:
        logs.log.exception("a sync with the hub stopped")
        return
    for problem in report.problems:
        logs.log.warning("hub: %s", problem)
