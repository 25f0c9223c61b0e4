import json
import subprocess
from datetime import datetime

from cron.runner import run_stages
from memory_app.night.stages import STAGES
from memory_tiered.config import load_config
from memory_tiered.records import entries
from memory_tiered.storage.store import Store


class World:
    """One person's machine: transcripts go in, nights run in this process, and entries come out."""

    def __init__(self, home):
        self.home = home
        self.folder = home / ".memory-tiered"
        (self.folder / "inbox").mkdir(parents=True)
        self.settings = {}
        self.today = None

    def configure(self, **settings):
        self.settings |= settings
        (self.folder / "config.yaml").write_text(json.dumps(self.settings))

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

    def talk(self, session, *texts, day="2026-03-02", project=None, agent="hermes"):
        """The person and the agent take turns. Talking again in one session makes it grow."""
        file = self.folder / "inbox" / f"{session}.jsonl"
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

    def open(self, **options):
        store = Store.open(load_config(), create=True, **options)
        if self.today:
            store.clock = lambda: datetime.fromisoformat(f"{self.today}T03:00:00Z")
        return store

    def night(self, *names, **options):
        """The reports by stage, for the stages that make entries."""
        wanted = names or ("harvest", "promote", "age", "distill")
        with self.open(**options) as store:
            reports = run_stages(store, [stage for stage in STAGES if stage.name in wanted])
        assert [report.problems for report in reports if report.outcome == "failed"] == []
        return {report.stage: report for report in reports}

    def entries(self, tier=None):
        with self.open() as store:
            return entries.select(store, "status = 'current' AND (?1 IS NULL OR tier = ?1)", [tier])

    def lessons(self):
        return self.entries("L2")

    def files(self):
        return {
            file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file() and "inbox" not in file.parts
        }
