"""How this machine stands with its hub, as of the last sync. This needs no driver and no network."""

from dataclasses import dataclass
from datetime import timedelta

from memory_tiered.clock import local_day, to_time
from memory_tiered.hub import ledger, link, outbox
from memory_tiered.storage.store import Store

_GRACE = timedelta(days=1)


@dataclass(frozen=True)
class Member:
    name: str
    is_this: bool
    seen: str | None  # when it last synced
    has_heard: bool  # of every `forget`
    lends_sessions: bool


@dataclass(frozen=True)
class HubStanding:
    machine: str
    synced: str | None
    trouble: str | None
    to_send: int
    to_take_in: int
    damaged: int
    machines: list[Member]


@dataclass(frozen=True)
class Lag:
    """A machine that has been out of step for a day."""

    machine: str
    since: str  # a day
    reason: str | None  # only this machine knows its own


def standing(store: Store) -> HubStanding:
    own = link.read(store.config)
    is_untold = bool(outbox.names(store, "forgotten", 1))
    members = []
    for name, lends in store.conn.execute("SELECT name, lends FROM machines WHERE NOT gone ORDER BY name").fetchall():
        seen, heard = own.seen.get(name, (None, 0))
        is_this = name == own.machine
        members.append(Member(name, is_this, seen, is_this or (heard >= own.forgot_at and not is_untold), bool(lends)))
    return HubStanding(
        own.machine, own.synced or None, own.trouble or None, outbox.size(store), *ledger.waiting(store), members
    )


def lags(store: Store) -> list[Lag]:
    """While this machine is out of step itself, it cannot tell how the others are."""
    if not store.config.hub_link.exists():
        return []
    now, limit = standing(store), to_time(store.clock() - _GRACE)
    if (now.synced or "") < limit and (now.synced or now.trouble):
        return [Lag(now.machine, local_day(now.synced or store.now()), now.trouble or "No sync has run.")]
    return [
        Lag(each.name, local_day(each.seen), None)
        for each in now.machines
        if not each.is_this and each.seen and each.seen < limit
    ]
