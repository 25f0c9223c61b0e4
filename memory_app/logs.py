"""The log file: bounded in size, and free of secrets."""

import logging

from memory_tiered.config import Config
from memory_tiered.text.cleaning import clean

log = logging.getLogger("memory_tiered")
log.addHandler(logging.NullHandler())
log.propagate = False


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return clean(super().format(record))


def start(config: Config) -> None:
    from logging.handlers import RotatingFileHandler  # slow to import, and most commands log nothing

    if any(isinstance(handler, RotatingFileHandler) for handler in log.handlers):
        return
    config.logs.mkdir(parents=True, exist_ok=True, mode=0o700)
    file = config.logs / "memory-tiered.log"
    handler = RotatingFileHandler(file, maxBytes=1_000_000, backupCount=2, encoding="utf-8", delay=True)
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s"))
    logging.raiseExceptions = False  # a full disk must not bury the real message under the log's own errors
    log.setLevel(logging.INFO)
    log.addHandler(handler)
