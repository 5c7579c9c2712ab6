"""Checks on the values in a config."""

import math
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

from mattock import checks
from mattock.errors import InputError


def conform(config: Any) -> None:
    """Give each field its declared type. A run could not read `steps=1e6` back from its own config."""
    for field in fields(config):
        value, kinds = getattr(config, field.name), get_args(field.type) or (field.type,)
        if get_origin(field.type) is Literal:
            value = checks.choice(field.name, value, kinds)
        elif type(value) in kinds or get_origin(field.type) is tuple:
            continue
        elif bool in kinds:
            value = checks.flag(field.name, value)
        elif int in kinds:
            value = checks.integer(field.name, value, -(2**63), 2**63 - 1)
        elif float in kinds and type(value) is not int:
            value = checks.number(field.name, value)
        object.__setattr__(config, field.name, value)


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
