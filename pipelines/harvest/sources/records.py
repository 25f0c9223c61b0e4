"""Streaming the JSON records of a file, with bounded memory and a Problem for each that is bad."""

import io
import json
import re
import string
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import jiter
import zstandard

from memory_tiered import lazy
from memory_tiered.files import encoding_of
from pipelines.harvest.sources.base import Problem
from pipelines.harvest.sources.values import Record

MAX_LINE = 4 * 2**20  # one emoji makes Python hold a line, and its parsed text, at four bytes a character
MAX_TRANSCRIPT = 16 * 2**30

Records = Iterator[tuple[str, Record] | Problem]  # each record comes with its place, such as "line 7"

_BUFFER = 2**16
_CHUNK = 2**18
_BASE64 = (string.ascii_letters + string.digits + "+/=").encode()
_IMAGE = re.compile(rb'("(?:data|base64)": ?"|;base64,)[A-Za-z0-9+/=]{200,}')
# Not strict: scripts that write JSON by hand leave tabs unescaped.
_decode = json.JSONDecoder(strict=False).raw_decode
# Files that were joined hold a BOM in the middle, a crash leaves NULs, and old Windows tools end with ^Z.
_GAP = lazy.regex("[\\s\ufeff\0\x1a,]*")
_TOO_LONG = f"is longer than {MAX_LINE // 2**20} MB"


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    with io.FileIO(path) as file:
        if path.suffix != ".zst":
            yield io.BufferedReader(file, _BUFFER)
            return
        stream: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            yield io.BufferedReader(stream, _BUFFER)
        except zstandard.ZstdError:
            raise OSError(0, "it is not a whole zstd file") from None


def _line_reader(file: io.BufferedReader) -> Callable[[int], bytes]:
    """A function that reads the next line as UTF-8, however the file was saved."""
    head = file.peek(_BUFFER)
    encoding = encoding_of(head)
    if encoding.startswith("utf-8") and (b"\n" in head or b"\r" not in head):
        return file.readline
    text = io.TextIOWrapper(file, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    return lambda limit: text.readline(limit).encode("utf-8", "surrogateescape")


def lines(path: Path) -> Iterator[tuple[int, bytes] | Problem]:
    with _opened(path) as file:
        readline = _line_reader(file)
        number = total = 0
        while chunk := readline(_CHUNK):
            number += 1
            line, size = (chunk, len(chunk)) if chunk.endswith(b"\n") else _long_line(chunk, readline)
            total += size
            if line is None:
                yield Problem(f"{path}, line {number}, {_TOO_LONG} and was skipped.")
            else:
                yield number, line
                if not line.endswith(b"\n"):
                    return  # the file ended here; what its writer has added since is the rest of this line
            if total > MAX_TRANSCRIPT:
                yield Problem(f"{path} is longer than {MAX_TRANSCRIPT // 2**30} GB. The rest was skipped.")
                return


def _long_line(chunk: bytes, readline: Callable[[int], bytes]) -> tuple[bytes | None, int]:
    """The line that opens with `chunk`, without its images, and its size in the file. None if it is too long."""
    kept = bytearray()
    size = 0
    in_image = False
    while chunk and size <= MAX_TRANSCRIPT:
        size += len(chunk)
        if len(kept) <= MAX_LINE:
            rest = chunk.lstrip(_BASE64) if in_image else chunk
            parts = _IMAGE.split(rest)
            in_image = not parts[-1]
            kept += b"".join(parts)
        chunk = b"" if chunk.endswith(b"\n") else readline(_CHUNK)
    return bytes(kept) if len(kept) <= MAX_LINE else None, size


def json_lines(path: Path, is_noise: Callable[[bytes], bool] | None = None) -> Records:
    """The records of a JSON Lines file. `is_noise` spares the parsing of lines that hold nothing."""
    for item in lines(path):
        if isinstance(item, Problem):
            yield item
            continue
        number, line = item
        if is_noise and is_noise(line):
            continue
        records, fault = _parse(line)
        records.reverse()
        while records:  # given away, so that a large record is freed before the next is parsed
            yield f"line {number}", records.pop()
        if fault and not _is_being_written(line):
            yield Problem(f"{path}, line {number}, {fault} and was skipped.")


def _is_being_written(line: bytes) -> bool:
    return line.startswith(b"{") and not line.endswith(b"\n")


def _parse(line: bytes) -> tuple[list[Record], str]:
    """The records of a line, and what is wrong with it. jiter is the faster, and takes only what is flawless."""
    try:
        record = jiter.from_json(line, cache_mode="keys")
    except ValueError:
        record = None
    return ([record], "") if isinstance(record, dict) else _parse_leniently(line)


def _parse_leniently(line: bytes) -> tuple[list[Record], str]:
    """Two writers can leave two records on one line."""
    records: list[Record] = []
    try:
        text = line.decode()
        at = _after_gap(text, 0)
        while at < len(text):
            record, at = _decode(text, at)
            if not isinstance(record, dict):
                return records, "is not a JSON object"
            records.append(record)
            at = _after_gap(text, at)
    except UnicodeDecodeError:
        return records, "is not UTF-8 text"
    except ValueError:
        return records, "is not valid JSON (one whole object a line)"
    except RecursionError:
        return records, "is nested too deeply"
    return records, ""


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


class _Scanner:
    """Takes JSON values one by one from a stream."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._text = ""
        self._at = 0

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_LINE:
            raise OverflowError
        more = self._file.read(min(max(held, 16 * _BUFFER), MAX_LINE + 1 - held))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def takes(self, mark: str) -> bool:
        self._at = _after_gap(self._text, self._at)
        while self._at == len(self._text) and self._read_more():
            self._at = _after_gap(self._text, 0)
        found = self._text.startswith(mark, self._at)
        self._at += len(mark) * found
        return found

    def value(self) -> Any:
        self.takes("")
        while True:
            try:
                value, self._at = _decode(self._text, self._at)
            except ValueError:
                if not self._read_more():
                    raise
            else:
                return value


def json_document(path: Path) -> Records:
    """A file that is one object: a record of the members before `messages`, then each of the messages."""
    with _opened(path) as file:
        if not (head := file.peek(_BUFFER)):
            return
        try:
            yield from _members(_Scanner(io.TextIOWrapper(file, encoding_of(head), "replace")))
        except OverflowError:
            yield Problem(f"{path} has a message that {_TOO_LONG}. The rest was skipped.")
        except (ValueError, RecursionError):
            yield Problem(f"{path} is cut short or is not a JSON object. The rest was skipped.")


def _members(scanner: _Scanner) -> Records:
    if not scanner.takes("{"):
        raise ValueError("not an object")
    header: Record = {}
    early: list[tuple[str, Record]] = []
    while not scanner.takes("}"):
        name = str(scanner.value())
        if not scanner.takes(":"):
            raise ValueError("no colon")
        if name != "messages" or not scanner.takes("["):
            header[name] = scanner.value()
        elif "sessionId" in header or "info" in header:
            yield "the header", header
            yield from _messages(scanner)
        else:
            early = list(_messages(scanner))  # a tool sorted the keys, so the header is still to come
    yield "the header", header
    yield from early


def _messages(scanner: _Scanner) -> Iterator[tuple[str, Record]]:
    number = 0
    while not scanner.takes("]"):
        number += 1
        if isinstance(message := scanner.value(), dict):
            yield f"message {number}", message
