"""How the model stands: who pays for it, what it has used and what waits for it."""

import os
from collections import Counter
from datetime import timedelta
from typing import Any

from cron import environment
from memory_tiered.clock import to_time
from memory_tiered.records import runs, sessions
from memory_tiered.storage.store import Store
from pipelines.models.accounts import account_of
from pipelines.models.backends import in_use, reader_of

_USED_DAYS = 7


def model_use(store: Store) -> dict[str, Any]:
    model = store.config.model
    accounts = [account_of(each, os.environ) for each in in_use(model, os.environ)]
    waiting = Counter(session.agent for session in sessions.awaiting_model(store))
    readers = {account.backend for account in accounts}
    return {
        "backend": model.backend,
        "name": accounts[0].name if accounts else "",
        "accounts": [
            {name: getattr(account, name) for name in ("backend", "name", "pays", "key_variable", "sent_to")}
            for account in accounts
        ],
        "used": _used(store),
        "waiting": {
            "sessions": waiting.total(),
            "without_reader": {agent: n for agent, n in waiting.items() if reader_of(model, agent) not in readers},
        },
        "max_calls_per_night": model.max_calls_per_night,
        "unattended": bool(accounts) and environment.saved(store.config) is not None,
    }


def _used(store: Store) -> dict[str, int]:
    since = to_time(store.clock() - timedelta(days=_USED_DAYS))
    counts = sum((Counter(run.counts) for run in runs.stage_runs(store) if run.finished >= since), Counter[str]())
    return {
        "days": _USED_DAYS,
        "calls": counts["model calls"],
        "tokens": counts["tokens"] + counts["tokens (estimated)"],
    }
