"""A scripted swordsman: the yardstick for learned policies in Combat."""

from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import Body, content_of
from mattock.agents.targets import TURN, Target, read_targets
from mattock.engine.melee import MOB_REACH
from mattock.envs.scenarios.combat import Combat

_PITCHES = range(int(Combat.pitch_range[0]), int(Combat.pitch_range[1]) + 1, TURN)
_GUARD = {"shambler": 2.3, "skitter": 1.8}  # it backs off from any nearer, while its sword recovers
_URGENCY = {"shambler": 0.5, "skitter": 0.4, "puffcap": 2.4, "slinger": 2.7}  # as if this much nearer
_TURNING_COST = 0.006  # in blocks, for each degree
_TOLERANCE = 11  # degrees
_RECOVERED = 0.45


class Fighter:
    """Sees where the monsters are instead of pixels, but has the same actions.

    It faces the most pressing monster, closes in, and backs off while its sword recovers.
    """

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "mobs"), "frame_skip": 4}

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self._content = content_of(envs)

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        rows = zip(observations["state"], observations["mobs"], strict=True)
        names = [_choose(Body.read(body), read_targets(self._content, mobs)) for body, mobs in rows]
        return np.array([list(Combat.actions).index(name) for name in names]), None


def _choose(body: Body, monsters: list[Target]) -> str:
    if not monsters:
        return "nothing"
    foe = min(monsters, key=_effort)
    side = "right" if foe.right > 0 else "left"
    if abs(foe.bearing) > 2 * TURN:
        return f"spin {side}"
    if not foe.is_lined_up and abs(foe.bearing) > _TOLERANCE:
        return f"turn {side}"
    if not foe.is_lined_up and foe.distance < MOB_REACH + 0.5:
        return f"step {side}"
    if foe.distance < _GUARD.get(foe.name, 0) and body.attack_charge < _RECOVERED:
        return "back"
    pitches = [pitch for pitch in _PITCHES if foe.is_in_reach(pitch, min(foe.distance, MOB_REACH + 0.2))]
    tilt = min((pitch - body.pitch for pitch in pitches), key=abs, default=0)
    if abs(tilt) > 1:
        return "look down" if tilt > 0 else "look up"
    return "forward" if foe.distance > MOB_REACH else "nothing"


def _effort(monster: Target) -> float:
    return monster.distance + _TURNING_COST * abs(monster.bearing) - _URGENCY.get(monster.name, 0)
