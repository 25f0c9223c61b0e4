"""Every word that we say in more than one language: a folder for each topic, and in it a TOML file for each language.

The words that we look for in a person's text are no translations, and stay with the code that reads them.
"""

import locale
import os
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "zh", "ru")


def system_language() -> str:
    names = [os.environ.get(name, "") for name in ("LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, names), locale.getlocale()[0] or "").lower()
    return "zh" if name.startswith(("zh", "chinese")) else "ru" if name.startswith("ru") else "en"


def words_file(topic: str, language: str) -> Path:
    return Path(__file__).with_name(topic) / f"{language}.toml"


@cache
def words_for(topic: str, language: str) -> dict[str, Any]:
    """Call this where the words are needed, and never at import: most commands need none."""
    import tomllib

    return tomllib.loads(words_file(topic, language).read_text(encoding="utf-8"))
