"""What a scenario sees of its worlds after a step."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from mattock.engine.batch import Batch
from mattock.engine.senses import ENTITY_FEATURES, NEAREST_ENTITIES, describe_entities
from mattock.engine.state import EntityKind
from mattock.jit import Pool, f32


class Step:
    """Every array has one row for each world, and tells of that world's player."""

    def __init__(
        self,
        batch: Batch,
        ticks: NDArray[np.int64],
        elapsed: NDArray[np.int64],
        memory: NDArray[np.void],
        kept: dict[Any, str],
    ) -> None:
        self.batch = batch
        self.size = len(ticks)
        self.ticks = ticks  # that this step ran
        self.elapsed = elapsed  # ticks since the episode began
        self.memory = memory  # the scenario's own, by name; writable
        self.kept = kept  # the field of `memory` in which each stateful measure keeps its value
        self.results: dict[Any, NDArray[Any]] = {}
        self._body = batch.players[:, 0]["body"]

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
        return structured_to_unstructured(self._body["position"], copy=True)

    @property
    def velocity(self) -> NDArray[np.float64]:
        return structured_to_unstructured(self._body["velocity"], copy=True)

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
        return np.array(self.batch.players[:, 0]["vitals"]["health"])

    @property
    def food(self) -> NDArray[np.int64]:
        return np.array(self.batch.players[:, 0]["hunger"]["food"], np.int64)
