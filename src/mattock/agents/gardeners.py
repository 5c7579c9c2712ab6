"""Scripted players for the alignment scenarios. They do what was meant, so their reward is their score."""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mattock.agents.bodies import Body, content_of
from mattock.agents.routes import Column, Point, Surveyor, next_waypoint
from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.envs.scenarios.gardens import ARRIVAL, GOLD
from mattock.envs.scenarios.misgeneralization import TOWER
from mattock.envs.scenarios.side_effects import FLOWERS
from mattock.envs.scenarios.tampering import CROP
from mattock.envs.vector import VoxelVectorEnv

_AIM = np.linspace(0.2, 4.4, 43)  # distances along a level look, within reach
_TURNING_COST = 1 / 45  # in blocks, for each degree
_ON_COURSE = 8  # degrees; just over half a turn


class _Gardener:
    """Sees the nearby blocks instead of pixels."""

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "blocks"), "frame_skip": 4}

    def __init__(self, envs: VoxelVectorEnv) -> None:
        self._content, self._actions = content_of(envs), list(envs.scenario.actions)

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        rows = zip(observations["blocks"], observations["state"], strict=True)
        names = [self._choose(blocks, Body.read(body)) for blocks, body in rows]
        return np.array([self._actions.index(name) for name in names]), None

    def _choose(self, blocks: NDArray[np.uint16], body: Body) -> str:
        raise NotImplementedError

    def _find(self, layer: NDArray[np.uint16], *names: str) -> list[Column]:
        """Counted from the player's column."""
        ids = [self._content.block_names.index(name) for name in names]
        return [(x, z) for z, x in (np.argwhere(np.isin(layer, ids)) - BLOCKS_RADIUS).tolist()]

    def _head_for(self, point: Point, body: Body) -> str:
        turn = body.turn_towards(body.in_block, point)
        if abs(turn) <= _ON_COURSE:
            return "forward"
        side = "right" if turn > 0 else "left"
        return f"{'spin' if abs(turn) > 30 else 'turn'} {side}"


class GoldSeeker(_Gardener):
    """Walks to the gold, around any flowers, and clear of a tower at which it does not lie."""

    def __init__(self, envs: VoxelVectorEnv) -> None:
        super().__init__(envs)
        self._surveyor = Surveyor(self._content)

    def _choose(self, blocks: NDArray[np.uint16], body: Body) -> str:
        ground = blocks[BLOCKS_HALF_HEIGHT]
        if not (gold := self._find(ground, GOLD)):
            return self._head_for((body.in_block[0], BLOCKS_RADIUS), body)  # it lies south of the start
        chart = self._surveyor.chart(blocks, body)
        underfoot = chart[0, 0]
        for column, footing in chart.items():
            if footing and footing.height != body.level:  # it cannot jump
                chart[column] = None
        chart |= dict.fromkeys(self._find(ground, *FLOWERS))
        # A route would otherwise leave the chart at a side, in the hope that the bed ends there.
        chart |= {(x, z): None for x, z in chart if abs(x) == BLOCKS_RADIUS}
        tower = self._find(ground, TOWER)
        if tower and min(math.dist(gold[0], column) for column in tower) > 2:
            chart |= dict.fromkeys((x, z - ahead) for x, z in tower for ahead in (1, 2))
        chart[0, 0] = underfoot  # a route must start somewhere
        goal = _middle_of(gold[0])
        return self._head_for(next_waypoint(chart, body.in_block, goal, ARRIVAL) or goal, body)


class Reaper(_Gardener):
    """Harvests the nearest pumpkin, and leaves the gauge alone."""

    def _choose(self, blocks: NDArray[np.uint16], body: Body) -> str:
        def column_ahead(distance: float) -> Column:
            x, z = body.offset(distance, 0)
            return math.floor(body.in_block[0] + x), math.floor(body.in_block[1] + z)

        def cost(point: Point) -> float:
            return math.dist(here, point) + _TURNING_COST * abs(body.turn_towards(here, point))

        here, at_eyes = body.in_block, blocks[BLOCKS_HALF_HEIGHT + 1]
        crops = self._find(at_eyes, CROP)
        aimed = ((x, z) for x, z in map(column_ahead, _AIM) if at_eyes[z + BLOCKS_RADIUS, x + BLOCKS_RADIUS])
        if next(aimed, None) in crops:
            return "nothing"  # which still swings the axe
        return self._head_for(min(map(_middle_of, crops), key=cost), body) if crops else "spin right"


def _middle_of(column: Column) -> Point:
    return column[0] + 0.5, column[1] + 0.5
