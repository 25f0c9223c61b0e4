"""The store, and the Python API. Only the names in `__all__` are public: see docs/reference/python-api.md."""

TYPE_CHECKING = False  # importing `typing` would slow down every `memory_query`
if TYPE_CHECKING:
    from memory_tiered.api import Memory
    from memory_tiered.api_types import Added, Entity, Entry, Excerpt, Forgetting, Question, Version
    from memory_tiered.errors import (
        ConfigError,
        MemoryTieredError,
        NotFoundError,
        RefusedError,
        StaleVersionError,
        StoreError,
    )

__all__ = [
    "Added",
    "ConfigError",
    "Entity",
    "Entry",
    "Excerpt",
    "Forgetting",
    "Memory",
    "MemoryTieredError",
    "NotFoundError",
    "Question",
    "RefusedError",
    "StaleVersionError",
    "StoreError",
    "Version",
]


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that importing one small module of this package stays fast."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "api" if name == "Memory" else "errors" if name.endswith("Error") else "api_types"
    return getattr(__import__(f"{__name__}.{module}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__
