"""The search command at a stable path, for agents that have only some python3.

It runs a copy of `memory_query` that lies beside it, so it outlives the environment that installed it, and
it always matches the store, because whatever opens the store for writing renews the copy.
"""

import py_compile
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import memory_query
from memory_tiered import query_entry
from memory_tiered.config import Config
from memory_tiered.files import write_if_changed

# Python compiles a script on every run, so this one stays short.
_SCRIPT = '''#!/usr/bin/env python3
"""Searches this memory: python3 memory_query.py search KEYWORD... Edits to this file are lost."""
import os
import sys

if sys.version_info < (3, 9):
    sys.exit("memory_query: this needs Python 3.9 or newer.")
folder = os.path.dirname(os.path.realpath(__file__))
os.environ["MEMORY_TIERED_HOME"] = os.environ.get("MEMORY_TIERED_HOME") or os.path.dirname(folder)
sys.path.insert(0, os.path.join(folder, "lib"))
from query_entry import main

main({python!a})
'''


def install(config: Config) -> None:
    """Write the launcher and its copy of the package, where they are missing or differ."""
    copies = config.launcher.parent / "lib"
    for source in Path(memory_query.__file__).parent.iterdir():
        if source.suffix in (".py", ".txt"):
            _copy(source, copies / "memory_query" / source.name)
    _copy(Path(query_entry.__file__), copies / "query_entry.py")
    write_if_changed(config.launcher, _SCRIPT.format(python=sys.executable).encode(), mode=0o700)


def _copy(source: Path, copy: Path) -> None:
    changed = write_if_changed(copy, source.read_bytes())
    if source.suffix == ".py" and (changed or not Path(cache_from_source(str(copy))).exists()):
        # A sandboxed reader cannot save bytecode. A hash, unlike a time, survives a copied home.
        # Bytecode only saves time, and another process may be writing the same file just now.
        with suppress(OSError):
            py_compile.compile(str(copy), invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)
