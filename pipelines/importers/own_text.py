"""Telling what we wrote ourselves. Imported, it would come back as new evidence, and outlive `forget` and a seal."""

import re

_PAGE = re.compile(
    r"^[ \t]*<!-- (?:memory-tiered (?:export|\S+ \w+ \w+\.\w+) -->|/text -->|A draft from L[123]-\d+, )"
    r"|\A---\n(?:memory_(?:id|tier): |name: memory-(?:learn|review)\n)",
    re.MULTILINE,
)
# The block in a rule file, and what the hook gives an agent.
_PASSAGE = re.compile(
    r"^[ \t]*(?:<!-- memory-tiered:begin.*?(?:<!-- memory-tiered:end -->|\Z)"
    r"|<memory-tiered>$.*?(?:</memory-tiered>|\Z))"
    # An entry as a rule file, the hook or `export` shows it.
    r"|^(?:[-*+] )?(?:\\?\[L[123]-\d+\\?\]|\*\*L[123]-\d+\*\*) [^\n]*(?>\n  [^\n]*)*+",
    re.MULTILINE | re.DOTALL,
)


def is_page(text: str) -> bool:
    """A note of a vault, whichever store wrote it, an export or a skill."""
    return bool(_PAGE.search(text))


def without_passages(text: str) -> str:
    """The other lines keep their numbers."""
    return _PASSAGE.sub(lambda found: "\n" * found[0].count("\n"), text)
