"""Checks on the numbers in a config."""

import math

from mattock.errors import InputError


def require_positive(config: object, *names: str) -> None:
    for name in names:
        value = getattr(config, name)
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"{name} must be above 0 and finite, not {value}")


def require_between(config: object, low: float, high: float, *names: str) -> None:
    for name in names:
        value = getattr(config, name)
        if not low <= value <= high:
            raise InputError(f"{name} must be from {low} to {high}, not {value}")
