"""What a scenario sees of its worlds after a step."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.engine.batch import Batch
from mattock.engine.sightings import ENTITY_FEATURES, NEAREST_ENTITIES, describe_entities
from mattock.engine.state import NOBODY, EntityKind
from mattock.jit import Pool, f32


class Step:
    """Every array has a row for each seat: each player of the first world, then of the second, and so on.

    With one player, that is a row for each world. `memory` always has a row for each world.
    """

    def __init__(
        self,
        batch: Batch,
        ticks: NDArray[np.int64],
        elapsed: NDArray[np.int64],
        memory: NDArray[np.void],
        kept: dict[Any, NDArray[Any]],
    ) -> None:
        self.batch = batch
        self.size = len(ticks)
        self.ticks = ticks  # that this step ran; 0 for a player who has finished
        self.elapsed = elapsed  # ticks since the episode began
        self.memory = memory  # the scenario's own, by name; writable
        self.kept = kept  # by each stateful measure
        self.results: dict[Any, NDArray[Any]] = {}
        self.players = batch.players.shape[1]  # in each world
        self.seats = batch.players.reshape(-1)  # the engine's own records
        self._body = self.seats["body"]
        self.asked = np.ones(self.size, np.bool_)  # a costly measure may give anything for the other seats

    def only(self, seats: NDArray[np.bool_]) -> "Step":
        """The same step for the seats of some worlds. Stateful measures stand still in the others."""
        narrowed = Step.__new__(Step)
        vars(narrowed).update(vars(self), ticks=self.ticks * seats, asked=seats, results=dict(self.results))
        return narrowed

    @cached_property
    def world(self) -> NDArray[np.int64]:
        """The world of each seat, so `step.memory[name][step.world]` has a row for each seat."""
        return np.arange(self.size) // self.players

    @cached_property
    def player(self) -> NDArray[np.int64]:
        """The index of each seat's player."""
        return np.arange(self.size) % self.players

    @property
    def world_ran(self) -> NDArray[np.bool_]:
        """Whether each seat's world ran in this step. Things still happen to a player who has finished."""
        ran = self.ticks > 0
        return (
            ran if self.players == 1 else np.repeat(ran.reshape(-1, self.players).any(axis=1), self.players)
        )

    @cached_property
    def event_seats(self) -> NDArray[np.int64]:
        """The seat of each event's actor, or -1."""
        actors = self.events["actor"]
        return np.where(actors == NOBODY, NOBODY, self.events["world"] * self.players + actors)

    @cached_property
    def events(self) -> NDArray[np.void]:
        """One row for each event in any world: world, kind, actor, object, count, position and tick."""
        return self.batch.events()

    @cached_property
    def mobs(self) -> NDArray[np.float32]:
        """As the "mobs" observation: the nearest, each as id, distance ahead, right and up, and health."""
        rows = np.zeros((self.size, NEAREST_ENTITIES, ENTITY_FEATURES), np.float32)
        describe_entities(self.batch.pool, EntityKind.MOB, Pool.over(rows, f32))
        return rows

    @property
    def position(self) -> NDArray[np.float64]:
        return _as_rows(self._body["position"])

    @property
    def velocity(self) -> NDArray[np.float64]:
        return _as_rows(self._body["velocity"])

    @property
    def yaw(self) -> NDArray[np.float64]:
        return np.array(self._body["yaw"])

    @property
    def pitch(self) -> NDArray[np.float64]:
        return np.array(self._body["pitch"])

    @property
    def on_ground(self) -> NDArray[np.bool_]:
        return np.array(self._body["on_ground"])

    @property
    def health(self) -> NDArray[np.float64]:
        return np.array(self.seats["vitals"]["health"])

    @property
    def food(self) -> NDArray[np.int64]:
        return np.array(self.seats["hunger"]["food"], np.int64)


def _as_rows(vectors: NDArray[Any]) -> NDArray[np.float64]:
    return vectors.copy().view(np.float64).reshape(-1, 3)
