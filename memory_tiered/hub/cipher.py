"""Naming and encrypting documents, so that the hub can neither read one nor pass one off as another."""

import hashlib
import hmac
import json
import os
import zlib
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12
_KEY_BYTES = 16


class HubRecord(NamedTuple):
    """A document as the hub holds it."""

    key: bytes
    revision: int
    data: bytes

    @property
    def stamp(self) -> int:
        """The XOR of every record's stamp tells whether two parties know the same records."""
        digest = hashlib.sha256(self.key + self.revision.to_bytes(8, signed=True) + self.data).digest()
        return int.from_bytes(digest[:8], signed=True)


class Cipher:
    def __init__(self, secret: bytes) -> None:
        self.space = hmac.digest(secret, b"space", "sha256")[
            :_KEY_BYTES
        ].hex()  # one database may hold several memories
        self._naming = hmac.digest(secret, b"naming", "sha256")
        self._aes = AESGCM(hmac.digest(secret, b"content", "sha256"))

    def key_of(self, kind: str, name: list[Any]) -> bytes:
        return hmac.digest(self._naming, json.dumps([kind, *name]).encode(), "sha256")[:_KEY_BYTES]

    def encrypt(self, key: bytes, revision: int, value: Any) -> HubRecord:
        nonce = os.urandom(_NONCE_BYTES)
        plain = zlib.compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(), 1)
        return HubRecord(key, revision, nonce + self._aes.encrypt(nonce, plain, _place(key, revision)))

    def decrypt(self, record: HubRecord) -> Any:
        """None if the record was changed, or moved to another key or revision."""
        nonce, rest = record.data[:_NONCE_BYTES], record.data[_NONCE_BYTES:]
        try:
            return json.loads(zlib.decompress(self._aes.decrypt(nonce, rest, _place(record.key, record.revision))))
        except (InvalidTag, ValueError, zlib.error):
            return None


def _place(key: bytes, revision: int) -> bytes:
    return key + revision.to_bytes(8, signed=True)
