"""The few categories under which the night files L3 entries, and their names in each language."""

from memory_tiered.words import words_for

CATEGORIES = (
    *("architecture", "code", "testing", "data", "performance", "security"),
    *("delivery", "tools", "product", "collaboration", "general"),
)


def category_name(category: str, language: str) -> str:
    """An imported entry may bring a category of its own, which is shown as it is."""
    return str(words_for("entries", language)["categories"].get(category or "general", category))
