"""Signs that this machine and its hub are out of step."""

from collections.abc import Iterator

from memory_app.findings import Finding
from memory_tiered.storage.store import Store


def findings(store: Store) -> Iterator[Finding]:
    if not store.config.hub_link.exists():
        return
    from memory_tiered.hub import standing

    for lag in standing.lags(store):
        if lag.reason:
            problem = f"This machine has been out of step with the hub since {lag.since}. {lag.reason}"
            yield Finding("hub", problem, "Then run `memory-tiered hub sync`.")
        else:
            remedy = (
                f"Run `memory-tiered hub sync` there, or if it is gone, `memory-tiered hub leave {lag.machine}` here."
            )
            yield Finding("hub", f"{lag.machine} has not reached the hub since {lag.since}.", remedy)
    if damaged := standing.standing(store).damaged:
        problem = (
            f"{damaged} of the hub's records were changed by something other than your machines, and were refused."
        )
        yield Finding("hub", problem, "Run `memory-tiered hub sync --afresh` on the other machines.")
