"""Which models the settings name, and whether the extra is installed. Nothing here needs it."""

from importlib.util import find_spec

from memory_tiered.config import MeaningConfig
from memory_tiered.errors import ConfigError
from memory_tiered.storage.store import hashed

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DOWNLOAD_MB = {EMBEDDER: 480, RERANKER: 92}
INSTALL = "Finding by meaning needs an extra. Install 'memory-tiered[semantic]'."


def label(config: MeaningConfig) -> str:
    """The name that vectors are stored under. Two servers may well mean different models by one name."""
    return f"{config.name} at {hashed(config.base_url)[:8]}" if config.is_remote else config.name or EMBEDDER


def has_extra() -> bool:
    return find_spec("numpy") is not None


def require_extra() -> None:
    if not has_extra():
        raise ConfigError(INSTALL)
