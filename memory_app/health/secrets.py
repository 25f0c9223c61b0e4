"""What the person is told of the secrets that an earlier version stored."""

from collections.abc import Iterator

from memory_app.findings import Finding
from memory_tiered.records import exposure
from memory_tiered.storage.store import Store


def findings(store: Store) -> Iterator[Finding]:
    if kinds := exposure.kinds(store):
        listed = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.items())
        problem = f"An earlier version stored {sum(kinds.values()):,} secret(s) ({listed}). No model gets that text."
        yield Finding("secrets", problem, "Change them. `memory-tiered forget --secrets` lists them, and erases them.")
