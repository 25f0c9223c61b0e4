"""What shapes every page, apart from the memory itself."""

import time
from pathlib import Path

from memory_tiered.config import Config
from memory_tiered.storage.store import hashed
from memory_tiered.words import words_file


def template_folders(config: Config) -> list[Path]:
    """The person's own templates come first."""
    return [config.home / "templates" / "vault", Path(__file__).with_name("templates")]


def fingerprint(config: Config, language: str, year: str) -> str:
    """When this changes, every page is made again.

    The time zone is in it because it decides the days, and the year so that a wrong clock leaves no page behind.
    """
    files = [file for folder in template_folders(config) for file in sorted(folder.glob("*.j2"))]
    texts = (file.read_bytes().hex() for file in (*files, words_file("vault", language)))
    return hashed(str(config.vault), year, str(time.timezone), str(time.altzone), *texts)
