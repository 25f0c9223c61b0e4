import pytest

from memory_tiered.config import Config
from tests.support.vault import Vault


@pytest.fixture
def vault(world, tmp_path_factory, monkeypatch):
    # The tests share their compiled templates, which halves their time.
    monkeypatch.setattr(Config, "cache", tmp_path_factory.getbasetemp() / "vault-cache")
    world.move_to("2026-05-12", hour=9)
    return Vault(world)


@pytest.fixture
def filled(world, vault):
    """L1-1 and L1-2 taught L2-1 to L2-3, on which L3-1 rests. L2-4 was added by hand."""
    first = world.session("Please stop using npm here", summary="Asked: Set up CI\nDone: CI runs\nOpen: Cache it")
    second = world.session("The lock file drifted", times=["2026-05-10T10:00:00Z"], project="blog", agent="codex")
    lessons = [
        world.learn_from(first, "Install packages with pnpm."),
        world.learn_from(first, "Commit the lock file."),
        world.learn_from(second, "CI failed on a stale cache. Fix: key it by the lock file.", "fix"),
    ]
    world.principle("Keep builds reproducible.", lessons, applies="When adding a dependency")
    world.add("The staging port is 8080.")
    vault.sync()
    return vault
