"""The language in which the vault is written."""

from memory_tiered.records import sessions
from memory_tiered.records.language import language
from memory_tiered.storage.store import Store

_REMEMBERED = "vault.language"


def vault_language(store: Store) -> str:
    """Folders are named in it, so a person who writes two languages must not see it flip from night to night."""
    return store.config.language or store.state(_REMEMBERED) or language(store)


def remember_language(store: Store, code: str) -> None:
    """Sessions show a person's language; a first lesson or two does not."""
    if not store.config.language and sessions.count(store):
        store.set_state(_REMEMBERED, code)
