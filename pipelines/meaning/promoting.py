"""What promotion and clustering learn from meaning. With `embeddings` off or its model away, that is nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memory_tiered.errors import ConfigError
from memory_tiered.records import sessions
from memory_tiered.records.entries import Entry
from memory_tiered.records.sessions import StoredSession
from memory_tiered.report import Report
from memory_tiered.storage.store import Store
from memory_tiered.text.agreement import is_translation, may_agree
from pipelines.meaning import choice, stage
from pipelines.models.base import ModelError

if TYPE_CHECKING:
    from pipelines.meaning.nearness import Nearness

_WORTH_COMPARING = 0.6
_SAME = 0.77
_MOST_COMPARED = 12
_SAME_THEME = 0.5
_MOST_LINKS = 6


class Meanings:
    """For one run of promotion. `learn` calls the model; the rest only look up, and are safe in a transaction."""

    def __init__(self, store: Store, report: Report) -> None:
        self._store = store
        self._report = report
        self._nearness: Nearness | None = None
        config = store.config.embeddings
        self._is_on = config.is_on and not (config.is_remote and store.dry_run)

    def learn(self, texts: Sequence[str], source: StoredSession) -> None:
        is_remote = self._store.config.embeddings.is_remote
        if not (self._is_on and texts) or (is_remote and not sessions.may_leave(self._store, source)):
            return
        try:
            self._nearness = self._nearness or self._load()
            self._nearness.learn(texts)
        except (ModelError, ConfigError) as error:
            self._is_on = False
            self._report.problem(f"Lessons were compared by their words only. {error}")

    def near(self, text: str) -> list[str]:
        """The texts of lessons and proposals that may be about the same thing, closest first."""
        return list(self._nearness.near(text, _WORTH_COMPARING, _MOST_COMPARED)) if self._nearness else []

    def is_repeat(self, text: str, other: str) -> bool:
        close = self._nearness.near(text, _WORTH_COMPARING, _MOST_COMPARED) if self._nearness else {}
        if other not in close:
            return False
        # The model puts a technical sentence's translation no closer than a related rule, so the words must help.
        return (close[other] >= _SAME or is_translation(text, other)) and may_agree(text, other)

    def _load(self) -> "Nearness":
        stage.embed_missing(self._store, Report(self._report.stage), lessons_only=True)
        from pipelines.meaning.nearness import Nearness

        return Nearness(self._store, with_proposals=True)


def links(store: Store, lessons: Sequence[Entry]) -> dict[str, list[str]]:
    """By id, each lesson's closest lessons and itself. It uses stored vectors only."""
    if not (store.config.embeddings.is_on and choice.has_extra()):
        return {}
    from pipelines.meaning.nearness import Nearness

    ids = {lesson.text: lesson.id for lesson in lessons}
    near = Nearness(store, with_proposals=False).among(list(ids), _SAME_THEME, _MOST_LINKS)
    return {lesson.id: [ids[text] for text in near[lesson.text]] for lesson in lessons if lesson.text in near}
