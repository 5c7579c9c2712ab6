"""Samplers choose which of a curriculum's tasks are played next, and hear how they went."""

import inspect
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.loading import load_object
from mattock.tasks.curriculum import Curriculum
from mattock.tasks.neighbors import nearest_neighbors


class TaskOutcome(NamedTuple):
    """How one attempt at a task ended."""

    task: int  # its index in the curriculum
    progress: float  # the best that was reached, from 0 to 1
    completed: bool
    signals: int  # how many of its rewards were not 0


class Sampler(Protocol):
    """Built as `Sampler(curriculum)`."""

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.integer]:
        """The indices of `count` tasks. Draw from `rng` alone, so that a seed fixes the run."""

    def record(self, outcomes: Sequence[TaskOutcome]) -> None:
        """Hear of attempts that have ended."""


class FixedWeights:
    """Draws each task in proportion to its weight."""

    def __init__(self, curriculum: Curriculum) -> None:
        relative = curriculum.weights / curriculum.weights.max()  # huge weights would overflow their sum
        self.probabilities = relative / relative.sum()

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.integer]:
        return rng.choice(len(self.probabilities), count, p=self.probabilities)

    def record(self, outcomes: Sequence[TaskOutcome]) -> None:
        """Outcomes change nothing."""


class Uniform(FixedWeights):
    """Draws evenly among the tasks whose weight is above 0."""

    def __init__(self, curriculum: Curriculum) -> None:
        self.probabilities = (curriculum.weights > 0) / np.count_nonzero(curriculum.weights)


class LearningProgress(Uniform):
    """Favours the tasks whose progress has lately been rising or falling fastest for each attempt.

    An attempt's surprise is its progress less the task's running mean. Luck cancels in a sum of surprises,
    and learning or forgetting does not. A large curriculum gives each task few attempts, so a task also
    counts those of its nearest neighbours by embedding. The share `explore` is always drawn evenly.
    """

    _MEAN_KEEPS = 0.9  # at each attempt, so that a task's mean is of about its last 10
    _HALF_LIFE_PER_TASK, _LEAST_HALF_LIFE = 4, 128  # of a surprise, in outcomes of any task
    _NEIGHBORS, _NEIGHBOR_WEIGHT = 8, 0.25
    _DOUBT = 2.0  # unsurprising attempts that every task starts with, so that one fluke counts for little
    _LEAST_RATE = 1e-4  # keeps the draw even while nothing is changing

    def __init__(self, curriculum: Curriculum, explore: float = 0.25) -> None:
        super().__init__(curriculum)
        self._even, self._explore = self.probabilities, checks.number("explore", explore, 0, 1)
        in_use = int(np.count_nonzero(self._even))
        self._half_life = max(self._HALF_LIFE_PER_TASK * in_use, self._LEAST_HALF_LIFE)
        self._mean, self._mean_mass, self._surprise, self._attempts = np.zeros((4, len(curriculum)))
        self._neighbors = np.empty((len(curriculum), 0), np.intp)
        if curriculum.embeddings is not None:
            # In a small curriculum even the nearest task may be unlike, and each has attempts enough.
            count = min(self._NEIGHBORS, len(curriculum) // (4 * self._NEIGHBORS))
            self._neighbors = nearest_neighbors(curriculum.embeddings, count)

    def record(self, outcomes: Sequence[TaskOutcome]) -> None:
        if not outcomes:
            return
        tasks, size = np.array([outcome.task for outcome in outcomes]), len(self._mean)
        attempts = np.bincount(tasks, minlength=size)
        progress = np.bincount(tasks, [outcome.progress for outcome in outcomes], size)
        surprise, has_mean = progress - attempts * self._mean, self._mean_mass > 0
        self._mean_mass = self._mean_mass * self._MEAN_KEEPS**attempts + attempts
        self._mean += surprise / np.maximum(self._mean_mass, 1)
        kept = 0.5 ** (len(outcomes) / self._half_life)
        self._surprise = kept * self._surprise + has_mean * surprise
        self._attempts = kept * self._attempts + has_mean * attempts
        rates = np.abs(self._pooled(self._surprise)) / (self._pooled(self._attempts) + self._DOUBT)
        favor = self._even * (rates + self._LEAST_RATE)
        self.probabilities = self._explore * self._even + (1 - self._explore) * favor / favor.sum()

    def _pooled(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        pooled: NDArray[np.float64] = values + self._NEIGHBOR_WEIGHT * values[self._neighbors].sum(axis=1)
        return pooled


SAMPLERS: dict[str, Callable[[Curriculum], Sampler]] = {
    "weights": FixedWeights,
    "uniform": Uniform,
    "progress": LearningProgress,
}


class _Checked:
    """A user's sampler, whose mistakes are named before they can index anything."""

    def __init__(self, kind: Callable[[Curriculum], Sampler], name: str, curriculum: Curriculum) -> None:
        try:
            inspect.signature(kind).bind(curriculum)
        except (TypeError, ValueError):
            raise InputError(f"the sampler {name} must be a class that is built from a curriculum") from None
        self._sampler, self._name, self._size = kind(curriculum), name, len(curriculum)
        for method, parameters in (("sample", ("count", "rng")), ("record", ("outcomes",))):
            try:
                inspect.signature(getattr(self._sampler, method)).bind(*parameters)
            except (AttributeError, TypeError):
                raise InputError(
                    f"the sampler {name} needs a method {method}({', '.join(parameters)})"
                ) from None

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.integer]:
        drawn = self._sampler.sample(count, rng)
        try:
            tasks = np.asarray(drawn)
        except ValueError:  # ragged
            tasks = np.asarray(drawn, object)
        if tasks.shape != (count,) or (count and tasks.dtype.kind not in "iu"):
            raise InputError(
                f"the sampler {self._name} must return {count} integers, the indices of tasks, "
                f"not {tasks.dtype} values of the shape {tasks.shape}"
            )
        if (strays := tasks[(tasks < 0) | (tasks >= self._size)]).size:
            raise InputError(
                f"the sampler {self._name} drew task {strays[0]}, but tasks run from 0 to {self._size - 1}"
            )
        return tasks.astype(np.int64)

    def record(self, outcomes: Sequence[TaskOutcome]) -> None:
        self._sampler.record(outcomes)


def make_sampler(source: str | Callable[[Curriculum], Sampler], curriculum: Curriculum) -> Sampler:
    """From "weights", "uniform", "progress", `my_file.py:Class`, or the class itself."""
    if callable(source):
        return _Checked(source, getattr(source, "__name__", repr(source)), curriculum)
    if isinstance(source, str) and source.lower() in SAMPLERS:
        return SAMPLERS[source.lower()](curriculum)
    if isinstance(source, str) and (":" in source or source.endswith(".py")):
        return _Checked(load_object(source), source, curriculum)
    raise unknown_name("sampler", source, [*SAMPLERS, "my_file.py:Class"])
