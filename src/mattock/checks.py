"""Checks of users' values. Kernels trust what they are given, so everything passes through here first."""

import math
import operator
from collections.abc import Collection
from typing import Any

from mattock.errors import InputError, unknown_name

WORLD_RADIUS = 30_000_000
MAX_IMAGE_SIDE = 4096
MAX_VIEW_DISTANCE = 128


def integer(name: str, value: Any, least: int, most: int) -> int:
    try:
        whole = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= whole <= most:
        raise InputError(f"{name} must be from {least:,} to {most:,}, not {whole:,}")
    return whole


def flag(name: str, value: Any) -> bool:
    if getattr(value, "size", 1) != 1 or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    try:
        finite = math.isfinite(value)
    except (TypeError, OverflowError):
        finite = False
    if not finite:
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:,} to {most:,}, not {value:,}")
    return float(value)


def parts(name: str, value: Any, names: str) -> tuple[Any, ...]:
    """The elements of a sequence that should be like `names`, such as "x, y, z"."""
    try:
        if not isinstance(value, str | bytes | dict | set) and len(value) == names.count(",") + 1:
            return tuple(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be ({names}), not {value!r}")


def point(name: str, value: Any, limit: float = WORLD_RADIUS) -> tuple[float, float, float]:
    x, y, z = parts(name, value, "x, y, z")
    return (
        number(f"{name} x", x, -limit, limit),
        number(f"{name} y", y, -limit, limit),
        number(f"{name} z", z, -limit, limit),
    )


def block_position(name: str, value: Any) -> tuple[int, int, int]:
    """The block that holds a point."""
    x, y, z = point(name, value)
    return math.floor(x), math.floor(y), math.floor(z)


def image_size(value: Any) -> tuple[int, int]:
    width, height = parts("size", value, "width, height")
    return integer("size's width", width, 1, MAX_IMAGE_SIDE), integer(
        "size's height", height, 1, MAX_IMAGE_SIDE
    )


def view_distance(value: Any) -> float:
    return number("view_distance", value, 1, MAX_VIEW_DISTANCE)


def field_of_view(value: Any) -> float:
    return number("fov", value, 5, 150)


def choice(kind: str, value: Any, valid: Collection[str]) -> str:
    if not isinstance(value, str) or value.lower() not in valid:
        raise unknown_name(kind, value, valid)
    return value.lower()


def world_seed(value: Any) -> int:
    return integer("a world's seed", value, -(2**63), 2**63 - 1)


def env_seed(value: Any) -> int:
    return integer("seed", value, 0, 2**128)
