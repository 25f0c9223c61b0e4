"""The vault's own words, in the person's language."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from memory_tiered.records import sessions
from memory_tiered.records.language import language
from memory_tiered.storage.store import Store

WORDS = Path(__file__).with_name("words")
_REMEMBERED = "vault.language"


@cache
def words_in(code: str) -> dict[str, Any]:
    return tomllib.loads((WORDS / f"{code}.toml").read_text(encoding="utf-8"))


def vault_language(store: Store) -> str:
    """Folders are named in it, so a person who writes two languages must not see it flip from night to night."""
    return store.config.language or store.state(_REMEMBERED) or language(store)


def remember_language(store: Store, code: str) -> None:
    """Sessions show a person's language; a first lesson or two does not."""
    if not store.config.language and sessions.count(store):
        store.set_state(_REMEMBERED, code)
