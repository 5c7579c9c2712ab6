"""A scripted walker: the yardstick for learned policies in Navigate."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import Body, content_of
from mattock.agents.routes import Chart, Surveyor, must_jump, next_waypoint
from mattock.envs.scenarios.navigate import DISTANCE, Navigate

_GOAL = (0.5, 0.5)  # charts are laid out around it, since the compass tells where one is from there
_TOLERANCE = 14  # degrees off course


class Navigator:
    """Sees the nearby blocks instead of pixels, but has the same compass and actions.

    It charts the land that it has seen, and follows the shortest route over it.
    """

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "blocks", "task"), "frame_skip": 4}

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self._surveyor = Surveyor(content_of(envs))

    def initial_state(self, batch_size: int) -> list[Chart]:
        return [{} for _ in range(batch_size)]

    def act(
        self, observations: Any, state: list[Chart], reset: NDArray[np.bool_]
    ) -> tuple[NDArray[np.int64], list[Chart]]:
        charts = [{} if is_new else chart for chart, is_new in zip(state, reset, strict=True)]
        rows = zip(charts, observations["blocks"], observations["state"], observations["task"], strict=True)
        names = [
            self._choose(chart, blocks, Body.read(body), task.tolist()) for chart, blocks, body, task in rows
        ]
        return np.array([list(Navigate.actions).index(name) for name in names]), charts

    def _choose(self, chart: Chart, blocks: NDArray[np.uint16], body: Body, compass: list[float]) -> str:
        ahead, right, distance = compass
        to_x, to_z = body.offset(ahead * distance * DISTANCE, right * distance * DISTANCE)
        x, z = round(_GOAL[0] - to_x - body.in_block[0]), round(_GOAL[1] - to_z - body.in_block[1])
        position = x + body.in_block[0], z + body.in_block[1]
        chart |= self._surveyor.chart(blocks, body, (x, z))
        waypoint = next_waypoint(chart, position, _GOAL, near_enough=1)
        turn, jumps = body.turn_towards(position, waypoint or _GOAL), must_jump(chart, position, body)
        if waypoint is None:  # a slope that was out of sight may have been charted as a wall
            chart.clear()
        if abs(turn) > _TOLERANCE:
            return "turn right" if turn > 0 else "turn left"
        return "jump forward" if jumps else "forward"
