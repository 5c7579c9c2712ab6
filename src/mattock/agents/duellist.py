"""A scripted player for Duel."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.bodies import Body
from mattock.engine.melee import MOB_REACH
from mattock.engine.state import PLAYER_WIDTH
from mattock.envs.scenarios.duel import Duel

_RECOVERED = 0.6


class Duellist:
    """Sees where the other is instead of pixels. It closes in, and backs off while its sword recovers."""

    env_options: ClassVar[dict[str, Any]] = {"observe": ("state", "players"), "frame_skip": 4}

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        pass

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.int64], None]:
        rows = zip(observations["state"], observations["players"][:, 0, 1:3], strict=True)
        return np.array(
            [list(Duel.actions).index(_choose(Body.read(body), *foe)) for body, foe in rows]
        ), None


def _choose(body: Body, ahead: float, right: float) -> str:
    bearing, side = abs(math.degrees(math.atan2(right, ahead))), "right" if right > 0 else "left"
    if bearing > 30:
        return f"spin {side}"
    if abs(right) > PLAYER_WIDTH / 2 and bearing > 8:
        return f"turn {side}"
    if abs(right) > PLAYER_WIDTH / 2 and ahead < MOB_REACH + 0.5:
        return f"step {side}"
    if body.attack_charge < _RECOVERED:
        return "back"
    return "forward" if ahead > MOB_REACH else "nothing"
