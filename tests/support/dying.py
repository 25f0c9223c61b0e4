"""Runs a night or a command, and kills it: python dying.py STEP [WORD...]. With 0 it lives, and prints its steps.

A step is an SQL statement that writes, or a change to a file. Counting steps and not seconds picks the same moments on
a busy machine, and wastes none on start-up. The kill comes a little after its step, so it can land inside a commit.
"""

import itertools
import os
import random
import signal
import sqlite3
import sys
import threading

from memory_app.cli import cli

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # on Windows, no signal can be caught
LAST = int(sys.argv[1])
steps = itertools.count(1)
connect = sqlite3.connect


def step():
    if next(steps) == LAST:
        delay = random.Random(LAST).choice([0, 0.0002, 0.001])
        if not delay:
            os.kill(os.getpid(), KILL)
        threading.Timer(delay, os.kill, (os.getpid(), KILL)).start()


def traced(*args, **options):
    conn = connect(*args, **options)
    conn.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "COMMIT", "VACUUM", "UPDATE", "DELETE")) and step())
    return conn


sqlite3.connect = traced
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "subprocess.Popen") and step())
cli(sys.argv[2:] or ["run", "--json"], standalone_mode=False)
print(next(steps) - 1, file=sys.stderr)
