"""A scripted tree chopper: the yardstick for learned policies in Treechop."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import content_of
from mattock.content.rules import BLOCK_REACH
from mattock.engine.features import STATE_FEATURES
from mattock.engine.state import EYE_HEIGHT
from mattock.envs.scenario import WALKING_ACTIONS

NOTHING, FORWARD, JUMP, LEFT, RIGHT, UP, DOWN = range(len(WALKING_ACTIONS))

_TURN = 15  # degrees, for one action
_TURNS = np.arange(-11, 13)
_PITCHES = np.arange(-60, 31, _TURN)
_RAY_STEPS = np.linspace(0.1, BLOCK_REACH - 0.05, 45)
_LEAF_COST = 0.6  # in actions, for each ray step through leaves, which have to be dug first
_COST_WORTH_PAYING = 6  # beyond it, walking to the next trunk pays better
_PATIENCE = 12  # actions without digging or moving, after which it walks off


class Chopper:
    """Sees the nearby blocks instead of pixels, but has the same seven actions, each held for four ticks.

    It makes the fewest turns that bring a log under its aim, and walks to the nearest tree if none would.
    """

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "blocks"), "frame_skip": 4}
    _eye_height = EYE_HEIGHT

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        content = content_of(envs)
        rules = content.rules.blocks.array

        def by_block(of_states: NDArray[np.bool_]) -> NDArray[np.bool_]:
            return np.bincount(rules["block"], of_states) > 0

        self._is_log = by_block(content.state_mask("#logs"))
        self._is_leaves = by_block(content.state_mask("#leaves"))
        self._is_ground = by_block(rules["opaque"]) & ~self._is_log

    def initial_state(self, batch_size: int) -> NDArray[np.int64]:
        """How long each chopper has got nowhere."""
        return np.zeros(batch_size, np.int64)

    def act(
        self, observations: Any, state: NDArray[np.int64], reset: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        bodies = [dict(zip(STATE_FEATURES, row, strict=True)) for row in observations["state"].tolist()]
        busy = np.array([body["dig_progress"] > 0 or body["speed_forward"] > 0.3 for body in bodies])
        idle = np.where(reset | (busy & (state < _PATIENCE)) | (state > _PATIENCE + 4), 0, state + 1)
        actions = [
            self._choose(blocks, body) for blocks, body in zip(observations["blocks"], bodies, strict=True)
        ]
        return np.where(idle > _PATIENCE, JUMP, np.where(idle == _PATIENCE, RIGHT, actions)), idle

    def _choose(self, blocks: NDArray[np.uint16], body: dict[str, float]) -> int:
        yaw, pitch = np.degrees(np.arctan2(body["yaw_sine"], body["yaw_cosine"])), round(90 * body["pitch"])
        in_block = [body["y_in_block"] + self._eye_height, body["z_in_block"], body["x_in_block"]]
        eye = np.array(blocks.shape) // 2 + in_block
        costs = self._aiming_costs(blocks, eye, yaw) + abs(_TURNS)[:, None] + abs(_PITCHES - pitch) / _TURN
        turn, row = np.unravel_index(costs.argmin(), costs.shape)
        if costs[turn, row] <= _COST_WORTH_PAYING:
            return _steer(_TURNS[turn], _PITCHES[row] - pitch, NOTHING)
        offsets = np.argwhere(self._is_log[blocks]) + 0.5 - eye
        distances = np.hypot(offsets[:, 1], offsets[:, 2])
        worthwhile = (offsets[:, 0] < 1) & (
            distances > 1
        )  # the trunks of trees that still stand on the ground
        bearing = yaw
        if worthwhile.any():
            _, z, x = offsets[np.where(worthwhile, distances, np.inf).argmin()]
            bearing = np.degrees(np.arctan2(-x, z))
        ahead = (
            eye + np.array([0.1 - self._eye_height, np.cos(np.radians(yaw)), -np.sin(np.radians(yaw))])
        ).astype(int)
        turns = round(((bearing - yaw + 180) % 360 - 180) / _TURN / 1.4)
        y, z, x = ahead
        must_climb = self._is_ground[blocks[y, z, x]]
        if must_climb and self._is_leaves[blocks[y + 1, z, x]]:  # these two clear the headroom for a jump
            return _steer(turns, -pitch, FORWARD)
        if must_climb and self._is_leaves[blocks[y + 2, [z, int(eye[1])], [x, int(eye[2])]]].any():
            return _steer(turns, _PITCHES[0] - pitch, FORWARD)
        return _steer(turns, -pitch, JUMP if must_climb or body["in_fluid"] else FORWARD)

    def _aiming_costs(
        self, blocks: NDArray[np.uint16], eye: NDArray[np.float64], yaw: float
    ) -> NDArray[np.float64]:
        """For each turn and pitch, the cost of the leaves before a log; infinite if that aim finds no log."""
        yaws, pitches = np.radians(yaw + _TURN * _TURNS)[:, None, None], np.radians(_PITCHES)[:, None]
        level = np.cos(pitches) * _RAY_STEPS
        y = eye[0] - np.sin(pitches) * _RAY_STEPS
        z = eye[1] + np.cos(yaws) * level
        x = eye[2] - np.sin(yaws) * level
        met = blocks[y.astype(int), z.astype(int), x.astype(int)]
        is_open = ~np.logical_or.accumulate(self._is_ground[met], axis=2)
        costs: NDArray[np.float64] = np.where(
            self._is_log[met] & is_open, _LEAF_COST * self._is_leaves[met].cumsum(axis=2), np.inf
        ).min(axis=2)
        return costs


class LuantiChopper(Chopper):
    """The same, in Minetest Game."""

    _eye_height = 1.47

    def __init__(self, envs: Any) -> None:
        world = envs.unwrapped.worlds[0]
        self._is_log, self._is_leaves, is_solid = (
            np.array([group in world.groups(name) for name in world.node_names])
            for group in ("tree", "leaves", "walkable")
        )
        self._is_ground = is_solid & ~self._is_log & ~self._is_leaves


def _steer(turns: int, pitch_change: int, otherwise: int) -> int:
    if turns:
        return RIGHT if turns > 0 else LEFT
    if pitch_change:
        return DOWN if pitch_change > 0 else UP
    return otherwise
