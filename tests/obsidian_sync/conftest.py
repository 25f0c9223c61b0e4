import os
from datetime import UTC, datetime

import pytest

import obsidian_sync
from memory_tiered.config import Config, load_config
from memory_tiered.editing import adding
from memory_tiered.records import entries, evidence, sealing, sessions, versions
from memory_tiered.records.entries import Content
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.transcript import Message, Session, Summary

NOW = datetime(2026, 5, 12, 9, tzinfo=UTC)


class Vault:
    """A store with a fixed clock, and its folder as the person sees it."""

    def __init__(self, home):
        self.home = home
        self.store = None
        self.sessions = 0
        self.configure("")

    def configure(self, settings):
        if self.store:
            self.store.close()
        (self.home / ".memory-tiered").mkdir(exist_ok=True)
        (self.home / ".memory-tiered" / "config.yaml").write_text(settings, encoding="utf-8")
        self.store = Store.open(load_config(), create=True, now=lambda: NOW)
        self.root = self.store.config.vault

    def inside_obsidian(self):
        (self.home / "Main" / ".obsidian").mkdir(parents=True)
        self.configure("vault: ~/Main/Memory")
        return self.home / "Main"

    def sync(self):
        report = Report("sync")
        obsidian_sync.sync(self.store, report)
        return report

    def add(self, text, **options):
        return adding.add_text(self.store, text, **options).entry.id

    def entry(self, entry_id):
        return entries.get(self.store, entry_id)

    def session(self, said, *, summary="Asked: a\nDone: b", times=("2026-05-09T10:00:00Z",), project="shop", **more):
        self.sessions += 1
        messages = [Message(f"{self.sessions}.{time}", "user", said, time) for time in times]
        session = Session(more.pop("agent", "claude"), str(self.sessions), messages, **more)
        summarised = Summary(said[:40], summary)
        return sessions.save(
            self.store, session, lambda: sealing.project_named(self.store, project), lambda *_: summarised
        )[0]

    def lesson(self, text, session_id, kind="rule"):
        source = self.entry(session_id)
        content = Content(text=text, kind=kind, origin="said", project=source.project, date=source.date)
        lesson = versions.create(self.store, "L2", content, "extract")
        evidence.cite(self.store, lesson.id, f"{session_id}.1", sessions.turn(self.store, f"{session_id}.1").text)
        return lesson.id

    def principle(self, text, lessons, kind="principle", **more):
        content = Content(text=text, kind=kind, origin="inferred", date="2026-05-10", **{"category": "tools"} | more)
        principle = versions.create(self.store, "L3", content, "model")
        evidence.rest_on(self.store, principle.id, lessons)
        return principle.id

    def path(self, part):
        """The one note whose name has this entry's id, or starts with these words."""
        (path,) = [p for p in self.root.rglob("*.md") if f"({part})" in p.name or p.name.startswith(part)]
        return path

    def read(self, part):
        return self.path(part).read_text(encoding="utf-8")

    def edit(self, part, old, new):
        """Replace the last `old`, which for an entry without evidence is its text and not its alias."""
        before, found, after = self.read(part).rpartition(old)
        assert found
        self.path(part).write_text(before + new + after, encoding="utf-8")

    def append(self, part, text):
        self.path(part).write_text(self.read(part) + text, encoding="utf-8")

    def contents(self):
        return {str(p.relative_to(self.root)): p.read_bytes() for p in self.root.rglob("*") if p.is_file()}

    def stamps(self):
        return {path: (os.stat(path).st_ino, os.stat(path).st_mtime_ns) for path in self.root.rglob("*.*")}

    def mentions(self, word):
        return [name for name, data in self.contents().items() if word in name or word.encode() in data]


@pytest.fixture
def vault(home, tmp_path_factory, monkeypatch):
    # The tests share their compiled templates, which halves their time.
    monkeypatch.setattr(Config, "cache", tmp_path_factory.getbasetemp() / "vault-cache")
    made = Vault(home)
    yield made
    made.store.close()


@pytest.fixture
def filled(vault):
    """L1-1 and L1-2 taught L2-1 to L2-3, on which L3-1 rests. L2-4 was added by hand."""
    first = vault.session("Please stop using npm here", summary="Asked: Set up CI\nDone: CI runs\nOpen: Cache it")
    second = vault.session("The lock file drifted", times=["2026-05-10T10:00:00Z"], project="blog", agent="codex")
    lessons = [
        vault.lesson("Install packages with pnpm.", first),
        vault.lesson("Commit the lock file.", first),
        vault.lesson("CI failed on a stale cache. Fix: key it by the lock file.", second, "fix"),
    ]
    vault.principle("Keep builds reproducible.", lessons, applies="When adding a dependency")
    vault.add("The staging port is 8080.")
    vault.sync()
    return vault
