"""A task that has been proposed, and what became of it."""

from dataclasses import dataclass
from enum import StrEnum

from mattock.errors import MattockError


class Fate(StrEnum):
    WAITING = "not played"
    BAD_REPLY = "does not parse"
    RAISES = "raises"
    UNKNOWN_NAME = "unknown name"
    INVALID = "invalid"
    DUPLICATE = "duplicate"
    MET_AT_ONCE = "met at once"
    NO_PROGRESS = "no progress"
    NO_SPREAD = "always the same"
    OUTDONE = "outdone"
    KEPT = "kept"


class Dropped(MattockError):
    def __init__(self, fate: Fate, why: str) -> None:
        super().__init__(why)
        self.fate = fate


@dataclass
class Candidate:
    number: int
    parent: int | None  # None for a task of the starting curriculum
    formula: str | None = None
    fate: Fate = Fate.WAITING
    why: str | None = None
    learnability: float | None = None
    progress: float | None = None  # the mean of the best that each attempt reached
    completion_rate: float | None = None
    attempts: int = 0
    theme: str | None = None
    terms: int | None = None
    ticks: float | None = None  # the median tick at which an attempt that gained reached its best
