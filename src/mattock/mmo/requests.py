"""Turns the nested dicts of actions into the rows of indices that the engine takes."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, unknown_name
from mattock.mmo.core import action
from mattock.mmo.engine.state import LARGEST, NOTHING
from mattock.mmo.spaces import ALL_HEADS

_IDLE = [NOTHING] * len(ALL_HEADS)
_COLUMNS: dict[Any, dict[Any, int]] = {}
for _column, (_verb, _argument) in enumerate(ALL_HEADS):
    _COLUMNS[_verb] = _COLUMNS.setdefault(_verb.__name__, {})
    _COLUMNS[_verb] |= {_argument: _column, _argument.__name__: _column}


def as_requests(actions: Mapping[Any, Any]) -> NDArray[np.int64]:
    """A row for each agent, in their order. A verb that is left out gets negative indices."""
    values: list[Any] = []
    for agent, chosen in actions.items():
        row = _IDLE.copy()
        try:
            for verb, arguments in chosen.items():
                columns = _COLUMNS[verb]
                if 2 * len(arguments) != len(columns):
                    raise KeyError(verb)
                for name, value in arguments.items():
                    row[columns[name]] = value
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"in the action of agent {agent}, {_fault_in(chosen)}") from None
        values += row
    try:
        indices = np.fromiter(map(operator.index, values), np.int64, len(values))
    except (TypeError, OverflowError):
        agents = list(actions)
        places = (divmod(place, len(ALL_HEADS)) for place in range(len(values)))
        indices = np.array(
            [_index(agents[row], column, value) for (row, column), value in zip(places, values, strict=True)]
        )
    return indices.clip(NOTHING, LARGEST + 1).reshape(-1, len(ALL_HEADS))


def _index(agent: int, column: int, value: Any) -> int:
    verb, argument = ALL_HEADS[column]
    if value is None:
        return NOTHING
    if isinstance(value, type) and issubclass(value, action.Value):
        return value.position if value in argument.edges else NOTHING
    number = value.item() if getattr(value, "size", None) == 1 else value
    if isinstance(number, int) or (isinstance(number, float) and number.is_integer()):
        return min(max(int(number), NOTHING), LARGEST + 1)
    raise InputError(
        f"in the action of agent {agent}, {verb.__name__}'s {argument.__name__} must be an index, "
        f"not {value!r}"
    )


def _fault_in(chosen: Any) -> str:
    if not isinstance(chosen, Mapping):
        return f"expected a dict like {{'Move': {{'Direction': 0}}}}, not {chosen!r}"
    for verb, arguments in chosen.items():
        if verb not in _COLUMNS:
            return str(unknown_name("verb", verb, (each.__name__ for each in action.VERBS)))
        names = [name for name in _COLUMNS[verb] if isinstance(name, str)]
        if (
            not isinstance(arguments, Mapping)
            or len(arguments) != len(names)
            or arguments.keys() - _COLUMNS[verb]
        ):
            name = getattr(verb, "__name__", verb)
            return f"{name} takes a dict with {' and '.join(names)}, not {arguments!r}"
    return f"cannot read {chosen!r}"
