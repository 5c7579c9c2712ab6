"""Turns a dict with MineRL's keys into a player's controls."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content
from mattock.content.rules import Facing
from mattock.engine.crafting import MAX_CRAFTS
from mattock.engine.state import HOTBAR_SLOTS, Controls, Request, Verb
from mattock.errors import InputError, unknown_name

BUTTONS = ("forward", "back", "left", "right", "jump", "sneak", "sprint", "attack", "use", "drop")
HOTBAR_KEYS = {f"hotbar.{slot}": slot for slot in range(1, HOTBAR_SLOTS + 1)}
HOP_KEYS = {f"move{facing.name.lower()}": facing + 1 for facing in Facing}  # Malmo's names
VERBS = {verb.name.lower(): verb for verb in Verb} | {"nearbyCraft": Verb.CRAFT, "nearbySmelt": Verb.SMELT}
MAX_TURN = 360
_ALL = 4096  # more than any inventory holds
_FITNESS = {
    Verb.CRAFT: "crafted",
    Verb.SMELT: "made in a furnace",
    Verb.FUEL: "burnt",
    Verb.EAT: "eaten",
    Verb.PLACE: "placed",
}
_SCREEN_KEYS = ("inventory", "ESC", "pickItem", "swapHands")  # in MineRL's no-op, so they may be 0


def parse_action(content: Content, action: Any, ticks: int = 1) -> Controls:
    """The camera's turn is spread over `ticks`."""
    if not isinstance(action, Mapping):
        raise InputError(f"an action must be a dict such as {{'forward': 1}}, not {action!r}")
    controls = Controls()
    for key, value in action.items():
        if key in BUTTONS:
            setattr(controls, key, _is_pressed(key, value))
        elif key == "camera":
            pitch, yaw = parse_turn(value)
            controls.pitch, controls.yaw = pitch / ticks, yaw / ticks
        elif key in HOTBAR_KEYS:
            controls.hotbar = max(controls.hotbar, HOTBAR_KEYS[key] * _is_pressed(key, value))
        elif key in HOP_KEYS:
            controls.hop = max(controls.hop, HOP_KEYS[key] * _is_pressed(key, value))
        elif key in VERBS:
            if request := parse_request(content, key, value):
                if controls.requests[VERBS[key]].count:
                    raise InputError(f"{key} and its other name cannot both be used in one step")
                controls.requests[VERBS[key]] = request
        elif key not in _SCREEN_KEYS:
            raise unknown_name("action key", key, [*BUTTONS, "camera", *HOTBAR_KEYS, *HOP_KEYS, *VERBS])
        elif _is_pressed(key, value):
            raise InputError(f"{key} must be 0, unless the action goes through a mattock.screens.Interface")
    return controls


def parse_turn(camera: Any) -> tuple[float, float]:
    camera = camera.tolist() if isinstance(camera, np.ndarray) else camera  # quicker to check
    pitch, yaw = checks.parts("camera", camera, "pitch change, yaw change")
    return (
        checks.number("the camera's pitch change", pitch, -MAX_TURN, MAX_TURN),
        checks.number("the camera's yaw change", yaw, -MAX_TURN, MAX_TURN),
    )


def _is_pressed(key: str, value: Any) -> bool:
    if getattr(value, "size", 1) != 1 or value not in (0, 1):
        raise InputError(f"{key} must be 0 or 1, not {value!r}")
    return bool(value)


def parse_request(content: Content, key: str, value: Any) -> Request | None:
    """From an item, a tag, or `(item, count)`. MineRL's "none" asks for nothing."""
    verb = VERBS[key]
    if value is None or (isinstance(value, str | int | np.integer) and value in ("none", 0)):
        return None
    if isinstance(value, list | tuple):
        item, count = checks.parts(key, value, "item, count")
        most = MAX_CRAFTS if verb == Verb.CRAFT else 1 if verb >= Verb.EQUIP else _ALL
        count = checks.integer(f"the count to {key}", count, 1, most)
    else:
        item, count = value, usual_count(verb)
    if not isinstance(item, str):
        raise InputError(f"{key} takes an item's name, or (name, count), not {value!r}")
    return Request(_selection(content, verb, item), count)


@functools.lru_cache(maxsize=1024)
def _selection(content: Content, verb: Verb, name: str) -> int:
    if name not in content.item_names and f"#{name}" in content.selection_names:  # as in MineRL's "planks"
        name = f"#{name}"
    wanted = content.item_mask(name)
    if not (fit_items(content, verb) & wanted).any():
        result = content.rules.items.array["smelts_to"][wanted].max() if verb == Verb.SMELT else 0
        hint = f"; name what it becomes, {content.item_names[result]!r}" if result else ""
        raise InputError(f"{name!r} cannot be {_FITNESS[verb]}{hint}")
    return content.selection_id(name)


def usual_count(verb: Verb) -> int:
    return _ALL if verb in (Verb.TAKE, Verb.SMELT, Verb.STORE) else 1


def fit_items(content: Content, verb: Verb) -> NDArray[np.bool_]:
    """For each item, whether the verb can ever apply to it."""
    items = content.rules.items.array
    fits: dict[Verb, NDArray[np.bool_]] = {
        Verb.CRAFT: items["recipes"]["stop"] > items["recipes"]["start"],
        Verb.SMELT: np.isin(np.arange(len(items)), items["smelts_to"][items["smelts_to"] > 0]),
        Verb.FUEL: items["fuel"] > 0,
        Verb.EAT: (items["food"] > 0) | items["always_edible"].astype(bool),
        Verb.PLACE: (items["places"] > 0) | (items["pours"] > 0),
    }
    return fits.get(verb, np.ones(len(items), np.bool_))
