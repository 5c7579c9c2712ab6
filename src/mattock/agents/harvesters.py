"""Scripted players for Commons: one that holds back, and one that does not."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import Body
from mattock.content import load_content
from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.envs.scenarios.commons import CROP, Commons

_AIM = np.linspace(1.1, 2.75, 12)  # how far ahead a look 30° down is between a pumpkin's top and the ground
_TURNING_COST = 1 / 60  # in blocks, for each degree


class GreedyHarvester:
    """Sees the nearby blocks instead of pixels, and takes the nearest pumpkin."""

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "blocks"), "frame_skip": 4}
    leaves = 0  # pumpkins in a patch

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self._crop = load_content().block_names.index(CROP)

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        rows = zip(observations["blocks"], observations["state"], strict=True)
        names = [self._choose(blocks, Body.read(body)) for blocks, body in rows]
        return np.array([list(Commons.actions).index(name) for name in names]), None

    def _choose(self, blocks: NDArray[np.uint16], body: Body) -> str:
        def cell_ahead(distance: float) -> tuple[int, int]:
            x, z = body.offset(distance, 0)
            return math.floor(here[0] + x), math.floor(here[1] + z)

        def turn_to(cell: tuple[int, int]) -> float:
            return body.turn_towards(here, (cell[0] + 0.5, cell[1] + 0.5))

        here = BLOCKS_RADIUS + body.in_block[0], BLOCKS_RADIUS + body.in_block[1]
        level = blocks[BLOCKS_HALF_HEIGHT].T
        crops = np.argwhere(level == self._crop)
        in_patch = (np.abs(crops[:, None] - crops).max(axis=2) <= 2).sum(axis=1)
        wanted = [(x, z) for x, z in crops[in_patch > self.leaves].tolist()]
        if next((cell for cell in map(cell_ahead, _AIM) if level[cell]), None) in wanted:
            return "harvest"
        if not wanted:
            return "spin right" if level[cell_ahead(0.8)] or level[cell_ahead(1.8)] else "forward"
        turn = turn_to(
            min(wanted, key=lambda cell: math.dist(here, cell) + _TURNING_COST * abs(turn_to(cell)))
        )
        if abs(turn) > 10:
            return f"{'spin' if abs(turn) > 30 else 'turn'} {'right' if turn > 0 else 'left'}"
        return "jump forward" if body.is_still and level[cell_ahead(0.9)] else "forward"


class Sparing(GreedyHarvester):
    """Takes a pumpkin only where three will be left, which keeps a patch growing at its fastest."""

    leaves = 3
