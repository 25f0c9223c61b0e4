"""A command in a child process that costs no start-up, and that can be killed at one of its steps.

A step is an SQL statement that writes, or a change to a file, as in `dying.py`.
"""

import itertools
import os
import signal
import sqlite3
import sys
import warnings

from tests.support.commands import InProcess


def killed_at(step, *args):
    """Returns whether the command got that far. No store may be open in this process."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child:
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    try:
        _arm(step)
        InProcess().run(list(map(str, args)), "")
    finally:
        os._exit(0)


def _arm(last):
    steps, connect = itertools.count(1), sqlite3.connect

    def step():
        if next(steps) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*args, **options):
        conn = connect(*args, **options)
        conn.set_trace_callback(lambda sql: sql.startswith(("COMMIT", "VACUUM")) and step())
        return conn

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
