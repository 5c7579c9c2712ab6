"""What measures need of a step, in any game."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


class Seats:
    """Every array has a row for each seat: each player of the first world, then of the second, and so on."""

    def __init__(self, players: int, ticks: NDArray[np.int64], kept: dict[Any, NDArray[Any]]) -> None:
        self.size, self.players = len(ticks), players  # the seats in all, and in each world
        self.ticks = ticks  # that this step ran; 0 for a player who has finished
        self._all_ran = np.count_nonzero(ticks) == self.size  # the usual case, which needs no mask
        self.kept = kept  # by each stateful measure
        self.results: dict[Any, NDArray[Any]] = {}

    def _only(self, seats: NDArray[np.bool_]) -> Self:
        """The same step for the seats of some worlds. Stateful measures stand still in the others."""
        narrowed = object.__new__(type(self))
        vars(narrowed).update(vars(self), ticks=self.ticks * seats, asked=seats, results=dict(self.results))
        narrowed._all_ran = False
        return narrowed

    @cached_property
    def asked(self) -> NDArray[np.bool_]:
        """A costly measure may give anything for the other seats."""
        return np.ones(self.size, np.bool_)

    @cached_property
    def world(self) -> NDArray[np.int64]:
        """The world of each seat, so `step.memory[name][step.world]` has a row for each seat."""
        return np.arange(self.size) // self.players

    @cached_property
    def player(self) -> NDArray[np.int64]:
        """The index of each seat's player."""
        return np.arange(self.size) % self.players

    @property
    def _world_ran(self) -> NDArray[np.bool_]:
        """Whether each seat's world ran in this step. Things still happen to a player who has finished."""
        ran = self.ticks > 0
        return (
            ran if self.players == 1 else np.repeat(ran.reshape(-1, self.players).any(axis=1), self.players)
        )
