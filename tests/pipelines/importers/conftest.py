import pytest

from memory_tiered.editing import importing
from memory_tiered.records import entries
from memory_tiered.report import Report


@pytest.fixture
def take(store):
    """Import what a reader yields. Gives the report and all the current entries."""

    def take(found, **options):
        report = Report("import")
        importing.save_all(store, found, report, **options)
        return report, entries.current(store)

    return take
