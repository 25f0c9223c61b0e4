"""Fixtures that run real agents against a mock model, with no network but loopback."""

import os
import subprocess
from pathlib import Path

import pytest

from memory_tiered.config import AGENT_BACKENDS
from tests.e2e.agents import AGENTS
from tests.e2e.installs import MissingToolError, install, tool
from tests.e2e.mock_model import MockModel
from tests.e2e.namespace import leave_the_network
from tests.support.commands import Command


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """There is no way back into the network, so the tests that leave it run last."""
    items.sort(key=lambda item: "offline" in item.fixturenames)


@pytest.fixture(scope="session")
def offline(request):
    """Installs what the selected tests need, then leaves the network. Gives each program by its name."""
    fixtures = {name for item in request.session.items for name in item.fixturenames}
    wanted = {"start_agent": AGENTS, "llama_url": ["llama-server", "tiny-model"]}
    found = {}
    for name in (name for fixture in fixtures & set(wanted) for name in wanted[fixture]):
        try:
            found[name] = install(name)
        except (MissingToolError, AssertionError) as error:
            found[name] = error
    try:
        leave_the_network()
    except OSError as error:
        pytest.skip(f"cannot make a loopback-only network: {error}")

    def program(name):
        if isinstance(found[name], MissingToolError):
            pytest.skip(f"cannot install {name}: {found[name]}")
        if isinstance(found[name], AssertionError):
            raise found[name]
        return found[name]

    return program


@pytest.fixture
def model(offline):
    with MockModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def project(home):
    folder = home / "work" / "shop"
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


@pytest.fixture
def start_agent(offline, model, project, tmp_path, monkeypatch):
    """Call this with an agent's name. Its program is then on PATH, and its variables are set."""
    # Codex makes no sandbox helpers for a HOME inside the temporary folder.
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    links = tmp_path / "bin"
    links.mkdir()
    monkeypatch.setenv("PATH", str(links), prepend=os.pathsep)

    def start(name):
        program = links / AGENTS[name].name
        program.unlink(missing_ok=True)  # the other version of OpenCode
        program.symlink_to(offline(name))
        if name != "hermes" and not (links / "node").exists():
            (links / "node").symlink_to(Path(tool("node")).resolve())
        return AGENTS[name](program, model.url, project, monkeypatch)

    return start


@pytest.fixture(params=[name for name, agent in AGENTS.items() if agent.name in AGENT_BACKENDS])
def agent(request, start_agent):
    """Each agent that can be a backend, and OpenCode in both versions."""
    return start_agent(request.param)


@pytest.fixture
def cli():
    """Here every command is a real process."""
    return Command("memory-tiered")
