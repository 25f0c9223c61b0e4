"""The language in which the vault and the review address the person."""

from collections import Counter

from memory_tiered.storage.store import Store
from memory_tiered.text.cleaning import language_of

_SAMPLE = 300


def language(store: Store) -> str:
    """The configured one, or else the one that the person has lately written most in."""
    if store.config.language:
        return store.config.language
    rows = store.conn.execute(
        "SELECT substr(text, 1, 200) FROM turns WHERE role = 'user' ORDER BY time DESC LIMIT ?", (_SAMPLE,)
    ).fetchall() or store.conn.execute(
        "SELECT substr(text, 1, 200) FROM entries WHERE tier = 'L2' ORDER BY number DESC LIMIT ?", (_SAMPLE,)
    )
    counts = Counter(language_of(row[0]) for row in rows)
    return counts.most_common(1)[0][0] if counts else "en"
