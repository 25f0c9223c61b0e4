"""The folders that `vault:` has named, so that `forget` still reaches those that it names no more.

This describes the machine and not the knowledge, so it is a file: it outlives a restore, and the loss of the store.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.errors import RefusedError
from memory_tiered.files import read_text, write_if_changed

Folders = dict[str, bool]  # the latest comes last; True if it may still show something that was forgotten


def remember(config: Config, store_key: str, *, has_notes: bool) -> None:
    """Call it before the first note is written there."""
    known, now = _of_store(config, store_key), str(config.vault)
    last = next(reversed(known), now)
    if has_notes and now not in known and not os.path.exists(last):
        known.pop(last, None)  # the person moved it here
    known.pop(now, None)
    _save(config, store_key, known | {now: False})


def owe_all(config: Config, store_key: str) -> None:
    known = _of_store(config, store_key)
    # Earlier versions kept no record, and most people started with the default.
    default = {str(config.home / "vault"): True} if (config.home / "vault").is_dir() else {}
    _save(config, store_key, {path: not _is_current(config, path) for path in default | known})


def owed(config: Config, store_key: str) -> list[Path]:
    known = _of_store(config, store_key)
    return [Path(path) for path, is_owed in known.items() if is_owed and not _is_current(config, path)]


def settle(config: Config, store_key: str, folder: Path) -> None:
    _save(config, store_key, _of_store(config, store_key) | {str(folder): False})


def every(config: Config) -> set[Path]:
    """Of any store in this home."""
    return {config.home / "vault", *(Path(path) for folders in _read(config).values() for path in folders)}


def _is_current(config: Config, path: str) -> bool:
    with suppress(OSError):
        return config.vault.samefile(path)
    return Path(path) == config.vault


def _file(config: Config) -> Path:
    return config.home / "vaults.json"


def _of_store(config: Config, store_key: str) -> Folders:
    return _read(config).get(store_key, {})


def _read(config: Config) -> dict[str, Folders]:
    if not _file(config).exists():
        return {}
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        stores = json.loads(read_text(_file(config)))
        return {key: {path: bool(flag) for path, flag in folders.items()} for key, folders in stores.items()}
    raise RefusedError(f"{_file(config)} is damaged. Delete it, and our notes in any earlier vault.")


def _save(config: Config, store_key: str, folders: Folders) -> None:
    write_if_changed(_file(config), json.dumps(_read(config) | {store_key: folders}, indent=2).encode())
