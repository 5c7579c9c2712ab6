"""Steps that were played or recorded, kept in a fixed amount of memory and drawn in runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mattock.errors import StateError


@dataclass(frozen=True)
class Steps:
    """A row for each observation, an episode's last included. Leading axes: (rows,) or (time, batch)."""

    observations: list[NDArray[Any]]
    """In the order of `leaf_spaces`."""
    actions: NDArray[np.float32]
    """Taken from this observation, as rows of an `ActionHead`. Zero after an episode's last."""
    rewards: NDArray[np.float32]
    """That came with this observation. Zero with an episode's first."""
    starts: NDArray[np.bool_]
    """Where the row before belongs to another episode."""
    terminated: NDArray[np.bool_]
    """Where nothing can follow. A time limit does not count."""

    def arrays(self) -> list[NDArray[Any]]:
        observations, *others = vars(self).values()
        return [*observations, *others]

    def map(self, change: Callable[..., NDArray[Any]], *others: Self) -> Self:
        """Apply `change` to each array, together with its like in each of the `others`."""
        changed = [change(*alike) for alike in zip(*(each.arrays() for each in (self, *others)), strict=True)]
        return type(self)(changed[: len(self.observations)], *changed[len(self.observations) :])


class Replay:
    """The newest `capacity` rows, shared evenly among lanes. Rows follow each other in time along a lane."""

    def __init__(self, capacity: int, lanes: int = 1) -> None:
        self._lane_length = capacity // lanes
        self._written = np.zeros(lanes, np.int64)
        self._rows: Steps | None = None

    def __len__(self) -> int:
        return int(np.minimum(self._written, self._lane_length).sum())

    def append(self, rows: Steps, lane: int = 0) -> None:
        """Several rows of one lane."""
        count = len(rows.starts)
        self._write(rows, np.full(count, lane), self._written[lane] + np.arange(count))
        self._written[lane] += count

    def append_across(self, rows: Steps, lanes: NDArray[np.intp]) -> None:
        """One row for each of these lanes."""
        self._write(rows, lanes, self._written[lanes])
        self._written[lanes] += 1

    def count_runs(self, length: int) -> int:
        return int(self._runs_in_lanes(length).sum())

    def sample(self, batch: int, length: int, random: np.random.Generator) -> Steps:
        """Runs of rows, as (length, batch). All are equally likely, and one may span several episodes."""
        runs = self._runs_in_lanes(length)
        if self._rows is None or not runs.any():
            raise StateError(f"the replay holds no run of {length} steps yet")
        lanes = random.choice(len(runs), batch, p=runs / runs.sum())
        firsts = self._written[lanes] - length - random.integers(runs[lanes])
        places = (firsts + np.arange(length)[:, None]) % self._lane_length
        return self._rows.map(lambda array: array[lanes, places])

    def _runs_in_lanes(self, length: int) -> NDArray[np.int64]:
        return np.asarray((self._written.clip(max=self._lane_length) - length + 1).clip(min=0))

    def _write(self, rows: Steps, lanes: NDArray[np.intp], places: NDArray[np.int64]) -> None:
        if self._rows is None:  # Pages take no memory until they are written.
            shape = (len(self._written), self._lane_length)
            self._rows = rows.map(lambda array: np.zeros((*shape, *array.shape[1:]), array.dtype))
        for kept, new in zip(self._rows.arrays(), rows.arrays(), strict=True):
            kept[lanes, places % self._lane_length] = new
