"""The one way to set a scene: a person's machine, with its settings, transcripts, store and clock."""

import json
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import count

from cron.runner import run_stages
from memory_app.night.stages import STAGES
from memory_tiered import clock
from memory_tiered.editing import adding, edits
from memory_tiered.editing.author import Author
from memory_tiered.records import entries, evidence, sessions, versions
from memory_tiered.records.entries import Content
from memory_tiered.report import Report
from memory_tiered.review import questions
from memory_tiered.transcript import Message, Recall, Session, Summary
from pipelines.review.stage import review
from tests.support.stores import every_entry, forget, open_store, save_session


class World:
    """Everything runs in this process. No file exists until something needs it."""

    def __init__(self, home):
        self.home = home
        self.folder = home / ".memory-tiered"
        self.settings = {}
        self.day = None  # the clock is the real one until `move_to`
        self._now = None
        self._store = None
        self._numbers = count(1)

    # The machine

    @property
    def store(self):
        """Made at first use, and opened again after `configure` or `close`."""
        if self._store is None:
            self._store = open_store(create=True, now=self.clock)
        return self._store

    def close(self):
        if self._store:
            self._store.close()
        self._store = None

    def configure(self, **settings):
        self.settings |= settings
        self.folder.mkdir(exist_ok=True)
        (self.folder / "config.yaml").write_text(json.dumps(self.settings))
        self.close()

    def clock(self):
        return self._now or clock.now()

    def move_to(self, day, hour=12):
        self.day = day
        self._now = datetime.fromisoformat(day).replace(hour=hour, tzinfo=UTC)

    def _time(self, days_ago):
        return clock.to_time(self.clock() - timedelta(days=days_ago))

    def repository(self, path, remote=None):
        folder = self.home / path
        folder.mkdir(parents=True)
        self.git(folder, "init")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def git(self, folder, *args):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *map(str, args)], cwd=folder, check=True, capture_output=True)

    # Transcripts, for a night to read

    def talk(self, session, *texts, day=None, project=None, agent="hermes"):
        """The person and the agent take turns. Talking again in one session makes it grow."""
        file = self.folder / "inbox" / f"{session}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        day = day or self.day or "2026-03-02"
        before = len(file.read_bytes().splitlines()) if file.exists() else 0
        with file.open("a", encoding="utf-8") as lines:
            for place, text in enumerate(texts):
                minutes, seconds = divmod(before + place, 60)
                turn = {"session": session, "role": "assistant" if place % 2 else "user", "text": text, "agent": agent}
                turn |= {"time": f"{day}T10:{minutes:02}:{seconds:02}Z", "project": project and str(project)}
                lines.write(json.dumps(turn) + "\n")
        return file

    def claude(self, session, *records, cwd=None, day="2026-03-02", headless=False):
        """A Claude Code transcript. A record is (role, content), or a whole record."""
        file = self.home / ".claude" / "projects" / "p" / f"{session}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = []
        for place, record in enumerate(records):
            if isinstance(record, tuple):
                record = {"type": record[0], "message": {"role": record[0], "content": record[1]}}
            shared = {"uuid": f"{session}-{place}", "sessionId": session, "timestamp": f"{day}T10:00:{place:02}Z"}
            shared |= {"cwd": str(cwd or self.home), "entrypoint": "sdk-cli" if headless else "cli"}
            lines.append(json.dumps(shared | record) + "\n")
        file.write_text("".join(lines))
        return file

    # What a night would have made, put straight into the store. Each gives an id.

    def say(self, text, days_ago=1, project=None, recalled=(), **about):
        """A session of one message, in which the agent was given the entries `recalled`."""
        name, time = f"s{next(self._numbers)}", self._time(days_ago)
        recalls = [Recall(name, time, None, [entry.id for entry in recalled])]
        session = Session("claude", name, [Message(name, "user", text, time)], recalls=recalls, **about)
        return save_session(self.store, session, project)

    def session(
        self,
        said,
        *,
        summary="Asked: a\nDone: b",
        times=("2026-05-09T10:00:00Z",),
        project="shop",
        agent="claude",
        **about,
    ):
        """A session with a set summary, in which the person says the same at each of `times`."""
        name = str(next(self._numbers))
        messages = [Message(f"{name}.{time}", "user", said, time) for time in times]
        return save_session(self.store, Session(agent, name, messages, **about), project, Summary(said[:40], summary))

    def learn(self, text, *turn_ids, tier="L2", **fields):
        self.store.night = self.store.today()
        content = Content(text=text, **{"kind": "rule", "origin": "said", "date": self.store.night} | fields)
        entry = versions.create(self.store, tier, content, "extract")
        for turn_id in turn_ids:
            evidence.cite(self.store, entry.id, turn_id, sessions.turn(self.store, turn_id).text)
        self.store.night = None
        return entry.id

    def learn_from(self, session_id, text, kind="rule"):
        """A lesson with the day and the project of a session, which cites its first turn."""
        source = self.get(session_id)
        return self.learn(text, f"{session_id}.1", kind=kind, project=source.project, date=source.date)

    def draft(self, *lesson_ids):
        draft_id = self.learn("\n".join(self.get(each).text for each in lesson_ids), tier="L3", kind="draft")
        evidence.rest_on(self.store, draft_id, lesson_ids)
        return draft_id

    def principle(self, text, lesson_ids, **fields):
        fields = {"kind": "principle", "origin": "inferred", "date": "2026-05-10", "category": "tools"} | fields
        principle = versions.create(self.store, "L3", Content(text=text, **fields), "model")
        evidence.rest_on(self.store, principle.id, lesson_ids)
        return principle.id

    # What the person does

    def add(self, text, actor="person", **options):
        return adding.add_text(self.store, Author(actor), text, **options).entry

    def add_earlier(self, text, days_ago=20, **options):
        return self.add(text, since=clock.local_day(self._time(days_ago)), **options)

    def change(self, entry_id, text, **options):
        return edits.change(self.store, Author(), entry_id, text, **options)

    def correct(self, entry_id, text):
        return edits.correct(self.store, Author(), entry_id, text)

    def end(self, entry_id):
        return edits.end(self.store, Author(), entry_id)

    def pin(self, entry_id):
        return edits.set_pinned(self.store, Author(), entry_id, True)

    def forget(self, entry_id):
        return forget(self.store, entry_id)

    # Nights

    def night(self, *names, dry_run=False):
        """The reports by stage. With no names, the stages that make entries run."""
        wanted = names or ("harvest", "promote", "age", "distill")
        with open_store(create=True, dry_run=dry_run, now=self.clock) as store:
            reports = run_stages(store, [stage for stage in STAGES if stage.name in wanted])
        assert [report.problems for report in reports if report.outcome == "failed"] == []
        return {report.stage: report for report in reports}

    def whole_night(self):
        return self.night(*(stage.name for stage in STAGES))

    def run(self, stage):
        """One stage's function alone, on the world's own connection. Its errors are raised."""
        report = Report(stage.__name__)
        stage(self.store, report)
        return report

    def review(self):
        """The questions that wait after the review has run."""
        self.run(review)
        return questions.waiting(self.store)

    def asked(self):
        return [(question.kind, *(entry.id for entry in question.entries)) for question in self.review()]

    # What came of it

    def get(self, entry_id):
        return entries.get(self.store, entry_id)

    def entries(self, tier=None):
        """The current ones, sealed or not."""
        return [each for each in every_entry(self.store) if each.status == "current" and tier in (None, each.tier)]

    def lessons(self):
        return self.entries("L2")

    def lesson_texts(self):
        return [entry.text for entry in entries.current(self.store, "L2")]

    def lesson_with(self, word):
        (found,) = [entry for entry in entries.current(self.store, "L2") if word in entry.text]
        return found

    def turns(self, session_id):
        return [turn.text for turn in sessions.turns(self.store, session_id)]

    def files(self):
        """The bytes of each file that the product wrote."""
        assert not (self._store and self._store.conn.in_transaction)  # reading the file would drop SQLite's locks
        found = (file for file in self.folder.rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in found if self.folder / "inbox" not in file.parents}

    def holding(self, word):
        """The names of those files that have the word in their path or their bytes."""
        return [
            file.name
            for file, data in self.files().items()
            if word in (str(file.relative_to(self.folder)) + data.decode(errors="ignore")).lower()
        ]
