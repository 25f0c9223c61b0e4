"""Obeying a seal that config.yaml lists and the store has not yet taken in."""

import os
import sqlite3

from memory_app.hook import background
from memory_app.hook.protocol import HookCall
from memory_tiered.query_entry import stamp_if_ahead

_FOLLOWED = "SELECT 1 FROM state WHERE name GLOB 'sealed*' AND value = ?"


def in_force(conn: sqlite3.Connection, call: HookCall) -> sqlite3.Connection:
    """`conn`, or in its place a throwaway copy of the store with the new seals.

    If the seals cannot be read, or the copy takes too long, the hook stays silent.
    """
    stamp = stamp_if_ahead(conn, call.home)
    setting = stamp and _setting(call, stamp)
    if not setting or conn.execute(_FOLLOWED, (setting,)).fetchone():
        return conn
    conn.close()
    background.start_sealing(call)
    from memory_tiered import opening
    from memory_tiered.config import load_config

    return opening.for_reading(load_config(call.home, call.db), dry_run=True).conn


def _setting(call: HookCall, stamp: str) -> str:
    """Parsing YAML takes longer than all else in the hook, so it is done once for each edit."""
    cached = os.path.join(call.cache, "seals")
    setting, _, seen = _read(cached).decode(errors="replace").partition(" ")
    if seen == stamp:
        return setting
    setting = _parsed_setting(call)
    try:
        os.makedirs(call.cache, 0o700, exist_ok=True)
        with open(cached, "w", encoding="ascii") as opened:
            opened.write(f"{setting} {stamp}")
    except OSError:
        pass  # it only saves time
    return setting


def _parsed_setting(call: HookCall) -> str:
    from memory_tiered.config import load_config
    from memory_tiered.errors import ConfigError
    from memory_tiered.records import sealing

    try:
        return sealing.setting(load_config(call.home))
    except ConfigError:
        background.start_night(call)  # which fails, and tells the person why
        raise


def _read(file: str) -> bytes:
    if not os.path.isfile(file):
        return b""
    with open(file, "rb") as opened:
        return opened.read()
