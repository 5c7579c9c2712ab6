"""Gymnasium spaces as JSON, for runs, recordings and the wire."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from mattock.errors import InputError

_KINDS = "Box, Discrete, MultiDiscrete, MultiBinary, Text, Tuple, and Dict with names for keys"


def describe_space(space: Space[Any]) -> dict[str, Any]:
    match space:
        case spaces.Dict() if all(isinstance(key, str) for key in space.spaces):
            return {"type": "Dict", "spaces": {key: describe_space(part) for key, part in space.items()}}
        case spaces.Tuple():
            return {"type": "Tuple", "spaces": [describe_space(part) for part in space.spaces]}
        case spaces.Box():
            bounds = {"low": _bound(space.low), "high": _bound(space.high)}
            return {"type": "Box", "shape": list(space.shape), "dtype": str(space.dtype), **bounds}
        case spaces.Discrete():
            return {"type": "Discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            ranges = {"nvec": space.nvec.tolist(), "start": space.start.tolist()}
            return {"type": "MultiDiscrete", "dtype": str(space.dtype), **ranges}
        case spaces.MultiBinary():
            return {"type": "MultiBinary", "n": np.asarray(space.n).tolist()}
        case spaces.Text():
            lengths = {"min_length": space.min_length, "max_length": space.max_length}
            return {"type": "Text", "charset": space.characters, **lengths}
    raise InputError(f"cannot store the space {space!r}; those that can be stored are {_KINDS}")


def _bound(values: Any) -> Any:
    """One number if all are alike. JSON has no infinity, so that is text."""
    if values.size == 0 or (values == values.flat[0]).all():
        values = np.asarray(values.flat[0] if values.size else 0)
    return np.where(np.isinf(values), values.astype(str), values.astype(object)).tolist()


def build_space(stored: Mapping[str, Any]) -> Space[Any]:
    match stored["type"]:
        case "Dict":
            return spaces.Dict([(key, build_space(part)) for key, part in dict(stored["spaces"]).items()])
        case "Tuple":
            return spaces.Tuple([build_space(part) for part in stored["spaces"]])
        case "Box":
            low, high = (np.full(stored["shape"], stored[end], stored["dtype"]) for end in ("low", "high"))
            return spaces.Box(low, high, dtype=stored["dtype"])
        case "Discrete":
            return spaces.Discrete(stored["n"], start=stored["start"])
        case "MultiDiscrete":
            return spaces.MultiDiscrete(stored["nvec"], stored["dtype"], start=stored["start"])
        case "MultiBinary":
            return spaces.MultiBinary(stored["n"])
        case "Text":
            return spaces.Text(
                stored["max_length"], min_length=stored["min_length"], charset=stored["charset"]
            )
    raise ValueError(f"unknown kind of space {stored['type']!r}")
