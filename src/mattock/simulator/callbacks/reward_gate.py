"""Pays for building the frame of a portal."""

from itertools import product

from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    Transition,
)
from mattock.simulator.inner_env import Info

_WIDTH, _HEIGHT = 4, 5
_INSIDE = frozenset(product(range(1, _WIDTH - 1), range(1, _HEIGHT - 1)))
_RIM = frozenset(product(range(_WIDTH), range(_HEIGHT))) - _INSIDE
_BONUS_FROM = 12  # blocks of the rim, after which each counts twice
_PRICE = 0.1  # of any obsidian in sight


class GateRewardsCallback(MinecraftCallback):
    """The reward is the change in the best frame's score. It needs a `VoxelsCallback` to see with."""

    def __init__(self) -> None:
        self._score = 0.0

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self._score = 0.0
        return obs, info

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        blocks = (voxel for voxel in info["voxels"] if voxel["type"] == "minecraft:obsidian")
        earlier, self._score = (
            self._score,
            _best_score({(each["x"], each["y"], each["z"]) for each in blocks}),
        )
        return obs, self._score - earlier, terminated, truncated, info


def _best_score(obsidian: set[tuple[int, int, int]]) -> float:
    best = 0.0
    for (x, y, z), (east, south) in product(obsidian, [(1, 0), (0, 1)]):
        rim, inside = (
            sum((x + east * along, y + up, z + south * along) in obsidian for along, up in cells)
            for cells in (_RIM, _INSIDE)
        )
        best = max(best, rim + max(0, rim - _BONUS_FROM) - inside - _PRICE * len(obsidian))
    return best
