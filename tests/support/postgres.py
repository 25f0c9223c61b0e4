"""A real PostgreSQL on loopback, in a scratch folder, for tests and benchmarks."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

PASSWORD = "correct-horse-7"
# Read at import, since each test has a bare PATH. Debian keeps the server's programs off it.
_FOUND = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
# PostgreSQL refuses to run as root.
AS_USER = {"user": "nobody", "extra_groups": []} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}


def programs():
    """The folder that has them, or None."""
    return _FOUND and Path(_FOUND).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, *, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-", dir="/tmp" if AS_USER else None))
        self.port = free_port()
        self._numbers = count(1)
        (self.folder / "password").write_text(PASSWORD)
        if AS_USER:
            shutil.chown(self.folder, AS_USER["user"])
        self._run(
            "initdb", "-D", "data", "-U", "admin", "-A", "md5", "--pwfile=password", "-N", "-E", "UTF8", "--locale=C"
        )
        settings = f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.write(f"{settings}shared_buffers = 32MB\nfsync = {'on' if durable else 'off'}\n")
        self.start()

    def _run(self, program, *arguments, **options):
        command = [programs() / program, *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **AS_USER, **options).stdout

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "start")

    def stop(self):
        """As a power cut would."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def close(self):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    def address(self, user="admin", database="postgres"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_address(self, *, may_create=True):
        """A user who has nothing but an empty schema, which is much quicker to make than a database."""
        user = f"person{next(self._numbers)}"
        schema = f"CREATE SCHEMA AUTHORIZATION {user}" if may_create else "REVOKE CREATE ON SCHEMA public FROM PUBLIC"
        self.ask(self.address(), f"CREATE ROLE {user} LOGIN PASSWORD '{PASSWORD}'; {schema}")
        return self.address(user)

    @staticmethod
    def ask(address, statement, values=None):
        import psycopg

        with psycopg.connect(address, autocommit=True) as conn:
            cursor = conn.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def dump(self, address):
        return self._run("pg_dump", "--clean", "--if-exists", "-t", "memory_tiered_*", address)

    def restore(self, address, dump):
        self._run("psql", "-X", "-v", "ON_ERROR_STOP=1", address, input=dump)
