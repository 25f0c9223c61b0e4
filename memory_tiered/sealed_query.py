"""`memory_query`, with the seals that config.yaml lists and the store has not yet taken in. It writes nothing."""

import sqlite3
import sys
from contextlib import ExitStack

from memory_query import cli
from memory_query.store import QueryError
from memory_tiered import opening
from memory_tiered.config import load_config
from memory_tiered.errors import MemoryTieredError


def main() -> int:
    def connect(path: str) -> sqlite3.Connection:
        try:
            return opened.enter_context(opening.for_search(load_config(db=path))).conn
        except MemoryTieredError as error:
            raise QueryError(str(error)) from None

    with ExitStack() as opened:
        return cli.main(connect=connect)


if __name__ == "__main__":
    sys.exit(main())
