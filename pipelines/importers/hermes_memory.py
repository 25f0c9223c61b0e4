"""`import hermes-memory`: Hermes's notes to itself and about the person, in every profile."""

import os
import re
from pathlib import Path

from memory_tiered.editing.importing import Item
from memory_tiered.files import read_text
from pipelines.agents import HERMES
from pipelines.harvest.sources.base import descend
from pipelines.importers import own_text
from pipelines.importers.reading import Found, each_file, roots


def read(path: Path | None) -> Found:
    for root in roots(path, HERMES.folders(os.environ), "Hermes folder"):
        home = descend(root, ".hermes")
        folders = [descend(home, "memories"), *sorted(home.glob("profiles/*/memories"))]
        files = [file for folder in folders for name in ("MEMORY.md", "USER.md") if (file := folder / name).exists()]
        yield from each_file(files if root.is_dir() else [root], _read_file)


def _read_file(path: Path) -> Found:
    about_person = path.name.upper().startswith("USER")
    for number, text in enumerate(re.split(r"(?m)^[^\S\n]*§[^\S\n]*$", own_text.without_passages(read_text(path))), 1):
        if text.strip():
            yield Item(
                place=f"{path}, note {number}",
                text="\n".join(map(str.rstrip, text.strip().split("\n"))),
                kind="preference" if about_person else "fact",
                category="user" if about_person else "",
                agent="hermes",
            )
