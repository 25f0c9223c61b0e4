import pytest

from memory_tiered.editing import importing
from memory_tiered.editing.author import Author
from memory_tiered.records import entries
from memory_tiered.report import Report


@pytest.fixture
def take(store):
    """Import what a reader yields. Gives the report and all the current entries."""

    def take(found, mine=False):
        report = Report("import")
        importing.save_all(store, Author("person" if mine else "import"), found, report)
        return report, entries.current(store)

    return take
