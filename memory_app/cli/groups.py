"""The commands by task, as `--help` lists them, and the ones that a wrong name may have meant."""

from collections.abc import Collection
from difflib import get_close_matches

# A new command goes on one of these lines.
GROUPS = {
    "Every day": "search show add list brief review status",
    "Set up": "init demo install uninstall model schedule embed hub",
    "Keep the memory true": "change correct end pin unpin merge feedback answer revert undo forget",
    "Look closer": "why history conflicts entity projects",
    "Run the night": "run learn harvest promote sync distill",
    "Look after it": "doctor pause resume backup restore import export",
    "For agents": "mcp",
}
# What other programs call the same thing, which no spelling would find.
_OTHER_NAMES = {
    "--help": "help commands",
    "--version": "version",
    "search": "find query grep recall",
    "add": "remember new create",
    "list": "ls",
    "brief": "report today daily",
    "status": "stats info",
    "init": "setup config configure",
    "change": "edit update",
    "end": "delete remove rm",
    "forget": "delete remove rm erase secrets",
    "history": "log",
    "run": "night start",
    "doctor": "check fix",
    "pause": "stop",
}
_OF_MEMORY_QUERY = ("primer", "principles", "recent")
_ALIKE = 0.7


def meant(typed: str, names: Collection[str]) -> list[str]:
    """Whole command lines, best first."""
    typed = typed.lower()
    if typed in _OF_MEMORY_QUERY:
        return [f"memory_query {typed}"]
    found = (
        [name for name in names if name == typed]
        or [name for name, others in _OTHER_NAMES.items() if typed in others.split()]
        or [name for name in names if sorted(name) == sorted(typed) or (len(typed) > 1 and name.startswith(typed))]
        or get_close_matches(typed, names, n=2, cutoff=_ALIKE)
    )
    return [f"memory-tiered {name}" for name in found]
