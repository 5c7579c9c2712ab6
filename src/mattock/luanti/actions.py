"""Turns each kind of action into the keys that our mod takes, which have the engine's names."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from mattock.engine.state import Controls
from mattock.envs.controls import DiscreteActions, KeyboardActions, are_pressed, as_array
from mattock.errors import InputError, unknown_name

Keys = dict[str, Any]

_DEGREES_A_PIXEL = 0.2  # at the client's usual sensitivity
_FROM_MINETESTER: Mapping[str, Keys] = {
    "FORWARD": {"up": True},
    "BACKWARD": {"down": True},
    **{name: {name.lower(): True} for name in ("LEFT", "RIGHT", "JUMP", "SNEAK", "DIG")},
    "MIDDLE": {},  # it does something only in menus
    "PLACE": {"place": True},
    "DROP": {"drop": True},
    "HOTBAR_NEXT": {"next_slot": True},
    "HOTBAR_PREV": {"previous_slot": True},
    **{f"SLOT_{slot}": {"slot": slot} for slot in range(1, 9)},
    "INVENTORY": {"next_row": True},
}
_FROM_CONTROLS = {
    **{"forward": "up", "back": "down", "sprint": "aux1", "attack": "dig", "use": "place", "hotbar": "slot"},
    **{name: name for name in ("left", "right", "jump", "sneak", "drop", "pitch", "yaw")},
}


class MinetesterActions:
    """Minetester's dict. A key that is left out is not pressed, and MOUSE is a share of the frame's size."""

    def __init__(self, size: tuple[int, int], locked: Mapping[str, Any], ticks: int) -> None:
        keys: dict[str, spaces.Space[Any]] = {name: spaces.Discrete(2) for name in _FROM_MINETESTER}
        self.space: spaces.Space[Any] = spaces.Dict(keys | {"MOUSE": spaces.Box(-1, 1, (2,))})
        self._degrees, self._locked = np.array(size) * _DEGREES_A_PIXEL / ticks, locked
        self.read({}, 1)

    def read(self, actions: Any, seats: int) -> list[Keys]:
        if not isinstance(actions, Mapping):
            raise InputError(
                f"Minetester's actions are a dict such as {{'FORWARD': 1}}, not {actions!r}; "
                "for numbered actions, use actions='discrete'"
            )
        rows: list[Keys] = [{} for _ in range(seats)]
        for name, value in {**actions, **{key: [each] * seats for key, each in self._locked.items()}}.items():
            if name == "MOUSE":
                moves = as_array(name, value, (seats, 2))
                if not (np.abs(moves) <= 1).all():
                    raise InputError(f"MOUSE must be from -1 to 1, not {moves.flat[np.abs(moves).argmax()]}")
                for row, (yaw, pitch) in zip(rows, (moves * self._degrees).tolist(), strict=True):
                    row |= {"yaw": yaw, "pitch": pitch}
            elif name in _FROM_MINETESTER:
                for row, is_pressed in zip(rows, are_pressed(name, value, seats).tolist(), strict=True):
                    if is_pressed:
                        row |= _FROM_MINETESTER[name]
            else:
                raise unknown_name("action key", name, [*_FROM_MINETESTER, "MOUSE"])
        return rows


def read_keys(
    reader: MinetesterActions | DiscreteActions | KeyboardActions, actions: Any, seats: int
) -> list[Keys]:
    """`yaw` and `pitch` are degrees a tick, to the right and down."""
    if isinstance(reader, MinetesterActions):
        return reader.read(actions, seats)
    opens = [False] * seats
    if isinstance(actions, Mapping) and "inventory" in actions:  # a person's key
        actions = dict(actions)
        opens = are_pressed("inventory", actions.pop("inventory"), seats).tolist()
    controls = np.zeros(seats, Controls.dtype)
    reader.write(actions, controls)
    rows = [dict(_keys_of(controls[seat].tobytes())) for seat in range(seats)]
    return [
        row | {"next_row": True} if is_opening else row for row, is_opening in zip(rows, opens, strict=True)
    ]


@functools.lru_cache(maxsize=256)
def _keys_of(packed: bytes) -> Keys:
    controls = np.frombuffer(packed, Controls.dtype)[0]
    if controls["hop"] or controls["requests"]["count"].any():
        raise InputError("Luanti has keys and a camera, but no actions such as 'craft' or 'movenorth'")
    return {key: controls[name].item() for name, key in _FROM_CONTROLS.items() if controls[name]}
