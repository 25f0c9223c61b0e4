import os
import sys

import pytest


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a Python script on PATH under a system program's name, so that no test reaches the real one."""
    if sys.platform == "win32":
        pytest.skip("the stand-in programs are scripts")
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def make(name, body="pass"):
        calls = folder / f"{name}.calls"
        (folder / name).write_text(
            f"#!{sys.executable}\nimport sys\nprint(*sys.argv[1:], file=open({str(calls)!r}, 'a'))\n{body}\n"
        )
        (folder / name).chmod(0o755)
        return calls

    for name in ("crontab", "systemctl", "launchctl", "schtasks"):
        make(name)
    return make


@pytest.fixture
def notices(program):
    return program("osascript" if sys.platform == "darwin" else "notify-send")
