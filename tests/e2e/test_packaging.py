"""Installing the committed code as a user would, far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.e2e.debian import unpacked
from tests.e2e.installs import CACHE, OUTER_ENVIRONMENT, once, virtual_environment
from tests.support import nights
from tests.support.paths import ROOT

# All that an installer needs from the real environment: the way to the registry.
NETWORK = {
    name: value
    for name, value in OUTER_ENVIRONMENT.items()
    if name.upper().startswith(("PIP_", "SSL_CERT_", "UV_INDEX", "UV_DEFAULT_INDEX")) or name.upper().endswith("_PROXY")
} | {"UV_CACHE_DIR": str(CACHE / "uv"), "PIP_CACHE_DIR": str(CACHE / "pip")}


def run(*command, env=(), **options):
    env = os.environ | NETWORK | dict(env)
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(version):
    pyenv = Path(OUTER_ENVIRONMENT.get("PYENV_ROOT") or Path(OUTER_ENVIRONMENT["HOME"], ".pyenv"))
    found = next(pyenv.glob(f"versions/{version}.*/bin/python3"), None)
    found = found or shutil.which(f"python{version}", path=OUTER_ENVIRONMENT["PATH"])
    return found or pytest.skip(f"Python {version} is neither in pyenv nor on PATH")


@pytest.fixture(scope="session")
def installers():
    folder = CACHE / "installers"
    once(folder, *virtual_environment(folder, "uv", "pipx"))
    return folder / "bin"


@pytest.fixture
def wheel(installers, home):
    run("git", "clone", "-q", ROOT, home / "clone")
    run(installers / "uv", "build", "--python", sys.executable, "--out-dir", home / "dist", home / "clone")
    shutil.rmtree(home / "clone")
    return next(home.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    packages = [file.parent.name for file in ROOT.glob("*/__init__.py") if file.parent.name != "benchmarks"]
    assert shipped == set(run("git", "ls-tree", "-r", "--name-only", "HEAD", *packages, cwd=ROOT).split())


@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [
        ("uv", "wheel", "3.11"),
        ("uv", "git", "3.13"),
        ("pipx", "wheel", "3.12"),
        ("pipx", "git", "3.11"),
        ("pip", "wheel", "3.13"),
        ("pip", "git", "3.12"),
    ],
)
def test_an_install_runs_the_demo_and_a_night(installer, source, version, installers, home, request, monkeypatch):
    package = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    programs = home / ".local" / "bin"
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("TMPDIR", str(home))
    if installer == "pip":
        run(python(version), "-m", "venv", programs.parent)
        run("pip", "install", package)
    else:
        command = ["tool", "install"] if installer == "uv" else ["install"]
        run(installers / installer, *command, "--python", python(version), package)
    assert "[L2-" in run("memory-tiered", "demo")
    nights.write_history(home)
    run("memory-tiered", "run")
    hits = run("memory_query", "search", "飞书")
    assert "[L2-" in hits
    assert run(python("3.9"), home / ".memory-tiered" / "bin" / "memory_query.py", "search", "飞书") == hits
    assert run("memory_hook", "claude", input="{}") == ""


@pytest.fixture
def bare_system(home, monkeypatch):
    """A fresh clone, on a system that has git, make and Python 3.9, as a new Mac has. Gives its folder of programs."""
    programs = home / "bin"
    programs.mkdir()
    for name in ("git", "make", "sh", "uname"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / "python3").symlink_to(python("3.9"))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("TMPDIR", str(home))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    run("git", "clone", "-q", ROOT, home / "a clone")
    monkeypatch.chdir(home / "a clone")
    return programs


def test_make_run_on_a_fresh_clone(bare_system, home):
    refused = subprocess.run(["make", "run"], env=os.environ | NETWORK, capture_output=True, text=True)
    assert (refused.returncode, "needs Python 3.11+" in refused.stderr) == (2, True), refused.stderr
    (bare_system / "python3.12").symlink_to(python("3.12"))
    assert "here is the demo" in run("make", "run")
    assert not (home / ".memory-tiered").exists()
    nights.write_history(home)
    assert "here is the demo" not in run("make", "run")
    assert nights.outcome()
    assert run("git", "status", "--porcelain") == ""


def test_completion_in_bash():
    script = (
        'eval "$(_MEMORY_TIERED_COMPLETE=bash_source memory-tiered)"; COMP_WORDS=(memory-tiered schedule ins);'
        ' COMP_CWORD=2; _memory_tiered_completion memory-tiered; echo "${COMPREPLY[@]}"'
    )
    assert run("bash", "-c", script) == "install\n"


def test_completion_in_zsh():
    # Completion proper needs a terminal, so the function that would show the choices prints them.
    script = (
        'compdef() { :; }; _describe() { print -l "${(@P)3}"; }; module_path=($1/usr/lib/*/zsh/*);'
        ' eval "$(_MEMORY_TIERED_COMPLETE=zsh_source memory-tiered)";'
        " words=(memory-tiered doc); CURRENT=2; _memory_tiered_completion; true"
    )
    root = unpacked("zsh")
    assert run(root / "bin" / "zsh", "-fc", script, "zsh", root).startswith("doctor:")


def test_completion_in_fish():
    root = unpacked("fish", "fish-common", "libpcre2-32-0")
    libraries = {"LD_LIBRARY_PATH": str(next(root.glob("usr/lib/*-linux-*")))}
    script = "_MEMORY_TIERED_COMPLETE=fish_source memory-tiered | source; complete -C 'memory-tiered run --dr'"
    assert run(root / "usr" / "bin" / "fish", "--no-config", "-c", script, env=libraries).startswith("--dry-run")
