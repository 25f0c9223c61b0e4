import json
from datetime import UTC, datetime

import pytest

from cron.runner import run_stages
from memory_app.night.stages import STAGES
from memory_tiered.records import entries, evidence, sessions, versions
from memory_tiered.records.entries import Content


class World:
    """A store with an inbox of transcripts and a clock that the test sets."""

    def __init__(self, store):
        self.store = store
        self.home = store.config.home
        self.move_to("2026-03-10")

    def move_to(self, day):
        self.day = day
        self.store.clock = lambda: datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)

    def talk(self, session, *texts, project=None):
        """The person and the agent speak in turn."""
        self.store.config.inbox.mkdir(exist_ok=True)
        with open(self.store.config.inbox / f"{session}.jsonl", "a", encoding="utf-8") as file:
            for place, text in enumerate(texts):
                time = f"{self.day}T09:{place:02}:00Z"
                turn = {"session": session, "role": ("user", "assistant")[place % 2], "text": text, "time": time}
                print(json.dumps(turn | ({"project": project} if project else {})), file=file)

    def night(self, *only):
        reports = run_stages(self.store, [stage for stage in STAGES if not only or stage.name in only])
        assert [report.problems for report in reports if report.outcome == "failed"] == []

    def learn(self, text, *turn_ids, tier="L2", kind="rule", project=None):
        """An entry as a night makes it."""
        self.store.night = self.day
        content = Content(text=text, kind=kind, origin="said", date=self.day, project=project)
        entry = versions.create(self.store, tier, content, "extract")
        for turn_id in turn_ids:
            evidence.cite(self.store, entry.id, turn_id, sessions.turn(self.store, turn_id).text)
        self.store.night = None
        return entry.id

    def draft(self, *lesson_ids):
        text = "\n".join(self.get(each).text for each in lesson_ids)
        draft_id = self.learn(text, tier="L3", kind="draft")
        evidence.rest_on(self.store, draft_id, lesson_ids)
        return draft_id

    def get(self, entry_id):
        return entries.get(self.store, entry_id)

    def lessons(self):
        return [entry.text for entry in entries.current(self.store, "L2")]

    def lesson_with(self, word):
        (found,) = [entry for entry in entries.current(self.store, "L2") if word in entry.text]
        return found

    def turns(self, session_id):
        return [turn.text for turn in sessions.turns(self.store, session_id)]

    def holding(self, word):
        """The files that we wrote and that have the word in their name or their bytes."""
        assert not self.store.conn.in_transaction  # reading the file would drop SQLite's locks
        files = [file for file in self.home.rglob("*") if file.is_file() and file.parent.name != "inbox"]
        return [
            file.name
            for file in files
            if word in str(file.relative_to(self.home)).lower() + file.read_bytes().decode(errors="ignore").lower()
        ]


@pytest.fixture
def world(store):
    return World(store)
