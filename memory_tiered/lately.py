"""Caches of what was made of whole texts. They are large, so a night empties those that its next stage cannot use."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

_P = ParamSpec("_P")
_T = TypeVar("_T")
_CACHES: list[Any] = []


def remembered(most: int) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """As `lru_cache`."""

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        _CACHES.append(cached := lru_cache(most)(function))
        return cast(Callable[_P, _T], cached)

    return decorate


def empty_the_full() -> None:
    """A full cache has dropped the first texts, and a stage that starts from those would drop the rest unused."""
    for cached in _CACHES:
        if cached.cache_info().currsize == cached.cache_info().maxsize:
            cached.cache_clear()
