"""What a scenario sees of its worlds after a step."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.engine.batch import Batch
from mattock.engine.senses import logged_kinds
from mattock.engine.sightings import ENTITY_FEATURES, NEAREST_ENTITIES, list_nearest_mobs
from mattock.engine.state import NOBODY
from mattock.jit import Pool, f32
from mattock.tasks.seats import Seats


class Step(Seats):
    """Every array has a row for each seat, but `memory` has one for each world."""

    def __init__(
        self,
        batch: Batch,
        ticks: NDArray[np.int64],
        elapsed: NDArray[np.int64],
        memory: NDArray[np.void],
        kept: dict[Any, NDArray[Any]],
    ) -> None:
        super().__init__(batch.players.shape[1], ticks, kept)
        self.batch = batch
        self.elapsed = elapsed  # ticks since the episode began
        self.memory = memory  # the scenario's own, by name; writable
        self.seats = batch.players.reshape(-1)  # the engine's own records
        self._kinds: int | None = None

    def _has_events(self, kinds: int) -> bool:
        """Of the kinds whose bits are set. Far cheaper than reading `events`."""
        if self._kinds is None:
            self._kinds = logged_kinds(self.batch.pool)
        return bool(self._kinds & kinds)

    @cached_property
    def event_seats(self) -> NDArray[np.int64]:
        """The seat of each event's actor, or -1."""
        actors = self.events["actor"]
        return np.where(actors == NOBODY, NOBODY, self.events["world"] * self.players + actors)

    @cached_property
    def events(self) -> NDArray[np.void]:
        """One row for each event in any world: world, kind, actor, object, count, position and tick."""
        self._kinds = logged_kinds(self.batch.pool)  # a hook may yet change the log, and the two must agree
        return self.batch.events()

    @cached_property
    def mobs(self) -> NDArray[np.float32]:
        """As the "mobs" observation: the nearest, each as id, distance ahead, right and up, and health."""
        rows = np.zeros((self.size, NEAREST_ENTITIES, ENTITY_FEATURES), np.float32)
        list_nearest_mobs(self.batch.pool, Pool.over(rows, f32))
        return rows

    @property
    def position(self) -> NDArray[np.float64]:
        return _as_rows(self.seats["body"]["position"])

    @property
    def velocity(self) -> NDArray[np.float64]:
        return _as_rows(self.seats["body"]["velocity"])

    @property
    def yaw(self) -> NDArray[np.float64]:
        return np.array(self.seats["body"]["yaw"])

    @property
    def pitch(self) -> NDArray[np.float64]:
        return np.array(self.seats["body"]["pitch"])

    @property
    def on_ground(self) -> NDArray[np.bool_]:
        return np.array(self.seats["body"]["on_ground"])

    @property
    def health(self) -> NDArray[np.float64]:
        return np.array(self.seats["vitals"]["health"])

    @property
    def food(self) -> NDArray[np.int64]:
        return np.array(self.seats["hunger"]["food"], np.int64)


def _as_rows(vectors: NDArray[Any]) -> NDArray[np.float64]:
    return vectors.copy().view(np.float64).reshape(-1, 3)
