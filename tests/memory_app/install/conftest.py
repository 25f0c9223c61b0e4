import os
import stat

import pytest

from memory_app.install import installer, uninstaller
from memory_tiered.config import AGENTS
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author


@pytest.fixture
def snapshot(home):
    """Everything under HOME but the memory: each link's target, and each file's bytes and mode."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        return (path.is_file() and path.read_bytes(), stat.S_IMODE(path.stat().st_mode))

    return lambda: {path: describe(path) for path in home.rglob("*") if ".memory-tiered" not in path.parts}


@pytest.fixture
def install(store):
    def install(name, project=None):
        outcome = installer.install(store, name, project and installer.project_root(store, str(project)))
        assert not outcome.problems
        return outcome

    return install


@pytest.fixture
def uninstall(store):
    def uninstall(*names, project=None):
        outcomes = uninstaller.uninstall(store.config, list(names or AGENTS), project, dry_run=False)
        assert not any(outcome.problems for outcome in outcomes)
        return outcomes[0]

    return uninstall


@pytest.fixture
def pin(store):
    def pin(text, project=None):
        entry = adding.add_text(store, Author(), text, project=project and str(project)).entry
        return edits.set_pinned(store, Author(), entry.id, True).id

    return pin
