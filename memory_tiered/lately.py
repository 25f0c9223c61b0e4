"""Caches of what was made of whole texts. They are large, so a night empties those that its next stage cannot use."""

import gc
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

_P = ParamSpec("_P")
_T = TypeVar("_T")
_WORTH_COLLECTING = 450_000  # objects; a night on a hundred sessions stays below this
_CACHES: list[Any] = []


def remembered(most: int) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """As `lru_cache`."""

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        _CACHES.append(cached := lru_cache(most)(function))
        return cast(Callable[_P, _T], cached)

    return decorate


def make_room() -> None:
    """Between two stages, so that a night needs the memory of its largest and not of them all."""
    for cached in _CACHES:
        # A full one has dropped the first texts, and a stage that starts from those would drop the rest unused.
        if cached.cache_info().currsize == cached.cache_info().maxsize:
            cached.cache_clear()
    # What a stage leaves in a cycle, as the vault's writer does, is old by then, and Python seldom looks at the old.
    if sys.getallocatedblocks() > _WORTH_COLLECTING:
        gc.collect()
