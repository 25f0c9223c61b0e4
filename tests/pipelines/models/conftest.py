import sys

import pytest


@pytest.fixture(autouse=True)
def only_our_programs(home, tmp_path, monkeypatch):
    """With a scratch HOME and this PATH, nothing can be found but what the test itself puts there."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.fixture
def program(tmp_path):
    """Writes a Python script as a program, by default on PATH."""
    if sys.platform == "win32":
        pytest.skip("the fake programs are POSIX scripts")

    def write(name, body="", folder=tmp_path / "bin", interpreter=sys.executable):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / name
        path.write_text(f"#!{interpreter}\nimport json, os, sys\n{body}\n", encoding="utf-8")
        path.chmod(0o755)
        return path

    return write
