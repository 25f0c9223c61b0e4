"""The join code, and the private file that ties a store to its hub. This needs no driver and no network."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from memory_tiered.config import Config
from memory_tiered.errors import HubError
from memory_tiered.files import write_if_changed

KEY_BYTES = 32
_PREFIX = "mthub1_"


@dataclass(frozen=True, repr=False)
class Invitation:
    """All that it takes to read and change the memory."""

    address: str
    key: bytes

    @property
    def code(self) -> str:
        body = self.key + self.address.encode()
        return _PREFIX + base64.urlsafe_b64encode(body + zlib.crc32(body).to_bytes(4)).decode().rstrip("=")


def read_code(typed: str) -> Invitation:
    """A terminal or a chat may have wrapped the code, or put quotes round it."""
    found = re.search(r"mthub(\d+)_([\w-]*)", re.sub(r"[\s\ufeff\u200b\0]", "", typed), re.ASCII)
    if not found:
        raise HubError("That is not a join code. `memory-tiered hub invite` prints one, on a machine that has joined.")
    if found[1] != "1":
        raise HubError("That join code was made by a newer memory-tiered. Upgrade this one.")
    data = base64.urlsafe_b64decode(found[2] + "==") if len(found[2]) % 4 != 1 else b""
    body = data[:-4]
    if len(body) <= KEY_BYTES or zlib.crc32(body).to_bytes(4) != data[-4:]:
        raise HubError("The join code is cut short or mistyped. Copy it again from `memory-tiered hub invite`.")
    return Invitation(body[KEY_BYTES:].decode(errors="replace"), body[:KEY_BYTES])


@dataclass(repr=False)
class Link:
    """It is kept outside the store, so that no backup holds the code and no restore takes the rest back."""

    code: str
    machine: str = ""  # '' until the hub has taken its name
    former: list[str] = field(default_factory=list)  # its names before it was found to be a copy
    visits: int = 0  # the hub counts them too, and has more if another machine uses this name
    synced: str = ""  # when it was last in step
    trouble: str = ""  # why it has not been since
    forgot_at: int = 0  # the hub's revision after the last `forget` that it knows of
    seen: dict[str, Any] = field(default_factory=dict)  # for each machine: when it last synced, and to which revision

    @property
    def invitation(self) -> Invitation:
        return read_code(self.code)


def read(config: Config) -> Link:
    try:
        saved = json.loads(config.hub_link.read_bytes())
        return Link(**{name: saved[name] for name in saved.keys() & Link.__annotations__})
    except FileNotFoundError:
        raise HubError("This store has no hub. Run `memory-tiered hub create URL`, or `hub join CODE`.") from None
    except (ValueError, TypeError, AttributeError):
        raise HubError(f"{config.hub_link} is damaged. Delete it, and run `memory-tiered hub join CODE`.") from None


@contextmanager
def noting_trouble(config: Config) -> Iterator[None]:
    """Keep why a sync failed, for `status` to tell."""
    try:
        yield
    except HubError as error:
        save(config, replace(read(config), trouble=str(error)))
        raise


def save(config: Config, link: Link) -> None:
    write_if_changed(config.hub_link, json.dumps(asdict(link), indent=2).encode())
