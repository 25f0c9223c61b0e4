"""Connecting agents to the memory.

`refresh_rules` runs after each edit. The rest is imported where it is needed: `installer` finds and installs
agents, `uninstaller` takes us out again, and `checks` is for `doctor`.
"""

from memory_tiered.report import Report
from memory_tiered.storage.store import Store


def refresh_rules(store: Store, report: Report) -> None:
    """Bring the rule files up to date with what is pinned."""
    # With nothing installed there is no launcher and no record, and an edit should not pay for the imports.
    if any(store.config.home.glob("bin/memory_hook*")) or (store.config.home / "installed.json").exists():
        from memory_app.install import rules

        rules.refresh(store, report)
