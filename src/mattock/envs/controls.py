"""Action spaces: checks a batch of actions and turns it into the players' controls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine.state import Controls, Request
from mattock.errors import InputError, unknown_name
from mattock.jit import as_numpy
from mattock.world.actions import BUTTONS, HOTBAR_KEYS, VERBS, parse_action, parse_request

Table = Mapping[str, Mapping[str, Any]]

_MAX_TURN = 180


class DiscreteActions:
    """Each action is one of the scenario's named sets of keys."""

    def __init__(self, content: Content, table: Table, locked: Mapping[str, Any], ticks: int) -> None:
        if not isinstance(table, Mapping) or not table:
            raise InputError(
                "a scenario's actions must be a dict of names to keys, such as {'walk': {'forward': 1}}"
            )
        self.space: spaces.Space[Any] = spaces.Discrete(len(table))
        rows = [bytes(parse_action(content, {**keys, **locked}, ticks)) for keys in table.values()]
        self._table = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)

    def write(self, actions: Any, controls: NDArray[np.void]) -> None:
        chosen = _indices("actions", actions, len(controls), len(self._table))
        controls.view(np.uint8)[:] = self._table[chosen].reshape(-1)


class KeyboardActions:
    """MineRL's keys. One that is left out is not pressed.

    A key such as "craft" is an index: 0 for nothing, and then its values in the scenario's discrete actions.
    """

    def __init__(self, content: Content, table: Table, locked: Mapping[str, Any], ticks: int) -> None:
        self._locked_requests = as_numpy(parse_action(content, locked).requests)
        self._locked = {key: value for key, value in locked.items() if key not in VERBS}
        self._content, self._ticks, self._menus = content, ticks, {}
        for key in VERBS:
            requests = [parse_request(content, key, keys.get(key)) for keys in table.values()]
            if menu := dict.fromkeys((each.selection, each.count) for each in requests if each):
                self._menus[key] = np.array([(0, 0), *menu], Request.dtype)
        keys: dict[str, spaces.Space[Any]] = {key: spaces.Discrete(2) for key in (*BUTTONS, *HOTBAR_KEYS)}
        keys |= {key: spaces.Discrete(len(menu)) for key, menu in self._menus.items()}
        self.space: spaces.Space[Any] = spaces.Dict(
            keys | {"camera": spaces.Box(-_MAX_TURN, _MAX_TURN, (2,))}
        )

    def write(self, actions: Any, controls: NDArray[np.void]) -> None:
        if not isinstance(actions, Mapping):
            raise InputError(f"keyboard actions must be a dict such as {{'forward': ...}}, not {actions!r}")
        size, wanted = len(controls), np.zeros(len(controls), Controls.dtype)
        locked = {
            key: np.broadcast_to(value, (size, *np.shape(value))) for key, value in self._locked.items()
        }
        for key, value in {**actions, **locked}.items():
            if key == "camera":
                turn = _as_array(key, value, (size, 2)).astype(np.float64)
                if not (np.abs(turn) <= _MAX_TURN).all():
                    raise InputError(
                        f"camera must be within ±{_MAX_TURN}, not {turn.flat[np.abs(turn).argmax()]}"
                    )
                wanted["pitch"], wanted["yaw"] = turn.T / self._ticks
            elif key in BUTTONS:
                wanted[key] = _pressed(key, value, size)
            elif key in HOTBAR_KEYS:
                wanted["hotbar"] = np.maximum(wanted["hotbar"], HOTBAR_KEYS[key] * _pressed(key, value, size))
            elif key in self._menus:
                menu = self._menus[key]
                wanted["requests"][:, VERBS[key]] = menu[_indices(key, value, size, len(menu))]
            else:
                raise unknown_name("action key", key, [*BUTTONS, "camera", *HOTBAR_KEYS, *self._menus])
        np.copyto(wanted["requests"], self._locked_requests, where=self._locked_requests["count"] > 0)
        controls[:] = wanted

    def numbered(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """One of the table's actions in this space, with an index in place of each item's name."""
        plain = {key: value for key, value in keys.items() if key in (*BUTTONS, *HOTBAR_KEYS, "camera")}
        for key in keys.keys() & VERBS:
            if request := parse_request(self._content, key, keys[key]):
                plain[key] = self._menus[key].tolist().index((request.selection, request.count))
        return plain


def batch_of_keys(actions: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    pressed = dict.fromkeys(key for each in actions for key in each)
    return {key: [each.get(key, (0, 0) if key == "camera" else 0) for each in actions] for key in pressed}


def _indices(name: str, value: Any, size: int, choices: int) -> NDArray[Any]:
    chosen = _as_array(name, value, (size,))
    if chosen.dtype.kind not in "iu":
        hint = "; for keys, use actions='keyboard'" if name == "actions" else ""
        raise InputError(f"{name} must be integers, not {chosen.dtype}{hint}")
    if chosen.min() < 0 or chosen.max() >= choices:
        wrong = chosen.min() if chosen.min() < 0 else chosen.max()
        raise InputError(f"{name} must be from 0 to {choices - 1}, not {wrong}")
    return chosen


def _pressed(key: str, value: Any, size: int) -> NDArray[np.bool_]:
    values = _as_array(key, value, (size,))
    pressed = values.astype(np.bool_)
    if (values != pressed).any():
        raise InputError(f"{key} must be 0 or 1, not {values[values != pressed][0]}")
    return pressed


def _as_array(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must be numbers of shape {shape}, not a ragged sequence") from None
    if array.dtype.kind not in "biuf":
        hint = "; for keys, use actions='keyboard'" if name == "actions" else ""
        raise InputError(f"{name} must be numbers, not {value!r}{hint}")
    if array.shape != shape:
        raise InputError(f"{name} for {shape[0]} env(s) must have shape {shape}, not {array.shape}")
    return array
