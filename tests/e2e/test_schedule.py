"""Real schedulers: Debian's cron and our daemon each run a night, and systemd reads the units."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cron.job import Job
from cron.schedulers import systemd
from memory_tiered.config import load_config
from tests.e2e.debian import privately, unpacked
from tests.support import nights

AWKWARD = 'it\'s "100%" $HOME \\\\ \\% a=b #память'

# This cron sees none of the system's jobs or accounts, and its one account lives in the scratch HOME.
UNDER_CRON = r"""
for folder in /var/spool /run /etc/pam.d /etc/cron.*; do
    if [ -d "$folder" ]; then mount -t tmpfs none "$folder"; fi
done
echo "root:*:0:0::$HOME:/bin/sh" >/run/passwd
printf 'root:*:0:\ncrontab:*:0:\n' >/run/group
mount --bind /run/passwd /etc/passwd
mount --bind /run/group /etc/group
if [ -e /etc/crontab ]; then mount --bind /dev/null /etc/crontab; fi
printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/cron
mkdir -p -m 1730 /var/spool/cron/crontabs

crontab theirs
sleep 2  # cron misses a change that has the same second as the crontab it has loaded
cron -f &
memory-tiered schedule install --scheduler cron --wait
crontab -l >installed
until memory-tiered backup --list --json | grep -q memory-; do sleep 1; done
flock "$MEMORY_TIERED_HOME/memory.db.lock" memory-tiered doctor
memory-tiered schedule remove
crontab -l >removed
"""


@pytest.fixture
def history(home, monkeypatch):
    monkeypatch.setenv("MEMORY_TIERED_HOME", str(home / AWKWARD))
    nights.write_history(home, model=nights.MODEL)


def check_the_night(cli, query):
    assert [entry["title"] for entry in cli.json("list", "--tier", "L3")] == ["Rules last"]
    assert {"claude", "codex", "hermes"} <= {entry["agent"] for entry in cli.json("list", "--tier", "L1")}
    assert query.json("search", "postgres")
    assert nights.outcome()


def test_cron_runs_the_probe_and_a_night(history, home, cli, query, monkeypatch):
    root = unpacked("cron")
    for folder in ("usr/bin", "usr/sbin"):
        monkeypatch.setenv("PATH", str(root / folder), prepend=os.pathsep)
    theirs = b"MAILTO=''\n# caf\xe9\n0 0 1 1 *   echo  100\\%\n"
    (home / "theirs").write_bytes(theirs)
    assert "Its test run passed." in privately(UNDER_CRON)
    assert (home / "installed").read_bytes().startswith(theirs + b"*/10 ")
    assert (home / "removed").read_bytes() == theirs
    check_the_night(cli, query)


def test_the_daemon_runs_a_night(history, cli, query):
    with subprocess.Popen([cli.path, "schedule", "daemon"], stdout=subprocess.PIPE) as daemon:
        for line in daemon.stdout:
            if line.startswith(b"backup"):
                break
        time.sleep(1)
        daemon.send_signal(signal.SIGTERM)
        daemon.stdout.read()
    assert daemon.returncode == 0
    check_the_night(cli, query)


@pytest.mark.parametrize("name", ["plain", AWKWARD])
def test_systemd_accepts_the_units(name, home, monkeypatch):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    monkeypatch.setattr(sys, "executable", str(home / name / "python"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    units = systemd.render(Job(load_config(home / name)))
    for path, text in units.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")
    verified = subprocess.run(["systemd-analyze", "--user", "verify", *units], capture_output=True, text=True)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
