"""Reading text files as people save them, and writing files so that nobody sees half of one."""

import codecs
import os
import re
import stat
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memory_tiered.errors import RefusedError

TEMPORARY = re.compile(r"\.memory-tiered-\d+\.tmp")
# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def encoding_of(head: bytes) -> str:
    """The encoding of a file, from its first bytes."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its line ends, spaces and punctuation.
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if abs(even - odd) > min(len(head), 400) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, with plain line ends."""
    try:
        data = path.read_bytes()
        text = data.decode(encoding_of(data))
    except OSError as error:
        raise RefusedError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        # A legacy code page cannot be told from its bytes, and a wrong guess would garble the text.
        line = data.count(b"\n", 0, error.start) + 1
        raise RefusedError(f"{path}, line {line}, is not UTF-8 text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def remove_leftovers(path: Path) -> None:
    """Remove what a killed write of `path` left beside it. Call it only while nobody else writes there."""
    for file in Path(os.path.realpath(path)).parent.glob(".memory-tiered-*"):
        if TEMPORARY.fullmatch(file.name):
            file.unlink(missing_ok=True)


def write_if_changed(path: Path, data: bytes, mode: int = 0o600) -> bool:
    """Write atomically, unless the file already holds `data`. A symlink and an existing mode are kept."""
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return False
    write_whole(path, [data], mode)
    return True


def write_whole(path: Path, parts: Iterable[bytes], mode: int = 0o600) -> None:
    """As `write_if_changed`, for what may not fit in memory."""
    target = Path(os.path.realpath(path))
    try:
        mode = stat.S_IMODE(target.stat().st_mode)
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Sync tools and Obsidian pass over dot-files.
    temporary = target.with_name(f".memory-tiered-{threading.get_native_id()}.tmp")
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(parts)
        temporary.chmod(mode)
        temporary.replace(target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
