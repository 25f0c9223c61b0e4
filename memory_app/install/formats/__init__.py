"""Editing one value in a JSON, TOML or YAML file, so that everything else in it stays as it was."""

import copy
import importlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

from memory_app.install import disk
from memory_tiered.errors import RefusedError

Keys = tuple[Any, ...]  # names, and in JSON also places in a list

_MODULES = {".toml": "toml_text", ".yaml": "yaml_text"}


class Format(Protocol):
    """Each function raises ValueError, with the reason, for text that it cannot handle."""

    def load(self, text: str) -> object: ...

    def put(self, text: str, keys: Keys, value: object) -> str:
        """Set the last key. Those before it exist."""

    def drop(self, text: str, keys: Keys) -> str: ...


@dataclass
class Document:
    path: Path
    text: str

    def __post_init__(self) -> None:
        # The TOML and YAML libraries are slow to import.
        module = importlib.import_module(f"{__name__}.{_MODULES.get(self.path.suffix, 'json_text')}")
        self._format = cast(Format, module)
        try:
            self._data = self._format.load(self.text)
        except (ValueError, RecursionError) as error:
            raise RefusedError(f"{self.path} does not parse ({error}), so it was left alone. Mend it.") from None
        if not isinstance(self._data, dict):
            raise RefusedError(f"{self.path} does not hold named settings, so it was left alone. Mend it.")

    @classmethod
    def read(cls, path: Path) -> "Document":
        return cls(path, disk.read(path) or "")

    def get(self, *keys: Any) -> Any:
        """The value, or None where the keys lead nowhere."""
        value: Any = self._data
        for key in keys:
            try:
                value = value[key] if isinstance(value, dict | list) else None
            except (LookupError, TypeError):
                return None
        return value

    def items(self, *keys: Any) -> list[Any]:
        """The list at `keys`, which is empty if there is none."""
        found = self.get(*keys)
        if found is not None and not isinstance(found, list):
            raise self._misshapen(keys, "a list")
        return found or []

    def put(self, keys: Keys, value: object) -> None:
        if self.get(*keys) == value:
            return None
        *above, last = keys
        parent = self.get(*above)
        if above and parent is None:
            return self.put(tuple(above), [value] if isinstance(last, int) else {last: value})
        if not isinstance(parent, list if isinstance(last, int) else dict):
            raise self._misshapen(tuple(above), "a section")
        wanted = copy.deepcopy(self._data)
        holder = _reach(wanted, above)
        if isinstance(holder, list):
            holder[last : last + 1] = [value]
        else:
            holder[last] = value
        return self._accept(keys, wanted, lambda: self._format.put(self.text, keys, value))

    def drop(self, keys: Keys, before: "Document") -> None:
        """Remove a value, and each section that this leaves empty, unless the section was there `before`."""
        if self.get(*keys) is None:
            return None
        *above, last = keys
        if above and len(self.get(*above)) == 1 and before.get(*above) not in ({}, []):
            return self.drop(tuple(above), before)
        wanted = copy.deepcopy(self._data)
        del _reach(wanted, above)[last]
        return self._accept(keys, wanted, lambda: self._format.drop(self.text, keys))

    def restore(self, keys: Keys, before: "Document") -> None:
        """Put back the value that was there `before`, or none. One that has since been removed stays away."""
        if self.get(*keys) is None or before.get(*keys) is None:
            self.drop(keys, before)
        else:
            self.put(keys, before.get(*keys))

    def _accept(self, keys: Keys, wanted: object, edit: Callable[[], str]) -> None:
        """An edit is made on the text, so it is read back before it is believed."""
        with suppress(ValueError):
            text = edit()
            if self._format.load(text) == wanted:
                self.text, self._data = text, wanted
                return
        raise RefusedError(
            f"'{_dotted(keys)}' in {self.path} is written in a way that cannot be edited safely, so the file was left"
            " alone. Write that section out plainly, or add what `memory-tiered install other` prints."
        )

    def _misshapen(self, keys: Keys, shape: str) -> RefusedError:
        return RefusedError(f"'{_dotted(keys)}' in {self.path} is not {shape}, so the file was left alone. Mend it.")


def _reach(data: Any, keys: list[Any]) -> Any:
    for key in keys:
        data = data[key]
    return data


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))
