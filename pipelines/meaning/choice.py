"""Which models the settings name. Nothing here needs the extra."""

from memory_tiered.config import MeaningConfig
from memory_tiered.storage.store import hashed

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DOWNLOAD_MB = {EMBEDDER: 480, RERANKER: 92}


def label(config: MeaningConfig) -> str:
    """The name that vectors are stored under. Two servers may well mean different models by one name."""
    return f"{config.name} at {hashed(config.base_url)[:8]}" if config.is_remote else config.name or EMBEDDER
