"""Action spaces: checks a batch of actions and turns it into the players' controls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine.state import Controls, Request, Verb
from mattock.errors import InputError, unknown_name
from mattock.jit import as_numpy
from mattock.masks import any_of
from mattock.world.actions import (
    BUTTONS,
    HOP_KEYS,
    HOTBAR_KEYS,
    VERBS,
    fit_items,
    parse_action,
    parse_request,
    usual_count,
)

Table = Mapping[str, Mapping[str, Any]]

_MAX_TURN = 180
_MOST_COUNT = 64
_AT_REST = {"camera": (0, 0), "MOUSE": (0, 0)}  # the second is Minetester's name
_COUNTS = {f"{verb.name.lower()}_count": verb for verb in Verb if verb < Verb.EQUIP}


class DiscreteActions:
    """Each action is one of the scenario's named sets of keys."""

    def __init__(self, content: Content, table: Table, locked: Mapping[str, Any], ticks: int) -> None:
        if not isinstance(table, Mapping) or not table:
            raise InputError(
                "a scenario's actions must be a dict of names to keys, such as {'walk': {'forward': 1}}"
            )
        self.space: spaces.Space[Any] = spaces.Discrete(len(table))
        rows = [bytes(parse_action(content, {**keys, **locked}, ticks)) for keys in table.values()]
        self._table = np.frombuffer(b"".join(rows), f"V{Controls.dtype.itemsize}")  # whole rows copy faster

    def write(self, actions: Any, controls: NDArray[np.void]) -> None:
        chosen = _indices("actions", actions, len(controls), len(self._table))
        controls.view(self._table.dtype)[:] = self._table.take(chosen)


class KeyboardActions:
    """MineRL's keys. One that is left out is not pressed.

    A key such as "craft" is an index: 0 for nothing, and then its values in the scenario's discrete actions.
    A key such as "movenorth" is there only if those use it.
    """

    _counts: Mapping[str, Verb] = {}

    def __init__(self, content: Content, table: Table, locked: Mapping[str, Any], ticks: int) -> None:
        self._locked_requests = as_numpy(parse_action(content, locked).requests)
        self._locked = {key: value for key, value in locked.items() if key not in VERBS}
        self._content, self._ticks, self._menus = content, ticks, self._make_menus(content, table)
        hops = [key for key in HOP_KEYS if any(key in keys for keys in (*table.values(), locked))]
        self._switches = (*BUTTONS, *HOTBAR_KEYS, *hops)
        keys: dict[str, spaces.Space[Any]] = {key: spaces.Discrete(2) for key in self._switches}
        keys |= {key: spaces.Discrete(len(menu)) for key, menu in self._menus.items()}
        keys |= {key: spaces.Discrete(_MOST_COUNT + 1) for key in self._counts}
        self.space: spaces.Space[Any] = spaces.Dict(
            keys | {"camera": spaces.Box(-_MAX_TURN, _MAX_TURN, (2,))}
        )

    @staticmethod
    def _make_menus(content: Content, table: Table) -> dict[str, NDArray[np.void]]:
        menus = {}
        for key in VERBS:
            requests = [parse_request(content, key, keys.get(key)) for keys in table.values()]
            if menu := dict.fromkeys((each.selection, each.count) for each in requests if each):
                menus[key] = np.array([(0, 0), *menu], Request.dtype)
        return menus

    def write(self, actions: Any, controls: NDArray[np.void]) -> None:
        if not isinstance(actions, Mapping):
            raise InputError(f"keyboard actions must be a dict such as {{'forward': ...}}, not {actions!r}")
        size, wanted = len(controls), np.zeros(len(controls), Controls.dtype)
        locked = {
            key: np.broadcast_to(value, (size, *np.shape(value))) for key, value in self._locked.items()
        }
        for key, value in {**actions, **locked}.items():
            if key == "camera":
                turn = as_array(key, value, (size, 2)).astype(np.float64)
                if not (np.abs(turn) <= _MAX_TURN).all():
                    raise InputError(
                        f"camera must be within ±{_MAX_TURN}, not {turn.flat[np.abs(turn).argmax()]}"
                    )
                wanted["pitch"], wanted["yaw"] = turn.T / self._ticks
            elif key in BUTTONS:
                wanted[key] = are_pressed(key, value, size)
            elif key in HOTBAR_KEYS:
                wanted["hotbar"] = np.maximum(
                    wanted["hotbar"], HOTBAR_KEYS[key] * are_pressed(key, value, size)
                )
            elif key in self._switches:
                wanted["hop"] = np.maximum(wanted["hop"], HOP_KEYS[key] * are_pressed(key, value, size))
            elif key in self._menus:
                menu = self._menus[key]
                wanted["requests"][:, VERBS[key]] = menu[_indices(key, value, size, len(menu))]
            elif key not in self._counts:
                valid = [*self._switches, "camera", *self._menus, *self._counts]
                raise unknown_name("action key", key, valid)
        for key in actions.keys() & self._counts.keys():
            asked = _indices(key, actions[key], size, _MOST_COUNT + 1)
            counts = wanted["requests"]["count"][:, self._counts[key]]
            np.copyto(counts, asked, where=(counts > 0) & (asked > 0), casting="unsafe")
        np.copyto(wanted["requests"], self._locked_requests, where=self._locked_requests["count"] > 0)
        controls[:] = wanted

    def numbered(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        """One of the table's actions in this space, with an index in place of each item's name."""
        plain = {key: value for key, value in keys.items() if key in (*self._switches, "camera")}
        for key in keys.keys() & VERBS:
            if request := parse_request(self._content, key, keys[key]):
                plain |= self._number(key, request)
        return plain

    @property
    def item_names(self) -> dict[str, list[str]]:
        """What each index of each item key stands for."""
        names = self._content.selection_names
        return {
            key: ["none", *(names[at] for at in menu["selection"][1:])] for key, menu in self._menus.items()
        }

    def _number(self, key: str, request: Request) -> dict[str, int]:
        return {key: self._menus[key].tolist().index((request.selection, request.count))}


class FullActions(KeyboardActions):
    """The keyboard, with each item key offering every item and tag that it can apply to.

    A key such as "craft_count" gives the count, with 0 for the usual one.
    """

    _counts = _COUNTS

    @staticmethod
    def _make_menus(content: Content, table: Table) -> dict[str, NDArray[np.void]]:
        masks = np.array([content.item_mask(name) for name in content.selection_names])
        menus = {}
        for verb in Verb:
            offered = np.flatnonzero((masks & fit_items(content, verb)).any(axis=1))
            menu = [(selection, usual_count(verb)) for selection in offered]
            menus[verb.name.lower()] = np.array([(0, 0), *menu], Request.dtype)
        return menus

    def _number(self, key: str, request: Request) -> dict[str, int]:
        key = VERBS[key].name.lower()
        index = 1 + int(np.searchsorted(self._menus[key]["selection"][1:], request.selection))
        is_usual = request.count == usual_count(VERBS[key])
        return {key: index} | ({} if is_usual else {f"{key}_count": min(request.count, _MOST_COUNT)})


KEYBOARDS = {"keyboard": KeyboardActions, "full": FullActions}


def batch_of_keys(actions: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    pressed = dict.fromkeys(key for each in actions for key in each)
    return {key: [each.get(key, _AT_REST.get(key, 0)) for each in actions] for key in pressed}


def _indices(name: str, value: Any, size: int, choices: int) -> NDArray[Any]:
    chosen = as_array(name, value, (size,))
    if chosen.dtype.kind not in "iu":
        hint = "; for keys, use actions='keyboard'" if name == "actions" else ""
        raise InputError(f"{name} must be integers, not {chosen.dtype}{hint}")
    if any_of(chosen.astype(np.uint64) >= choices):  # a negative one wraps round
        wrong = chosen.min() if chosen.min() < 0 else chosen.max()
        raise InputError(f"{name} must be from 0 to {choices - 1}, not {wrong}")
    return chosen.astype(np.intp, copy=False)


def are_pressed(key: str, value: Any, size: int) -> NDArray[np.bool_]:
    values = as_array(key, value, (size,))
    pressed = values.astype(np.bool_)
    if (values != pressed).any():
        raise InputError(f"{key} must be 0 or 1, not {values[values != pressed][0]}")
    return pressed


def as_array(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[Any]:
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
