"""The harvest: new transcripts become L1 entries with their cleaned turns. It calls no model."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from memory_tiered import places
from memory_tiered.clock import is_ahead, to_time
from memory_tiered.config import Config
from memory_tiered.editing import rewinding
from memory_tiered.forget import secrets
from memory_tiered.identity import joining, renamed, unmatched
from memory_tiered.places import Place
from memory_tiered.records import archiving, moved, projects, runs, sealing, sessions
from memory_tiered.records.repeats import without_secrets
from memory_tiered.records.runs import Reading
from memory_tiered.report import Report
from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.cleaning import clean
from memory_tiered.transcript import Message, Recall, Session
from pipelines.harvest.sources import READER_VERSION, find_transcripts
from pipelines.harvest.sources.base import Problem, Transcript

_EMPTY = "harvest.empty"
_LONG_BREAK = timedelta(days=90)
_PROBLEMS_KEPT = 5  # for one transcript
# A commit and an update of the index cost as much as a small session, so sessions share them. This much text is
# stored in a fraction of a second, which is as long as another writer should wait.
_BATCH = 2**18  # characters
_MESSAGE_COST, _SESSION_COST = 100, 4000  # the work that each makes beside its text, in characters


def harvest(store: Store, report: Report) -> None:
    for line in sealing.take_news(store):
        report.problem(line)
    found = harvest_transcripts(store, report, find_transcripts(store.config, os.environ))
    for line in moved.take_losses(store):
        report.problem(line)
    for problem in unmatched.problems(store):
        report.problem(f"{problem} {unmatched.REMEDY}")
    if found is not None:
        store.set_state(_EMPTY, str(0 if found else empty_harvests(store) + 1))


def empty_harvests(store: Store) -> int:
    """How many harvests in a row have read new transcripts and found no words in them."""
    return int(store.state(_EMPTY) or 0)


def harvest_transcripts(store: Store, report: Report, found: Iterable[Transcript | Problem]) -> bool | None:
    """Returns whether the new transcripts held anything new, or None if there were none."""
    known = runs.readings(store)
    harvester = _Harvester(store, report)
    for item in report.track(list(found)):
        if isinstance(item, Problem):
            problems = [item.message]
        else:
            problems = (_reading_of(item, known, store.config) or harvester.read(item)).problems
        report.counts["partial coverage, transcripts not fully read"] += bool(problems)
        for problem in problems:
            report.problem(problem)
    harvester.store_batch()
    renamed.follow(store)
    if joined := joining.join_all(store):
        report.counts["projects joined"] += joined
    return harvester.has_found


def survey(store: Store) -> list[tuple[Transcript, Reading | None]]:
    """Each transcript, and how its reading went if it has been read as it now stands."""
    known = runs.readings(store)
    found = (item for item in find_transcripts(store.config, os.environ) if isinstance(item, Transcript))
    return [(transcript, _reading_of(transcript, known, store.config)) for transcript in found]


def _key(transcript: Transcript) -> str:
    return hashed(transcript.agent, transcript.name)


def _stamp(transcript: Transcript, config: Config) -> str:
    # A change to what is wanted, or to the readers, makes every transcript worth reading again.
    wanted = (config.include, config.exclude, config.sealed, config.hermes_shared_chats)
    return hashed(transcript.stamp, repr((READER_VERSION, *wanted)))


def _reading_of(transcript: Transcript, known: dict[str, Reading], config: Config) -> Reading | None:
    reading = known.get(_key(transcript))
    return reading if reading and reading.stamp == _stamp(transcript, config) else None


def _redate(store: Store, session: Session) -> None:
    """Nothing was said later than it is read.

    A clock that is a little fast gives the present moment. A time that is days ahead tells nothing, and gives the
    start of the day, so that what the person said today is newer.
    """
    now, far = store.now(), to_time(store.clock() + timedelta(days=1))
    latest = to_time(datetime.fromisoformat(store.today()))
    # If an earlier night ran later than now, it may be this clock that is wrong, and a date once changed stays so.
    last = runs.last_start(store)
    trusted = to_time(datetime.fromisoformat(last) + _LONG_BREAK) if is_ahead(last, store.today()) else now
    events: list[Message | Recall] = [*session.messages, *session.recalls]
    for event in events:
        if event.time > trusted:
            event.time = latest if event.time > far else now
        latest = max(latest, event.time)


class _Harvester:
    """Reads with no lock held, and stores what it has read a batch at a time. Call `store_batch` at the end."""

    def __init__(self, store: Store, report: Report) -> None:
        self.store = store
        self.report = report
        self.located: dict[tuple[object, ...], tuple[str | None, Place | None]] = {}
        self.has_found: bool | None = None
        self.changed: set[str] = set()
        self.told: dict[tuple[str, str], set[str]] = {}
        self.old = sessions.entry_ids(store)
        self.batch: list[Session] = []
        self.readings: list[Reading] = []  # none is committed before its sessions, so a killed night loses nothing
        self.size = 0

    def read(self, transcript: Transcript) -> Reading:
        problems: list[str] = []
        faults = 0
        may_pass = False
        for piece in transcript.read():
            if isinstance(piece, Problem):
                faults += 1
                may_pass |= piece.retry
                problems += [clean(piece.message)][: _PROBLEMS_KEPT - len(problems)]
            else:
                self.add(piece)
        if faults > len(problems):
            problems.append(clean(f"{transcript.name}: {faults - len(problems):,} more faults like these."))
        # A lock or a missing permission can pass while the file stays the same, so it must be read again.
        stamp = "" if may_pass else _stamp(transcript, self.store.config)
        reading = Reading(_key(transcript), stamp, problems)
        self.readings.append(reading)
        return reading

    def add(self, session: Session) -> None:
        if session.secrets or (session.agent, session.id) in self.told:
            # A secret may have to be erased from the backups, which is too slow for a transaction.
            self.store_batch()
            self.save(session)
            return
        size = _SESSION_COST + sum(len(message.text) + _MESSAGE_COST for message in session.messages)
        if self.size + size > _BATCH:
            self.store_batch()
        self.locate(session)  # a slow disk must not hold up the transaction
        self.batch.append(session)
        self.size += size
        if self.size > _BATCH:
            self.store_batch()

    def store_batch(self) -> None:
        if self.batch or self.readings:
            with self.store.write():
                for session in self.batch:
                    self.save(session)
                for reading in self.readings:
                    runs.record_reading(self.store, reading)
        if self.readings:
            self.report.counts["transcripts read"] += len(self.readings)
            self.has_found = bool(self.has_found or self.changed)
        self.batch, self.readings, self.size = [], [], 0

    def save(self, session: Session) -> None:
        entered = self.private_folder(session)
        if entered and projects.is_path(entered):
            session = replace(session, folder=entered, remote=None, in_repository=bool(session.project) or None)
        elif entered:
            session = replace(session, folder=None, project=entered)
        session.folder, place = self.locate(session)
        if not projects.is_wanted(self.store, session.folder, place, session.project):
            unmatched.note_excluded(self.store, session.folder, place, session.project)
            self.report.counts["excluded"] += 1
            self.has_found = True
            return
        find_project = partial(self.project_of, session, place)
        _redate(self.store, session)
        session = self.without_shared_secrets(session)
        entry_id, turns = archiving.save(self.store, session, find_project)
        if entry_id and session.secrets and secrets.take_back(self.store, entry_id, session.secrets):
            self.report.counts["sessions cleared of a secret that they named later"] += 1
        if entry_id and session.rewound:
            rewinding.take_back(self.store, entry_id, session)
        if entry_id and entered:
            sealing.follow_session(self.store, entry_id, entered)
        elif entry_id and place:
            self.note_clues(entry_id, session, place)
        if entry_id and turns:
            if entry_id not in self.changed:
                self.changed.add(entry_id)
                self.report.counts["sessions updated" if entry_id in self.old else "new sessions"] += 1
            self.report.counts["turns"] += turns

    def note_clues(self, entry_id: str, session: Session, place: Place) -> None:
        """A sealed part of a repository is a project of its own, which the repository's remote must not join."""
        if sessions.get(self.store, entry_id).project != projects.known_at(self.store, place):
            return
        if session.seen_remote and not place.on_disk:
            joining.note(self.store, entry_id, "remote", [session.seen_remote])
        joining.note(self.store, entry_id, "checkout", map(places.normal, session.checkouts))

    def without_shared_secrets(self, session: Session) -> Session:
        """A subagent has a transcript of its own, and may repeat what its parent was told."""
        if session.secrets:
            self.told.setdefault((session.agent, session.id), set()).update(session.secrets)
        known = self.told.get((session.agent, session.id), set())
        return without_secrets(replace(session, secrets=tuple(known))) if len(known) > len(session.secrets) else session

    def private_folder(self, session: Session) -> str | None:
        """An excluded or sealed folder or project that the session went into. All of it then counts as done there."""
        named = [clean(each) for each in (session.folder, *session.visited) if each]
        folders = [places.normal(each) if projects.is_path(each) else each for each in named]
        # A folder that is named as a project is one, repository or not.
        found = sealing.first_private(self.store, folders, bool(session.project) or None) if session.visited else None
        return None if found and session.folder and found == folders[0] else found

    def locate(self, session: Session) -> tuple[str | None, Place | None]:
        named_folder = session.project if session.project and projects.is_path(session.project) else None
        facts = (session.folder or named_folder, session.remote, bool(named_folder) or session.in_repository)
        if facts not in self.located:
            folder = places.normal(clean(facts[0])) if facts[0] else None
            self.located[facts] = folder, places.locate(folder, *facts[1:]) if folder else None
        return self.located[facts]

    def project_of(self, session: Session, place: Place | None) -> str | None:
        if session.folder:
            return sealing.project_for(self.store, session.folder, place)
        return sealing.project_named(self.store, session.project) if session.project else None
