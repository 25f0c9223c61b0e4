"""The process that the hook leaves behind: it harvests and promotes one session, with no model.

It is not a night. It records no stage and does not take the night's lock, so it neither delays one nor passes for one.
"""

import os
import sys
import time
from pathlib import Path

from filelock import FileLock

from cron import environment
from memory_app import logs
from memory_app.hook.keeping import keep_given
from memory_app.refresh import refresh
from memory_tiered import opening
from memory_tiered.config import Config, load_config
from memory_tiered.records import sessions
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from pipelines.agents import PLACE_VARIABLES
from pipelines.harvest.sources import find_transcripts, transcript_at
from pipelines.harvest.sources.base import Problem, Transcript
from pipelines.harvest.stage import harvest_transcripts
from pipelines.promote.stage import promote_without_model

_SETTLE_SECONDS = 0.5  # an agent writes its last records after it has called the hook
_QUEUE_SECONDS = 300


def main() -> None:
    agent, session, transcript = sys.argv[1:]
    config = load_config()
    logs.start(config)
    time.sleep(_SETTLE_SECONDS)
    try:
        environment.leave_project(config, keep=PLACE_VARIABLES)  # an endpoint may be asked to embed
        # Codex reports the end of its last turn and of the session together.
        with (
            FileLock(f"{config.db}.session.lock", timeout=_QUEUE_SECONDS, mode=0o600),
            opening.for_writing(config) as store,
        ):
            report = learn(store, agent, session, transcript)
    except Exception:
        logs.log.exception("a %s session that ended was left for the night", agent)
        return
    logs.log.info("a %s session ended: %s", agent, report.summary())
    for problem in report.problems:
        logs.log.warning("%s", problem)


def learn(store: Store, agent: str, session: str, transcript: str) -> Report:
    report = Report("session")
    before = {each.entry: each.revision for each in sessions.every(store)}
    harvest_transcripts(store, report, _transcripts(store.config, agent, session, transcript))
    keep_given(store)
    for stored in sessions.awaiting_extraction(store):
        # Hermes files a compacted session under the id with which it began.
        if stored.agent == agent and (stored.session == session or stored.revision != before.get(stored.entry)):
            promote_without_model(store, report, stored)
    return refresh(store, report)


def _transcripts(config: Config, agent: str, session: str, transcript: str) -> list[Transcript | Problem]:
    if os.path.isfile(transcript):
        return list(transcript_at(agent, Path(transcript), config))
    part = session[:8] if agent == "gemini" else session  # all that Gemini puts into a file's name
    found = find_transcripts(config, os.environ)
    return [
        each for each in found if isinstance(each, Transcript) and each.agent == agent and part and part in each.name
    ]
