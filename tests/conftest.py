import os
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.commands import Command, InProcess
from tests.support.fleet import Fleet
from tests.support.paths import BIN
from tests.support.postgres import Postgres, programs
from tests.support.searching import Searcher
from tests.support.turns import turns_of
from tests.support.world import World

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Windows has no usual folders for programs, and the tests need git.
SYSTEM_PATH = str(Path(shutil.which("git")).parent) if sys.platform == "win32" else os.defpath
IS_POSTGRES_REQUIRED = bool(os.environ.get("REQUIRE_POSTGRES"))
NO_POSTGRES = "PostgreSQL's server programs (initdb and postgres) are not installed."
KEPT_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST")


def pytest_addoption(parser):
    parser.addoption(
        "--pin", action="store_true", help="Write what is new into the public surface, or the list of commands."
    )


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOME and a bare environment, so that no test can reach a real agent's files or keys."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PATH", os.pathsep.join([str(BIN), SYSTEM_PATH]))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def timezone(home, monkeypatch):
    """Tests run in UTC. Call this with a zone's name to move."""

    def move(zone):
        monkeypatch.setenv("TZ", zone)
        if hasattr(time, "tzset"):
            time.tzset()
        elif zone != "UTC":
            pytest.skip("this system cannot change a process's time zone")

    move("UTC")
    return move


@pytest.fixture(scope="session")
def postgres():
    """A server of this process's own. With REQUIRE_POSTGRES set, having none is a failure."""
    if not programs():
        (pytest.fail if IS_POSTGRES_REQUIRED else pytest.skip)(NO_POSTGRES)
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def fleet(postgres, home, monkeypatch):
    with closing(Fleet(postgres, home, monkeypatch)) as made:
        yield made


def pytest_terminal_summary(terminalreporter):
    if skipped := [each for each in terminalreporter.stats.get("skipped", ()) if NO_POSTGRES in str(each.longrepr)]:
        terminalreporter.write_line(f"{len(skipped)} tests of the hub were skipped: {NO_POSTGRES}", yellow=True)


@pytest.fixture
def world(home):
    with closing(World(home)) as made:
        yield made


@pytest.fixture
def store(world):
    return world.store


@pytest.fixture
def on_10_march(world):
    world.move_to("2026-03-10")


@pytest.fixture
def write(home):
    """Write a file under HOME, byte for byte."""

    def write(name, content):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def repository(home):
    def make(name):
        (home / name / ".git").mkdir(parents=True)
        return home / name

    return make


@pytest.fixture
def cli(request):
    """It runs in this process, unless the test is marked `processes`."""
    return Command("memory-tiered") if request.node.get_closest_marker("processes") else InProcess()


@pytest.fixture
def query():
    return Command("memory_query")


@pytest.fixture
def memory(store):
    return Searcher(store)


@pytest.fixture
def talk():
    return turns_of


@pytest.fixture
def eventually():
    """Waits for a detached process to make something true."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    return wait
