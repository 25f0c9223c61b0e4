"""Which of the store's tables travel, and as what. A test fails for a table that is named nowhere here."""

from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]
Name = list[Any]  # the values of a row's key


@dataclass(frozen=True)
class Travelling:
    """Each row of the table is one document."""

    table: str
    key: tuple[str, ...]  # these columns hold no words of the person's, because a name outlives its row
    about: tuple[str, ...] = ()  # the columns that hold an entry's or a turn's id; their seals cover the row
    only: str = "1"  # the condition for a row to travel
    local: tuple[str, ...] = ()  # the columns that stay behind
    lasts: bool = False  # no row is deleted only because the hub has it no more


# The other open questions are found again by each machine's own night, and some are about its files.
_QUESTIONS = (
    "kind != 'lost' AND (status != 'open' OR not_before != ''"
    " OR kind IN ('conflict', 'edit_clash', 'two_wordings', 'same_project'))"
)

# Each comes after those that it refers to, and a tombstone or a seal comes before all that it bears on.
KINDS = {
    each.table: each
    for each in (
        Travelling("machines", ("name",), local=("own",), lasts=True),
        Travelling("id_blocks", ("first",), lasts=True),
        Travelling("forgotten", ("key",), lasts=True),
        Travelling("shared_seals", ("mark", "machine")),
        Travelling("projects", ("key",)),
        Travelling("entries", ("key",), ("id",), lasts=True),
        Travelling("turns", ("key",), ("entry",), lasts=True),
        Travelling("evidence", ("entry", "turn"), ("entry", "turn")),
        Travelling("supports", ("entry", "lesson"), ("entry", "lesson")),
        Travelling("links", ("entry", "other"), ("entry", "other")),
        Travelling("imports", ("key",), ("entry",)),
        Travelling("recalls", ("key",), ("session",)),
        # One that awaits merging stays with the model that proposed it.
        Travelling("proposals", ("key",), ("turn",), only="status = 'candidate'"),
        Travelling("distilled", ("lesson",), ("lesson",)),
        Travelling("holds", ("entry",), ("entry",), only="confirmed"),
        Travelling("own_notes", ("page",), ("entry",)),
        Travelling("questions", ("key",), ("entry", "other", "turn"), only=_QUESTIONS, local=("id",)),
    )
}
MEMBERSHIP = ("machines", "id_blocks")

# These travel inside another table's document: the table, its column that is referred to, and the referring column.
PARTS = {
    "versions": ("entries", "id", "entry"),
    "sessions": ("entries", "id", "entry"),
    "feedback": ("entries", "id", "entry"),
    "former_names": ("projects", "name", "project"),
}

LOCAL = (
    # Made again from the rest.
    "index_*", "wordings", "vectors", "proposal_vectors", "translations", "exposed",
    # This machine's folders, files and nights.
    "project_roots", "project_globs", "project_clues", "vault_files", "vault_links", "vault_inbox", "transcripts",
    "note_files", "note_statements", "stage_runs", "offers", "old_extracts", "state", "changes", "sqlite_sequence",
    # Its ids, and its dealings with the hub.
    "counters", "id_ranges", "former_ids", "hub_*",
)  # fmt: skip
