"""`Dealer`: lets a sampler choose the task of each episode, in a game whose seeds pick the tasks."""

from collections.abc import Callable, Sequence

import numpy as np

from mattock.tasks.curriculum import Curriculum
from mattock.tasks.samplers import Sampler, TaskOutcome, make_sampler
from mattock.tasks.task_stats import TaskStats


class Dealer:
    """A seed picks the task at its remainder, so the seed alone still fixes an episode."""

    def __init__(self, curriculum: Curriculum, sampler: str | Callable[[Curriculum], Sampler]) -> None:
        self._count, self._sampler = len(curriculum), make_sampler(sampler, curriculum)
        self.task_stats = TaskStats(curriculum.names)

    def deal(self, seed: int, rng: np.random.Generator) -> int:
        """A seed near this one that picks the sampler's choice."""
        return seed - seed % self._count + int(self._sampler.sample(1, rng)[0])

    def record(self, seeds: Sequence[int], scores: Sequence[float], signals: Sequence[int]) -> None:
        """Of episodes that have ended. A score of 1 completes a task."""
        outcomes = [
            TaskOutcome(seed % self._count, min(max(score, 0.0), 1.0), score >= 1, count)
            for seed, score, count in zip(seeds, scores, signals, strict=True)
        ]
        self._sampler.record(outcomes)
        self.task_stats.record(outcomes)
