"""All that is said to PostgreSQL.

Each call is one statement and its own transaction, with nothing prepared. So a pooler in transaction mode will do, and
a laptop that falls asleep holds no lock.
"""

import ipaddress
import os
from collections.abc import Sequence
from datetime import UTC
from typing import Any, NamedTuple

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from memory_tiered.clock import to_time
from memory_tiered.errors import HubError
from memory_tiered.hub.cipher import HubRecord
from memory_tiered.text.cleaning import clean, one_line

FORMAT = 1  # raise it when a document changes its shape
PAGE = 1000
# A hosted database may have to wake up first. The address may set each of these otherwise.
_PATIENCE = {"connect_timeout": 30, "keepalives_idle": 30, "keepalives_count": 3, "tcp_user_timeout": 120_000}
_SIGNS = {
    "The hub refused the user or the password.": ("password", "authentication", "role ", "no such user", "pg_hba"),
    "The hub's server has no such database.": ('database "', "no such database"),
    "The hub's TLS certificate could not be verified.": ("certificate",),
}

_CREATE = """
DO $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('memory_tiered'));
    CREATE TABLE IF NOT EXISTS memory_tiered_heads (
        space text PRIMARY KEY, format integer NOT NULL, revision bigint NOT NULL, summary bytea NOT NULL,
        lessee bytea, leased_until timestamptz);
    CREATE TABLE IF NOT EXISTS memory_tiered_documents (
        space text, key bytea, revision bigint NOT NULL, data bytea NOT NULL,
        PRIMARY KEY (space, key), UNIQUE (space, revision, key));
    CREATE TABLE IF NOT EXISTS memory_tiered_visits (
        space text, machine bytea, visits bigint NOT NULL, heard bigint NOT NULL, seen timestamptz NOT NULL,
        PRIMARY KEY (space, machine));
END $$"""
_FETCH = """
SELECT NULL::bytea, revision, summary, format,
       (SELECT visits FROM memory_tiered_visits WHERE space = %(space)s AND machine = %(machine)s)
FROM memory_tiered_heads WHERE space = %(space)s
UNION ALL (SELECT key, revision, data, NULL, NULL FROM memory_tiered_documents
           WHERE space = %(space)s AND revision > %(after)s ORDER BY revision LIMIT %(limit)s)"""
# The update locks the head's row, so revisions become visible in their order, which a sequence would not ensure.
_PUSH = """
WITH moved AS (
    UPDATE memory_tiered_heads SET revision = %(revision)s, summary = %(summary)s, format = %(format)s
    WHERE space = %(space)s AND summary = %(before)s AND format <= %(format)s RETURNING space
), saved AS (
    INSERT INTO memory_tiered_documents
    SELECT space, pushed.* FROM moved, unnest(%(keys)b::bytea[], %(revisions)b::bigint[], %(data)b::bytea[]) pushed
    ON CONFLICT (space, key) DO UPDATE SET revision = excluded.revision, data = excluded.data
) SELECT 1 FROM moved"""
_VISIT = """
WITH own AS (
    INSERT INTO memory_tiered_visits VALUES (%(space)s, %(machine)s, %(visits)s, %(heard)s, now())
    ON CONFLICT (space, machine) DO UPDATE SET visits = excluded.visits, heard = excluded.heard, seen = now()
    RETURNING machine, seen, heard
) SELECT * FROM own
UNION ALL SELECT machine, seen, heard FROM memory_tiered_visits WHERE space = %(space)s AND machine != %(machine)s"""
_LEASE = """
UPDATE memory_tiered_heads SET lessee = %(machine)s, leased_until = now() + make_interval(mins => %(minutes)s)
WHERE space = %(space)s AND (lessee IS NULL OR lessee = %(machine)s OR leased_until <= now()) RETURNING 1"""


class Head(NamedTuple):
    revision: int
    summary: bytes  # the XOR of all stamps, encrypted; it differs after every push
    visits: int  # of the machine that asked


class HubServer:
    def __init__(self, address: str, space: str) -> None:
        self._space = space
        settings: dict[str, Any] = _PATIENCE | _settings(address)
        try:
            self._conn = psycopg.connect(autocommit=True, prepare_threshold=None, **settings)
        except psycopg.Error as error:
            raise _explained(error) from None

    def close(self) -> None:
        self._conn.close()

    def create(self) -> None:
        """Make room for this memory. Records that have lost their head are kept."""
        self._ask(_CREATE)
        self._ask(
            "INSERT INTO memory_tiered_heads VALUES (%(space)s, %(format)s, 0, '') ON CONFLICT DO NOTHING",
            format=FORMAT,
        )

    def fetch(self, after: int, machine: bytes, limit: int = PAGE) -> tuple[Head | None, list[HubRecord]]:
        """The head, if the hub has this memory, and the next records, as of one moment."""
        try:
            rows = self._ask(_FETCH, after=after, machine=machine, limit=limit)
        except _NoTablesError:
            return None, []
        records = sorted((HubRecord(*row[:3]) for row in rows if row[0] is not None), key=lambda each: each.revision)
        for _, revision, summary, version, visits in (row for row in rows if row[0] is None):
            if version > FORMAT:
                raise HubError(
                    "The hub was written by a newer memory-tiered. Upgrade this one; until then its changes wait here."
                )
            return Head(revision, summary, visits or 0), records
        return None, []

    def push(self, before: Head, after: Head, records: Sequence[HubRecord]) -> bool:
        """All or nothing. It fails if another push came since `before`."""
        keys, revisions, data = ([record[place] for record in records] for place in range(3))
        head = {"before": before.summary, "revision": after.revision, "summary": after.summary, "format": FORMAT}
        return bool(self._ask(_PUSH, keys=keys, revisions=revisions, data=data, **head))

    def visit(self, machine: bytes, visits: int, heard: int) -> dict[bytes, tuple[str, int]]:
        """Say how far this machine has come. Returns when each machine last did so, and how far it had come."""
        rows = self._ask(_VISIT, machine=machine, visits=visits, heard=heard)
        return {key: (to_time(seen.astimezone(UTC)), revision) for key, seen, revision in rows}

    def lease(self, machine: bytes, minutes: int) -> bool:
        """Take the right to do model work, by the server's clock. Zero minutes give it back."""
        return bool(self._ask(_LEASE, machine=machine, minutes=minutes))

    def _ask(self, statement: str, **values: object) -> list[Any]:
        try:
            cursor = self._conn.execute(statement, {"space": self._space, **values} if values else None, binary=True)
            return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise _explained(error) from None


class _NoTablesError(HubError):
    pass


def _explained(error: psycopg.Error) -> HubError:
    said = one_line(clean(str(error).partition("\n")[0].rpartition("failed: ")[2])).rstrip(".")
    if isinstance(error, errors.UndefinedTable):
        return _NoTablesError("The hub's tables have gone. Run `memory-tiered hub sync` to fill it again.")
    if isinstance(error, errors.InsufficientPrivilege | errors.InvalidSchemaName):
        return HubError(f"The hub's user may not make or use tables there ({said}). Use a database that it owns.")
    if error.sqlstate and not isinstance(error, psycopg.OperationalError):
        return HubError(f"The hub refused a request ({said}).")
    for meaning, signs in _SIGNS.items():
        if any(sign in said.lower() for sign in signs):
            return HubError(f"{meaning} Check the address ({said}).")
    return HubError(f"The hub cannot be reached ({said}). Check the address, the network and any tunnel.")


def _settings(address: str) -> dict[str, Any]:
    try:
        settings = conninfo_to_dict(address) if address.startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, ValueError):  # the driver's message may repeat the password
        settings = None
    # With a bare "@" or "/" in the password, a part of it would be looked up as the host or the port.
    if not settings or "@" in f"{settings.get('host')}{settings.get('dbname')}" or "\0" in address:
        raise HubError(
            "That is not a PostgreSQL address. It looks like postgresql://USER:PASSWORD@HOST:5432/DATABASE,"
            " with %40 for an @ and %2F for a / in the password."
        )
    return settings


def exposes_password(address: str) -> bool:
    """Whether somebody on the way could pose as the server."""
    settings = _settings(address)
    mode = settings.get("sslmode") or os.environ.get("PGSSLMODE")
    is_verified = mode == "verify-full" or (not mode and settings.get("sslrootcert") == "system")
    return not is_verified and not all(
        map(_is_local, (settings.get("hostaddr") or settings.get("host", "")).split(","))
    )


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or host.startswith("/")
