"""Walks nested Gymnasium spaces, and describes them as plain data for a run folder."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import msgspec
import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from mattock.errors import InputError

Leaf: TypeAlias = spaces.Box | spaces.Discrete[Any] | spaces.MultiDiscrete | spaces.MultiBinary


def leaf_spaces(space: Space[Any]) -> list[Leaf]:
    """The array spaces inside any nest of Dict and Tuple, in a fixed order."""
    if isinstance(space, spaces.Dict):
        return [leaf for part in space.values() for leaf in leaf_spaces(part)]
    if isinstance(space, spaces.Tuple):
        return [leaf for part in space for leaf in leaf_spaces(part)]
    if isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary):
        return [space]
    raise InputError(f"a network needs arrays of a fixed shape, which {space} does not hold")


def split(space: Space[Any], value: Any) -> list[NDArray[Any]]:
    """The arrays inside a value, or a batch of values, in the order of `leaf_spaces`."""
    if isinstance(space, spaces.Dict):
        return [leaf for key, part in space.items() for leaf in split(part, value[key])]
    if isinstance(space, spaces.Tuple):
        return [leaf for part, item in zip(space, value, strict=True) for leaf in split(part, item)]
    return [np.asarray(value)]


def join(space: Space[Any], leaves: Iterator[Any]) -> Any:
    """The inverse of `split`."""
    if isinstance(space, spaces.Dict):
        return {key: join(part, leaves) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(join(part, leaves) for part in space)
    return next(leaves)


def bounds(leaf: Leaf) -> tuple[NDArray[Any], NDArray[Any]]:
    """The least and the greatest value of each element."""
    if isinstance(leaf, spaces.Box):
        return leaf.low, leaf.high
    if isinstance(leaf, spaces.MultiBinary):
        return np.zeros(leaf.shape, int), np.ones(leaf.shape, int)
    count = leaf.nvec if isinstance(leaf, spaces.MultiDiscrete) else leaf.n
    return np.asarray(leaf.start), np.asarray(leaf.start + count - 1)


def bytes_in(space: Space[Any]) -> int:
    """Of one value."""
    return sum(bounds(leaf)[0].nbytes for leaf in leaf_spaces(space))


class _Box(msgspec.Struct, tag="Box"):
    shape: tuple[int, ...]
    dtype: str
    low: list[int | float | None]  # One entry if all agree. None is no bound: JSON has no infinity.
    high: list[int | float | None]


class _Discrete(msgspec.Struct, tag="Discrete"):
    n: int
    start: int


class _MultiDiscrete(msgspec.Struct, tag="MultiDiscrete"):
    nvec: list[Any]
    start: list[Any]


class _MultiBinary(msgspec.Struct, tag="MultiBinary"):
    shape: tuple[int, ...]


class _Dict(msgspec.Struct, tag="Dict"):
    parts: dict[str, "Description"]


class _Tuple(msgspec.Struct, tag="Tuple"):
    parts: list["Description"]


Description: TypeAlias = _Box | _Discrete | _MultiDiscrete | _MultiBinary | _Dict | _Tuple


def describe(space: Space[Any]) -> Description:
    if isinstance(space, spaces.Dict):
        return _Dict({key: describe(part) for key, part in space.items()})
    if isinstance(space, spaces.Tuple):
        return _Tuple([describe(part) for part in space])
    [leaf] = leaf_spaces(space)
    if isinstance(leaf, spaces.Box):
        return _Box(leaf.shape, str(leaf.dtype), _pack_bound(leaf.low), _pack_bound(leaf.high))
    if isinstance(leaf, spaces.Discrete):
        return _Discrete(int(leaf.n), int(leaf.start))
    if isinstance(leaf, spaces.MultiDiscrete):
        return _MultiDiscrete(leaf.nvec.tolist(), leaf.start.tolist())
    return _MultiBinary(leaf.shape)


def rebuild(description: Description) -> Space[Any]:
    """The inverse of `describe`."""
    match description:
        case _Dict(parts):
            # Pairs keep their order; Gymnasium would sort a mapping.
            return spaces.Dict([(key, rebuild(part)) for key, part in parts.items()])
        case _Tuple(parts):
            return spaces.Tuple([rebuild(part) for part in parts])
        case _Box(shape, dtype, low, high):
            least = _unpack_bound(low, -math.inf, shape, dtype)
            return spaces.Box(least, _unpack_bound(high, math.inf, shape, dtype), shape, least.dtype.type)
        case _Discrete(n, start):
            return spaces.Discrete(n, start=start)
        case _MultiDiscrete(nvec, start):
            return spaces.MultiDiscrete(nvec, start=start)
        case _MultiBinary(shape):
            return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)


def _pack_bound(bound: NDArray[Any]) -> list[int | float | None]:
    values = bound.ravel()[:1] if np.all(bound == bound.ravel()[:1]) else bound.ravel()
    return [value + 0 if math.isfinite(value) else None for value in values.tolist()]


def _unpack_bound(
    values: list[int | float | None], unbounded: float, shape: tuple[int, ...], dtype: str
) -> NDArray[Any]:
    return np.resize(np.array([unbounded if value is None else value for value in values], dtype), shape)
