"""Walks nested Gymnasium spaces."""

from collections.abc import Iterator
from typing import Any, TypeAlias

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
