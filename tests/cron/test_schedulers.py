import json
import plistlib
import shutil
import signal
import stat
import subprocess
import time
from xml.etree import ElementTree

import pytest

from cron.job import Job
from cron.runner import night_lock
from cron.schedulers import SCHEDULERS
from memory_tiered.config import load_config

THEIRS = b"MAILTO=me\n# caf\xe9 \r\n0 0 1 1 *   echo  100\\%\nnot a cron line\n"


@pytest.fixture
def crontab(program, tmp_path):
    file = tmp_path / "crontab"
    program(
        "crontab",
        f"import os\nfile = {str(file)!r}\n"
        "if sys.argv[1] == '-': open(file, 'wb').write(sys.stdin.buffer.read())\n"
        "elif os.path.exists(file): sys.stdout.buffer.write(open(file, 'rb').read())\n"
        "else: sys.exit('no crontab for dev')",
    )
    return file


def run_as_cron_would(crontab):
    (line,) = [line for line in crontab.read_bytes().splitlines() if b"memory_app" in line]
    command = line.split(maxsplit=5)[5]
    assert b"%" not in command.replace(b"\\%", b"")
    return subprocess.run(["/bin/sh", "-c", command.replace(b"\\%", b"%")], env={"PATH": "/usr/bin:/bin"}).returncode


def test_other_peoples_lines_stay_byte_for_byte(crontab, cli):
    crontab.write_bytes(THEIRS)
    cli("schedule", "install", "--scheduler", "cron")
    once = crontab.read_bytes()
    assert once.startswith(THEIRS)
    cli("schedule", "install", "--scheduler", "cron")
    assert crontab.read_bytes() == once
    assert cli.json("schedule", "show")["scheduler"] == "cron"
    cli("schedule", "remove")
    assert crontab.read_bytes() == THEIRS
    assert cli.json("schedule", "show")["scheduler"] is None


def test_a_crontab_that_cannot_be_read_is_not_taken_for_an_empty_one(program, cli):
    calls = program("crontab", "sys.exit('permission denied')")
    assert "left alone" in cli("schedule", "install", "--scheduler", "cron", code=1).stderr
    assert calls.read_text() == "-l\n"


def test_the_job_runs_with_a_bare_environment_from_an_awkward_path(crontab, cli, home, monkeypatch):
    folder = home / "it's 100% my memory"
    monkeypatch.setenv("MEMORY_TIERED_HOME", str(folder))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    monkeypatch.setenv("https_proxy", "http://me:pw1@proxy.invalid")
    record = {"type": "user", "uuid": "u", "sessionId": "s", "timestamp": "2026-03-02T10:00:00Z"}
    (home / "elsewhere/projects/p").mkdir(parents=True)
    (home / "elsewhere/projects/p/s.jsonl").write_text(json.dumps(record | {"message": {"content": "Hello"}}) + "\n")
    assert "pw1" not in cli("schedule", "install", "--scheduler", "cron").stdout
    job = Job(load_config()).file
    assert (stat.S_IMODE(job.stat().st_mode), "proxy.invalid" in job.read_text()) == (0o600, True)
    assert run_as_cron_would(crontab) == 0
    assert [entry["session"] for entry in cli.json("list")] == ["s"]
    assert "test run passed" in cli("schedule", "show").stdout
    crontab.write_bytes(b"")
    assert "no longer in cron" in cli("doctor", code=1).stdout


def test_the_probe_reports_what_the_job_cannot_reach(crontab, notices, cli, home):
    (home / ".memory-tiered").mkdir()
    (home / ".memory-tiered/config.yaml").write_text(
        "vault: ~/unmounted/v\nmodel: {backend: command, command: nowhere}"
    )
    cli("schedule", "install", "--scheduler", "cron")
    run_as_cron_would(crontab)
    vault, model = cli.json("schedule", "show")["problems"]
    assert "cannot write" in vault
    assert "nowhere" in model
    assert any("nowhere" in warning for warning in cli.json("status")["warnings"])


def test_waiting_runs_the_probe_through_the_scheduler(program, cli):
    command = Job(load_config()).command
    calls = program("systemctl", f"import subprocess\nif 'start' in sys.argv: subprocess.run({command!r}, env={{}})")
    assert "test run passed" in cli("schedule", "install", "--scheduler", "systemd", "--wait").stdout
    assert "enable --now memory-tiered.timer" in calls.read_text()


def test_moving_to_another_scheduler_leaves_nothing_in_the_first(crontab, cli, home):
    cli("schedule", "install", "--scheduler", "systemd")
    assert len(list(home.glob(".config/systemd/user/*"))) == 2
    cli("schedule", "install", "--scheduler", "cron")
    assert list(home.glob(".config/systemd/user/*")) == []


def test_launchd_and_windows_entries_hold_the_command(home):
    job = Job(load_config(home / "a & <b>"))
    (plist,), (task,) = (SCHEDULERS[name].render(job).values() for name in ("launchd", "windows"))
    assert plistlib.loads(plist.encode())["ProgramArguments"] == job.command
    parsed = ElementTree.fromstring(task.encode("utf-16"))
    assert parsed.find(".//{*}Arguments").text.endswith(f'--job "{job.file}"')
    assert parsed.find(".//{*}DisallowStartIfOnBatteries").text == "false"


def test_due_runs_once_and_not_while_paused_or_while_another_night_runs(cli, store):
    with night_lock(store.config, 0):
        assert cli.json("run", "--due") == []
    cli("pause")
    assert cli.json("run", "--due") == []
    cli("resume")
    assert len(cli.json("run", "--due")) > 4
    assert cli("run", "--due").stdout == ""


@pytest.mark.parametrize("setting", ["vault: ~/unmounted/v", "valt: x"])
def test_a_failed_night_is_notified_once_a_day(notices, cli, home, setting):
    cli("add", "Use tabs in Go files")
    (home / ".memory-tiered/config.yaml").write_text(setting)
    for _ in range(2):
        cli("run", "--due", code=1)
    assert notices.read_text().count("did not finish") == 1


def test_the_daemon_runs_a_night_and_stops_when_told(program, cli, home):
    cli("add", "Use tabs in Go files")
    backups = home / ".memory-tiered" / "backups"
    shutil.rmtree(backups, ignore_errors=True)
    with subprocess.Popen([cli.path, "schedule", "daemon"], stdout=subprocess.DEVNULL) as daemon:
        deadline = time.monotonic() + 120
        while not list(backups.glob("*.db")) and time.monotonic() < deadline:
            time.sleep(0.1)
        daemon.send_signal(signal.SIGTERM)
    assert (daemon.returncode, len(list(backups.glob("*.db")))) == (0, 1)
