"""The nested values of Gymnasium spaces as flat columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from mattock.errors import InputError, unknown_name
from mattock.recording.format import Column, Key


def leaves(space: Space[Any], key: Key = ()) -> dict[Key, Space[Any]]:
    """The spaces that hold no others, in the order of their columns."""
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        return {key: space}
    parts: Any = space.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
    return {way: leaf for name, part in parts for way, leaf in leaves(part, (*key, name)).items()}


def flatten(space: Space[Any], value: Any, name: str, optional: bool = False) -> Iterator[Any]:
    """A checked copy of each leaf. If keys are `optional`, one that is left out is zero."""
    if isinstance(space, spaces.Dict):
        if not isinstance(value, Mapping):
            raise InputError(f"{name} must be a dict of {', '.join(space)}, not a {type(value).__name__}")
        for key in value.keys() - space.keys():
            raise unknown_name(f"key of {name}", key, space)
        for key, part in space.items():
            if key in value:
                yield from flatten(part, value[key], f"{name}[{key!r}]", optional)
            elif optional:
                yield from map(_nothing, leaves(part).values())
            else:
                raise InputError(f"{name} lacks {key!r}")
    elif isinstance(space, spaces.Tuple):
        if not isinstance(value, tuple | list | np.ndarray) or len(value) != len(space):
            raise InputError(f"{name} must be a tuple of {len(space)}, not {value!r}")
        for index, part in enumerate(space.spaces):
            yield from flatten(part, value[index], f"{name}[{index}]", optional)
    elif isinstance(space, spaces.Text):
        if not isinstance(value, str):
            raise InputError(f"{name} must be text, not {value!r}")
        yield str(value)
    else:
        yield checked_array(name, value, space.shape or (), _dtype(space))


def _nothing(space: Space[Any]) -> Any:
    if isinstance(space, spaces.Text):
        return ""
    return np.full(space.shape or (), getattr(space, "start", 0), _dtype(space))


def _dtype(space: Space[Any]) -> np.dtype[Any]:
    return np.dtype(np.int64 if isinstance(space, spaces.Discrete) else space.dtype).newbyteorder("<")


def checked_array(name: str, value: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    try:
        given = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must have shape {shape}, but is ragged") from None
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers, not {value!r:.80}")
    if given.shape != shape and not (given.size == 1 and set(shape) <= {1}):
        raise InputError(f"{name} must have shape {shape}, not {given.shape}")
    if given.dtype == dtype:
        return given.copy().reshape(shape)
    with np.errstate(invalid="ignore"):
        array = given.astype(dtype, order="C")
    if dtype.kind != "f" and (array != given).any():
        raise InputError(f"{name} must be {dtype.name}, which cannot hold {given[array != given].flat[0]}")
    return array.reshape(shape)


def to_column(values: Sequence[Any]) -> Column:
    return list(values) if isinstance(values[0], str) else b"".join(value.tobytes() for value in values)


def from_columns(space: Space[Any], columns: Sequence[Any], rows: int) -> Any:
    """One array from the columns of consecutive blocks. Text is an array of `str` objects."""
    if isinstance(space, spaces.Text):
        return np.array([text for column in columns for text in column], object).reshape(rows)
    return np.frombuffer(bytearray().join(columns), _dtype(space)).reshape(rows, *space.shape or ())


def nest(space: Space[Any], values: Iterator[Any]) -> Any:
    """The inverse of `flatten`."""
    if isinstance(space, spaces.Dict):
        return {key: nest(part, values) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(nest(part, values) for part in space.spaces)
    return next(values)


def rows_of(tree: Any, rows: int | slice) -> Any:
    """A copy of some rows of each array in nested dicts and tuples."""
    if isinstance(tree, dict):
        return {key: rows_of(part, rows) for key, part in tree.items()}
    if isinstance(tree, tuple):
        return tuple(rows_of(part, rows) for part in tree)
    chosen = tree[rows]
    return chosen.copy() if isinstance(chosen, np.ndarray) else chosen
