"""The process that the hook leaves behind when `sealed` has changed: it brings the store and the vault in step."""

from memory_app.refresh import refresh
from memory_tiered import opening
from memory_tiered.config import load_config


def main() -> None:
    with opening.for_writing(load_config()) as store:
        refresh(store)
