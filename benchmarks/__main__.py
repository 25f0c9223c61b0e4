"""python -m benchmarks DATA [NAME...]: run the named benchmarks, or all of them."""

import argparse
import importlib
import os
import pkgutil
import platform
import sqlite3
from collections.abc import Callable
from pathlib import Path


def discover() -> dict[str, Callable[[Path], None]]:
    names = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in names if name != "__main__"}
    return {name: module.run for name, module in modules.items() if hasattr(module, "run")}


def main() -> None:
    benchmarks = discover()
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", type=Path, help="the data folder that docs/development/benchmarks.md describes")
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(benchmarks)}")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder. docs/development/benchmarks.md says what it should hold.")
    for name in set(options.names) - set(benchmarks):
        parser.error(f"there is no benchmark '{name}'. Use any of: {', '.join(benchmarks)}.")
    print(
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    )
    for name in options.names or benchmarks:
        print(f"\n## {name}", flush=True)
        benchmarks[name](options.data.resolve())


if __name__ == "__main__":
    main()
