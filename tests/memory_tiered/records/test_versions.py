"""Random edits against a simple model of history, then through export and import."""

import json
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_query.records import record
from memory_query.search import search
from memory_tiered.config import load_config
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.errors import NotFoundError, RefusedError, StaleVersionError
from memory_tiered.records import entries
from memory_tiered.storage import index
from memory_tiered.transfer import archive
from tests.support import stores
from tests.support.stores import open_store

DAYS = [(date(2025, 1, 1) + timedelta(days=number)).isoformat() for number in range(12)]
SUBJECTS = ["walrus", "pelican", "lantern", "quartz", "meadow"]
ACTIONS = ["add", "change", "change", "correct", "end", "merge", "revert", "revert", "pin", "forget", "stale", "wait"]
steps = st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 4), st.integers(0, 9)), min_size=8, max_size=25)


@dataclass
class Modelled:
    """What was true on each day is written out in full, with no intervals."""

    subject: str
    text: str
    since: int
    status: str = "current"
    pinned: bool = False
    into: str | None = None
    by_day: list = field(default_factory=lambda: [None] * len(DAYS))
    versions: list = field(default_factory=list)

    def holds(self, text, since, status="current"):
        before = (self.text, self.since, self.status)
        self.text, self.since, self.status = text, since, status
        self.by_day[since:] = [text if status == "current" else None] * (len(DAYS) - since)
        if before != (text, since, status) or not self.versions:
            self.versions.append((text, status))

    def pin(self, pinned):
        if pinned != self.pinned:
            self.pinned = pinned
            self.versions.append((self.text, self.status))


class Both:
    """Each step is made on the store and on the model."""

    def __init__(self, store):
        self.store, self.model, self.today, self.made, self.texts = store, {}, 3, 0, 0
        store.clock = lambda: datetime.fromisoformat(DAYS[self.today]).replace(hour=12, tzinfo=UTC)

    def step(self, action, which, number):
        ids = list(self.model)
        if action == "wait":
            self.today = min(self.today + 1 + number % 2, len(DAYS) - 1)
        elif action == "add" or not ids:
            self.add(number % (self.today + 1))
        else:
            getattr(self, action)(ids[which % len(ids)], number)

    def new_text(self, subject):
        self.texts += 1
        return f"The {subject} needs setting {self.texts}."

    def survivor(self, entry_id):
        while self.model[entry_id].into:
            entry_id = self.model[entry_id].into
        return entry_id

    def edit(self, entry_id, call, *values, **options):
        """The model's entry, or None if the edit had to be refused."""
        found = self.model[self.survivor(entry_id)]
        if found.status == "current":
            call(self.store, Author(), entry_id, *values, expect=len(found.versions), **options)
            return found
        with pytest.raises(RefusedError):
            call(self.store, Author(), entry_id, *values, **options)
        return None

    def add(self, since):
        subject = SUBJECTS[self.made % len(SUBJECTS)]
        text = self.new_text(subject)
        self.made += 1
        assert adding.add_text(self.store, Author(), text, since=DAYS[since]).entry.id == f"L2-{self.made}"
        self.model[f"L2-{self.made}"] = Modelled(subject, text, since)
        self.model[f"L2-{self.made}"].holds(text, since)

    def change(self, entry_id, number):
        text, since = self.new_text(self.model[self.survivor(entry_id)].subject), max(self.today - number % 4, 0)
        if found := self.edit(entry_id, edits.change, text, since=DAYS[since]):
            found.holds(text, since)

    def correct(self, entry_id, _):
        text = self.new_text(self.model[self.survivor(entry_id)].subject)
        if found := self.edit(entry_id, edits.correct, text):
            found.by_day = [None if each == found.text else each for each in found.by_day]
            found.holds(text, found.since)

    def end(self, entry_id, _):
        if found := self.edit(entry_id, edits.end):
            found.pinned = False
            found.holds(found.text, self.today, "ended")

    def pin(self, entry_id, number):
        if found := self.edit(entry_id, edits.set_pinned, number > 2):
            found.pin(number > 2)

    def merge(self, entry_id, number):
        other_id = list(self.model)[number % len(self.model)]
        other = self.model[self.survivor(other_id)]
        if other is self.model[self.survivor(entry_id)] or other.status != "current":
            with pytest.raises(RefusedError):
                edits.merge(self.store, Author(), entry_id, other_id)
        elif keep := self.edit(entry_id, edits.merge, other_id):
            keep.pin(keep.pinned or other.pinned)
            other.into, other.pinned = self.survivor(entry_id), False
            other.holds(other.text, self.today, "merged")

    def revert(self, entry_id, number):
        found = self.model[entry_id]
        version = number % len(found.versions) + 1
        text, status = found.versions[version - 1]
        if status != "current":
            with pytest.raises(RefusedError):
                edits.revert(self.store, Author(), entry_id, version)
            return
        edits.revert(self.store, Author(), entry_id, version)
        if version < len(found.versions):
            found.into = None
            found.holds(text, self.today)

    def stale(self, entry_id, _):
        found = self.model[self.survivor(entry_id)]
        with pytest.raises(StaleVersionError, match=found.text):
            edits.change(self.store, Author(), entry_id, "Too late.", expect=len(found.versions) + 1)

    def forget(self, entry_id, _):
        stores.forget(self.store, entry_id)
        self.model = {key: each for key, each in self.model.items() if self.survivor(key) != self.survivor(entry_id)}
        with pytest.raises(NotFoundError):
            entries.look_up(self.store, entry_id)

    def check(self, store):
        assert [(each.id, each.text, each.pinned) for each in entries.current(store)] == [
            (key, each.text, each.pinned) for key, each in self.model.items() if each.status == "current"
        ]
        for key, each in self.model.items():
            assert [(version.text, version.status) for version in entries.history(store, key)] == each.versions
            assert entries.look_up(store, key).id == self.survivor(key)
        for place, day in enumerate(DAYS):
            hits = search(store.conn, "setting", as_of=day, limit=50)
            past = sorted((hit.id, record(store.conn, hit.id, hit.row["version"])["text"]) for hit in hits)
            assert past == sorted((key, each.by_day[place]) for key, each in self.model.items() if each.by_day[place])
        assert index.faults(store.conn) == []


def test_random_edits_agree_with_the_model_also_after_export_and_import(store, tmp_path):
    store.close()

    def opened():
        home = Path(tempfile.mkdtemp(dir=tmp_path))
        shutil.copy(store.config.db, home)
        copy = open_store(load_config(home))
        copy.conn.execute("PRAGMA synchronous = OFF")
        return copy

    @settings(max_examples=30)
    @given(steps)
    def run(sequence):
        with opened() as first, opened() as second:
            both = Both(first)
            for step in sequence:
                both.step(*step)
            both.check(first)
            lines = list(archive.dump(first))
            archive.load(second, (("", json.loads(line)) for line in lines))
            both.check(second)
            assert list(archive.dump(second)) == lines
            assert adding.add_text(second, Author(), "A later entry.").entry.id == f"L2-{both.made + 1}"

    run()
