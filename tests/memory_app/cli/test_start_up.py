import subprocess
import sys

SCRIPT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from memory_app.cli import main
main()
"""
SELDOM_NEEDED = {
    "yaml",
    "logging.handlers",
    "memory_tiered.api_types",
    "memory_tiered.forget.forgetting",
    "memory_tiered.prose.summary",
    "obsidian_sync.intake",
    "obsidian_sync.strays",
    "pipelines.models.base",
}


def test_add_imports_nothing_that_it_seldom_needs(world, cli):
    cli("install", "claude")
    cli("add", "Sign each tag.")
    command = [sys.executable, "-c", SCRIPT, "add", "Run the migrations in a transaction."]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert {"obsidian_sync.writer", "memory_app.install.rules"} <= loaded
    assert loaded & SELDOM_NEEDED == set()
