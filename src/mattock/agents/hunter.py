"""A scripted hunter: the yardstick for learned policies in Hunt."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import Body, content_of
from mattock.agents.routes import Surveyor, must_jump, next_waypoint
from mattock.agents.targets import TURN, Target, read_targets
from mattock.envs.scenarios.hunt import Hunt

_PITCHES = range(int(Hunt.pitch_range[0]), int(Hunt.pitch_range[1]) + 1, TURN)
_STRIDE = 1.1  # blocks in one action
_WOUND_COST = 0.5  # in actions, for each point of health that an animal has left
_STRIKING_DISTANCE = 2.4
_VEERING_LIMIT = 50
_TOLERANCE = 9


class Hunter:
    """Sees the nearby blocks and animals instead of pixels, but has the same actions.

    It runs at the animal that would take the fewest actions to kill, around whatever is in the way.
    """

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "blocks", "mobs"), "frame_skip": 4}

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self._content = content_of(envs)
        self._surveyor = Surveyor(self._content)

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        rows = zip(observations["blocks"], observations["state"], observations["mobs"], strict=True)
        names = [
            self._choose(blocks, Body.read(body), read_targets(self._content, mobs))
            for blocks, body, mobs in rows
        ]
        return np.array([list(Hunt.actions).index(name) for name in names]), None

    def _choose(self, blocks: NDArray[np.uint16], body: Body, animals: list[Target]) -> str:
        chart, here = self._surveyor.chart(blocks, body), body.in_block
        jumps, turn, room = must_jump(chart, here, body), 0.0, np.inf
        for animal in sorted(animals, key=_effort):
            if animal.distance < 3.4 and (strike := _strike(body, animal)):
                return strike
            x, z = body.offset(animal.ahead, animal.right)
            if waypoint := next_waypoint(chart, here, (here[0] + x, here[1] + z), near_enough=1):
                turn, room = body.turn_towards(here, waypoint), np.hypot(*np.subtract(waypoint, here))
                break
        side = "right" if turn > 0 else "left"
        if abs(turn) > min(_VEERING_LIMIT, TURN * room) or (jumps and abs(turn) > 2 * TURN):
            return f"turn {side}"
        if jumps:
            return "jump forward"
        return f"veer {side}" if abs(turn) > _TOLERANCE else "forward"


def _effort(animal: Target) -> float:
    return (
        (animal.distance + abs(animal.up)) / _STRIDE
        + abs(animal.bearing) / TURN
        + _WOUND_COST * animal.health
    )


def _strike(body: Body, animal: Target) -> str | None:
    """None if it has to get nearer first."""
    distance = min(animal.distance, _STRIKING_DISTANCE)
    pitches = [pitch for pitch in _PITCHES if animal.is_in_reach(pitch, distance)]
    if not pitches:
        return None
    tilt = min((pitch - body.pitch for pitch in pitches), key=abs)
    if abs(tilt) > 1:
        return "look down" if tilt > 0 else "look up"
    if animal.distance > _STRIKING_DISTANCE:
        return None
    return "nothing" if animal.is_lined_up else "turn right" if animal.right > 0 else "turn left"
