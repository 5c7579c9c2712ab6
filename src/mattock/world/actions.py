"""Turns a dict with MineRL's keys into a player's controls."""

from collections.abc import Mapping
from typing import Any

from mattock import checks
from mattock.engine.state import HOTBAR_SLOTS, Controls
from mattock.errors import InputError, unknown_name

BUTTONS = ("forward", "back", "left", "right", "jump", "sneak", "sprint", "attack", "use", "drop")
HOTBAR_KEYS = {f"hotbar.{slot}": slot for slot in range(1, HOTBAR_SLOTS + 1)}
MAX_TURN = 360
_SCREEN_KEYS = ("inventory", "ESC", "pickItem", "swapHands")  # in MineRL's no-op, so they may be 0


def parse_action(action: Any, ticks: int = 1) -> Controls:
    """The camera's turn is spread over `ticks`."""
    if not isinstance(action, Mapping):
        raise InputError(f"an action must be a dict such as {{'forward': 1}}, not {action!r}")
    controls = Controls()
    for key, value in action.items():
        if key in BUTTONS:
            setattr(controls, key, _is_pressed(key, value))
        elif key == "camera":
            pitch, yaw = checks.parts("camera", value, "pitch change, yaw change")
            controls.pitch = checks.number("the camera's pitch change", pitch, -MAX_TURN, MAX_TURN) / ticks
            controls.yaw = checks.number("the camera's yaw change", yaw, -MAX_TURN, MAX_TURN) / ticks
        elif key in HOTBAR_KEYS:
            controls.hotbar = max(controls.hotbar, HOTBAR_KEYS[key] * _is_pressed(key, value))
        elif key not in _SCREEN_KEYS:
            raise unknown_name("action key", key, [*BUTTONS, "camera", *HOTBAR_KEYS])
        elif _is_pressed(key, value):
            raise InputError(f"{key} must be 0: there are no screens or off-hand here")
    return controls


def _is_pressed(key: str, value: Any) -> bool:
    if getattr(value, "size", 1) != 1 or value not in (0, 1):
        raise InputError(f"{key} must be 0 or 1, not {value!r}")
    return bool(value)
