"""Treechop as Minetester's PPO baseline played it: `minetester-treechop_shaped-v0` inside its wrappers."""

import itertools
from typing import Any

from mattock.envs.scenarios.treechop import GROWN_LOGS, Treechop
from mattock.tasks import Died, InView, Pressed, Punched, Ticks, Total

_TURN = 5  # degrees: 25 pixels of mouse at Minetest's default sensitivity


def _action_table() -> dict[str, dict[str, Any]]:
    table = {}
    pitches, yaws = {"up": -_TURN, "": 0, "down": _TURN}, {"left": -_TURN, "": 0, "right": _TURN}
    for forward, jump, yaw, pitch in itertools.product((0, 1), (0, 1), yaws, pitches):
        words = ["forward" * forward, "jump" * jump, yaw and f"turn {yaw}", pitch and f"look {pitch}"]
        keys = {"forward": forward, "jump": jump, "camera": (pitches[pitch], yaws[yaw]), "attack": 1}
        table[", ".join(filter(None, words)) or "nothing"] = keys
    return table


class TreechopMinetester(Treechop):
    """Minetester's Treechop: break 10 logs within 500 ticks, with its 36 actions and its shaping."""

    max_ticks = 500
    actions = _action_table()
    pitch_range = (-90, 90)
    reward = (
        Treechop.score
        + 0.01 * Punched(GROWN_LOGS)
        + 0.01 * Ticks() * (InView(GROWN_LOGS, reach=30) - Pressed("jump"))
    )
    terminated = (Total(Treechop.score) >= 10) | Died()
    reference_policy = None  # Treechop's knows only its seven actions
    training_options = {"size": (64, 64), "fov": 72, "gray": True, "frame_stack": 4, "frame_skip": 1}
