"""Errors meant for the user's eyes. Each message is one line: what failed, and what to do."""


class MemoryTieredError(Exception):
    """The root of every error that the user can act on."""


class ConfigError(MemoryTieredError):
    """config.yaml cannot be used as it is."""


class StoreError(MemoryTieredError):
    """The store is missing, locked, damaged, or not ours."""


class NotFoundError(MemoryTieredError):
    """Nothing has that id or name."""


class RefusedError(MemoryTieredError):
    """The input was turned down, and nothing was written."""


class StaleVersionError(RefusedError):
    """The entry changed after the caller read it."""


class HubError(MemoryTieredError):
    """The hub cannot be used now. The store can, and its changes wait."""
