import json
import os
import shutil
from dataclasses import replace

import pytest

from memory_tiered.config import load_config
from pipelines.harvest.sources import find_transcripts, transcript_at
from pipelines.harvest.sources.base import Problem
from tests.support.paths import AGENT_HOMES


class Found:
    """What a harvest would keep: the first session to bring a key owns it."""

    def __init__(self, items):
        self.problems, self.sessions, self.transcripts, self.owned = [], [], [], {}
        for item in items:
            if not isinstance(item, Problem):
                self.transcripts.append(item)
            for piece in [item] if isinstance(item, Problem) else item.read():
                if isinstance(piece, Problem):
                    self.problems.append(piece.message)
                    continue
                self.sessions.append(piece)
                for message in piece.messages:
                    self.owned.setdefault((piece.agent, message.key), (piece.id, message))

    def messages(self, role, session=None):
        return [each for owner, each in self.owned.values() if each.role == role and session in (None, owner)]

    def texts(self, role="user", session=None):
        return [message.text for message in self.messages(role, session)]

    @property
    def recalls(self):
        return [(recall.query, recall.entries) for session in self.sessions for recall in session.recalls]


@pytest.fixture
def find():
    return lambda **settings: Found(find_transcripts(replace(load_config(), **settings), os.environ))


@pytest.fixture
def read():
    return lambda agent, path: Found(transcript_at(agent, path))


@pytest.fixture
def unpack(home):
    return lambda name, to=home: shutil.copytree(AGENT_HOMES / name, to, dirs_exist_ok=True)


@pytest.fixture
def write(home):
    def write(name, *records):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
        path.write_bytes("".join(lines).encode())
        return path

    return write
