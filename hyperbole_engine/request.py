"""What a caller asks of a rewrite, and its limits."""

from dataclasses import dataclass
from functools import cached_property

from .errors import InputError
from .figures import Figure
from .records import LEVELS, RANKERS, Level, RankerName
from .text.words import words

MAX_SUGGESTIONS = 20
MAX_AVOID = 1000
MAX_RECENT = 100


@dataclass(frozen=True)
class Request:
    level: Level = "strong"
    n: int = 3
    avoid: tuple[str, ...] = ()
    ranker: RankerName = "learned"
    recent: tuple[str, ...] = ()  # Replacements that were accepted lately. They rank lower.
    figures: tuple[Figure, ...] = ()  # The writer's own.
    quick: bool = False  # A third of the search, for a side dish.
    among: int = 1  # The sentences that share the request, and so the width of its search.

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise InputError(f"unknown level {self.level!r}; choose from {', '.join(LEVELS)}")
        if self.ranker not in RANKERS:
            raise InputError(f"unknown ranker {self.ranker!r}; choose from {', '.join(RANKERS)}")
        if not 1 <= self.n <= MAX_SUGGESTIONS:
            raise InputError(f"n is {self.n}; ask for 1 to {MAX_SUGGESTIONS} suggestions")
        if len(self.avoid) > MAX_AVOID:
            raise InputError(f"{len(self.avoid)} phrases to avoid; the limit is {MAX_AVOID}")
        if len(self.recent) > MAX_RECENT:
            raise InputError(f"{len(self.recent)} recent replacements; the limit is {MAX_RECENT}")

    @cached_property
    def _avoided(self) -> set[tuple[str, ...]]:
        return {tuple(words(phrase)) for phrase in self.avoid}

    def allows(self, replacement: str) -> bool:
        """Whether it has no phrase to avoid: word for word, whatever the case and punctuation."""
        found = tuple(words(replacement)) if self.avoid else ()
        return not any(found[start:end] in self._avoided for end in range(len(found) + 1) for start in range(end))
