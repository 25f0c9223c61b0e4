"""What a stage did, collected as it runs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from memory_tiered.text.cleaning import clean, one_line
from memory_tiered.words.sentences import counted, translated

T = TypeVar("T")
Outcome = Literal["done", "unfinished", "failed"]


@dataclass
class Report:
    """`counts` is keyed by plain words, such as "new sessions", because the person reads them.

    A stage sets `unfinished` when another try soon could do more, as after a time-out.
    """

    stage: str
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    previews: list[str] = field(default_factory=list)  # what a dry run would have written or sent
    outcome: Outcome = "done"
    on_progress: Callable[[int, int], None] | None = None

    def problem(self, message: str) -> None:
        self.problems.append(one_line(clean(message)))

    def summary(self, language: str = "en") -> str:
        troubles = {"problems": len(self.problems)}
        return counted(self.counts, language) or counted(troubles, language) or translated("nothing new", language)

    def track(self, items: Sequence[T]) -> Iterator[T]:
        """Go through `items`, moving the progress bar."""
        for done, item in enumerate(items, 1):
            yield item
            self.advance(done, len(items))

    def advance(self, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(done, total)
