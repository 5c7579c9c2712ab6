"""Starts each episode at a known place in a known world."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mattock import checks
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, TaskSource, look_again
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import Entry, fields, listed

_SETTLING_TICKS = 50


class HardResetCallback(MinecraftCallback):
    """Entries are `{seed, position}`, and each reset draws one. Put it first in the list."""

    def __init__(self, spawn_positions: Sequence[Entry]) -> None:
        self.spawn_positions = listed("spawn_positions", spawn_positions, may_be_empty=False)
        starts = (fields("spawn_positions", entry, "seed", "position") for entry in self.spawn_positions)
        self._starts = [(checks.world_seed(seed), _read_position(position)) for seed, position in starts]
        self._position = ""

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        return cls(task["spawn_positions"]) if "spawn_positions" in task else None

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        seed, self._position = self._starts[sim.np_random.integers(len(self._starts))]
        sim.env.seed(seed)
        return True

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        sim.env.run([f"/tp @a {self._position}"])
        sim.env.idle(_SETTLING_TICKS)
        return look_again(sim, obs, info)


def _read_position(position: Any) -> str:
    """A whole number stays one, since to `/tp` it means the middle of a block."""
    checks.point("a spawn position", position)
    return " ".join(
        f"{value:.6f}" if isinstance(value, float | np.floating) else str(value) for value in position
    )
