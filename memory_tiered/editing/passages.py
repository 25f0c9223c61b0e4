"""Knowing a forgotten passage again in the person's note, which still has it and goes on being edited."""

import re
from collections.abc import Iterable

from memory_tiered.storage.store import Store, hashed
from memory_tiered.text.splitting import split

_AFTER_LEAD_IN = re.compile(r"[:：]\s")
_TELLING = 40  # bytes; less than this may recur by chance in a longer text


def keys_for(texts: Iterable[str]) -> set[str]:
    """Sentence by sentence, so that neither a new heading nor an edit beside it brings a text back."""
    return {_key(part) for text in texts for part in (text.encode(), *_parts(text))}


def is_forgotten(store: Store, text: str, bare: str = "") -> bool:
    """`bare` is the text without the headings above it, which it shares with its neighbours."""
    parts = _parts(bare or text)
    known = sum(len(part) for part in parts if store.is_forgotten(_key(part)))
    return store.is_forgotten(_key(text.encode())) or known >= min(_TELLING, sum(map(len, parts)) or 1)


def _parts(text: str) -> list[bytes]:
    pieces = (piece for line in _AFTER_LEAD_IN.split(text) for piece in split(line))
    return [part for piece in pieces if (part := "".join(filter(str.isalnum, piece.casefold())).encode())]


def _key(part: bytes) -> str:
    return hashed("passage", part.decode())
