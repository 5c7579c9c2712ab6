"""Turns a person's keys and mouse into one action of an agent's space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from mattock.world.actions import HOTBAR_KEYS

Keys = Mapping[str, Any]

_UNASKED_KEY = 0.75  # It costs less than one that is ignored, so Space alone chooses "jump forward".
_WHOLE_TURN = 8.0  # A turn outweighs any keys, or one could not steer while walking.


class NearestAction:
    """Chooses from a scenario's table. A digit that none of its actions presses picks one by its place."""

    def __init__(self, table: Mapping[str, Keys]) -> None:
        self._turns = np.array([keys.get("camera", (0, 0)) for keys in table.values()], float)
        pressed = [{key for key in keys if key != "camera" and keys[key]} for keys in table.values()]
        self._offered = set[str]().union(*pressed) - set.intersection(*pressed)
        self._pressed = [keys & self._offered for keys in pressed]
        self._can_rest = any(
            not keys and not turn.any() for keys, turn in zip(self._pressed, self._turns, strict=True)
        )
        self._widest = np.abs(self._turns).max(axis=0)
        self._owed = np.zeros(2)  # mouse motion that no action has made yet

    def __call__(self, keys: Keys) -> int | None:
        """None if nothing is asked for, and every action does something."""
        for key in (keys.keys() & HOTBAR_KEYS.keys()) - self._offered:
            if (place := int(key.rpartition(".")[2]) - 1) < len(self._turns):
                return place
        held, wanted = keys.keys() & self._offered, self._owed + keys.get("camera", (0, 0))
        wanted = np.clip(wanted, -self._widest, self._widest)
        missed = np.square((wanted - self._turns) / np.maximum(self._widest, 1e-9)).sum(axis=1)
        wrong_keys = [len(held - each) + _UNASKED_KEY * len(each - held) for each in self._pressed]
        chosen = int(np.argmin(_WHOLE_TURN * missed + wrong_keys))
        # Under half of a turn, so that the view stops when the mouse does.
        self._owed = np.clip(wanted - self._turns[chosen], -0.49 * self._widest, 0.49 * self._widest)
        is_asked = held or (self._turns[chosen] @ wanted > 0 and "camera" in keys)
        return chosen if is_asked or self._can_rest else None


def keys_in(space: spaces.Dict, keys: Keys) -> dict[str, Any]:
    """For keyboard actions: those of the keys that the space has."""
    action = {key: value for key, value in keys.items() if key in space.spaces}
    if "camera" in action:
        camera: Any = space["camera"]
        action["camera"] = np.clip(action["camera"], camera.low, camera.high)
    return action
