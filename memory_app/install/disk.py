"""Reading and writing an agent's files, with their line ends, byte order mark, mode and links kept."""

import codecs
import difflib
import os
import stat
from pathlib import Path

from memory_tiered.errors import RefusedError
from memory_tiered.files import write_if_changed
from memory_tiered.text.redact import redact


def real(path: Path) -> Path:
    """Two agents may share one file through a link."""
    return Path(os.path.realpath(path))


def read(path: Path) -> str | None:
    """The text with plain line ends, or None if there is no such file."""
    try:
        data = path.read_bytes()
        text = data.decode("utf-8-sig")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RefusedError(f"Cannot read {path}: {error.strerror}. Mend that.") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise RefusedError(f"{path} is not UTF-8 text, so it was left alone. Save it as UTF-8.")
    return text.replace("\r\n", "\n") if _is_crlf(data) else text


def encoded(path: Path, text: str) -> bytes:
    """The text, saved the way that the file is now."""
    old = path.read_bytes() if path.exists() else b""
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return mark + (text.replace("\n", "\r\n") if _is_crlf(old) else text).encode()


def check_writable(path: Path) -> None:
    """A write replaces the file, which its own mode would not prevent."""
    folder = next(above for above in real(path).parents if above.exists())
    if not os.access(folder, os.W_OK) or (path.exists() and not path.stat().st_mode & stat.S_IWUSR):
        raise RefusedError(f"{path} is read-only, so it was left alone. Make it writable.")


def write(path: Path, text: str, mode: int = 0o600) -> None:
    check_writable(path)
    write_if_changed(path, encoded(path, text), mode)


def diff(path: Path, old: str | None, new: str | None) -> str:
    """The lines around a change may hold the agent's keys, and an agent may be the one who reads this."""
    source, target = (os.devnull if text is None else str(path) for text in (old, new))
    lines = difflib.unified_diff((old or "").splitlines(), (new or "").splitlines(), source, target, lineterm="")
    return redact("\n".join(lines))


def _is_crlf(data: bytes) -> bool:
    return 0 < data.count(b"\r\n") == data.count(b"\n")
