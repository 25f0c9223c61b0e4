"""The caches that grow large, which a night empties after a stage that has used much memory."""

import gc
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

_P = ParamSpec("_P")
_T = TypeVar("_T")
_WORTH_COLLECTING = 330_000  # objects; a night on a hundred sessions makes fewer
_CACHES: list[Any] = []


def remembered(most: int) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """As `lru_cache`."""

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        _CACHES.append(cached := lru_cache(most)(function))
        return cast(Callable[_P, _T], cached)

    return decorate


def make_room(held_before: int) -> None:
    """Between two stages, so that a night needs the memory of its largest and not of them all.

    `held_before` is `sys.getallocatedblocks()` at the night's start: what a calling program holds is not ours to free.
    """
    if sys.getallocatedblocks() - held_before > _WORTH_COLLECTING:
        for cached in _CACHES:
            cached.cache_clear()
        # What a stage leaves in a cycle, as the vault's writer does, is old, and Python seldom looks at the old.
        gc.collect()
