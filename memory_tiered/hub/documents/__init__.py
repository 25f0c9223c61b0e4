"""Any kind of document, as this store now has it."""

from memory_tiered.hub.documents import entry_documents, project_documents, rows
from memory_tiered.hub.tables import KINDS, Name, Row
from memory_tiered.storage.store import Store


def read(store: Store, kind: str, name: Name) -> Row | None:
    if kind == "entries":
        return entry_documents.read(store, *name)
    if kind == "projects":
        return project_documents.read(store, *name)
    return rows.read(store, KINDS[kind], name)
