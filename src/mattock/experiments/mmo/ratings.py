"""OpenSkill ratings of a tournament's entries, and the lobbies that they lead to."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from openskill.models import PlackettLuce


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float  # the estimate of its skill. All begin at 25
    deviation: float  # of that estimate
    matches: int
    score: float | None  # its mean progress in percent, which depends on whom it met
    standard_error: float | None  # of that mean
    forfeits: int


class Ratings:
    def __init__(self, names: Sequence[str], random: np.random.Generator) -> None:
        self._names, self._random, self._model = names, random, PlackettLuce()
        self.ratings: list[Any] = [self._model.rating() for _ in names]
        self._scores: list[list[float | None]] = [[] for _ in names]

    def lobby(self, size: int) -> list[int]:
        """One who has played least, and those nearest in rating. Each is drawn from its uncertainty."""
        random, ratings = self._random, self.ratings
        anchor = np.argmin([len(scores) + random.random() for scores in self._scores])
        drawn = random.normal([each.mu for each in ratings], [each.sigma for each in ratings])
        return [int(entry) for entry in np.argsort(np.abs(drawn - drawn[anchor]), kind="stable")[:size]]

    def record(self, entries: Sequence[int], scores: Sequence[float | None]) -> None:
        """None is a forfeit. Lots break ties, as the model rates joint winners below those they beat."""
        keys = [(math.inf if score is None else -score, self._random.random()) for score in scores]
        ranks = [sorted(keys).index(key) for key in keys]
        rated = self._model.rate([[self.ratings[entry]] for entry in entries], ranks=ranks)
        for entry, score, [rating] in zip(entries, scores, rated, strict=True):
            self.ratings[entry] = rating
            self._scores[entry].append(score)

    def leaderboard(self) -> list[Standing]:
        standings = []
        for name, rating, results in zip(self._names, self.ratings, self._scores, strict=True):
            scores = [score for score in results if score is not None]
            mean = statistics.fmean(scores) if scores else None
            error = statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None
            standings.append(
                Standing(name, rating.mu, rating.sigma, len(results), mean, error, len(results) - len(scores))
            )
        return sorted(standings, key=lambda each: -each.rating)
