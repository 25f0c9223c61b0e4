"""What the night's table and `status` say of the sessions that wait for a model."""

from memory_tiered.records import sessions
from memory_tiered.storage.store import Store


def catch_up_advice(store: Store) -> str | None:
    """How many sessions no model has read, and the step that mends it. None when there are none."""
    if not (count := sessions.count_awaiting_model(store)):
        return None
    if store.config.model.backend == "none":
        step = 'Say "catch up my memory" to an agent, or run `memory-tiered model use BACKEND`.'
    else:
        step = "The next night goes on with them, or `memory-tiered run` does so now."
    return f"Sessions that no model has read: {count:,}. {step}"
