"""Turns the nested dicts of actions into the rows of indices that the engine takes."""

import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, unknown_name
from mattock.mmo.core import action
from mattock.mmo.engine.state import LARGEST, NOTHING
from mattock.mmo.spaces import ALL_HEADS

_COLUMNS = {
    verb.__name__: {argument.__name__: ALL_HEADS.index((verb, argument)) for argument in verb.edges}
    for verb in action.VERBS
}
_LEFT_OUT = {verb: dict.fromkeys(columns, NOTHING) for verb, columns in _COLUMNS.items()}
_BEYOND_ANY_HEAD = LARGEST + 1


def as_requests(actions: Mapping[Any, Any]) -> NDArray[np.int64]:
    """A row for each agent, in their order. A verb that is left out gets negative indices."""
    try:
        return _read_plain(list(actions.values()))
    except (AttributeError, LookupError, OverflowError, TypeError):
        return _read_plain([_made_plain(agent, chosen) for agent, chosen in actions.items()])


def _read_plain(actions: list[Any]) -> NDArray[np.int64]:
    """Of names and integers only. It goes a column at a time, which is three times as quick."""
    columns = np.full((len(ALL_HEADS), len(actions)), NOTHING, np.int64)
    for verb in set().union(*[chosen.keys() for chosen in actions]):
        left_out = _LEFT_OUT[verb]
        given = [chosen.get(verb, left_out) for chosen in actions]
        if sum(map(len, given)) != len(left_out) * len(given):
            raise KeyError(verb)
        for name, column in _COLUMNS[verb].items():
            columns[column] = array.array("q", [arguments[name] for arguments in given])
    return columns.clip(NOTHING, _BEYOND_ANY_HEAD).T


def _name(key: Any) -> Any:
    return key.__name__ if isinstance(key, type) else key


def _made_plain(agent: int, chosen: Any) -> dict[str, dict[str, int]]:
    where, plain = f"in the action of agent {agent}", {}
    if not isinstance(chosen, Mapping):
        raise InputError(f"{where}, expected a dict like {{'Move': {{'Direction': 0}}}}, not {chosen!r}")
    for key, arguments in chosen.items():
        if (verb := _name(key)) not in _COLUMNS:
            raise InputError(f"{where}, {unknown_name('verb', verb, _COLUMNS)}")
        columns = _COLUMNS[verb]
        if not isinstance(arguments, Mapping) or set(map(_name, arguments)) != columns.keys():
            raise InputError(f"{where}, {verb} takes a dict with {' and '.join(columns)}, not {arguments!r}")
        plain[verb] = {
            _name(name): _index(where, columns[_name(name)], value) for name, value in arguments.items()
        }
    return plain


def _index(where: str, column: int, value: Any) -> int:
    verb, argument = ALL_HEADS[column]
    if value is None:
        return NOTHING
    if isinstance(value, type) and issubclass(value, action.Value):
        return value.position if value in argument.edges else NOTHING
    number = value.item() if getattr(value, "size", None) == 1 else value
    if isinstance(number, int) or (isinstance(number, float) and number.is_integer()):
        return min(max(int(number), NOTHING), _BEYOND_ANY_HEAD)
    raise InputError(f"{where}, {verb.__name__}'s {argument.__name__} must be an index, not {value!r}")
