"""Refuses a curriculum that would fail in training."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mattock.errors import InputError
from mattock.mmo.task.task_spec import TaskSpec, check_task_spec

_MOST_REPORTED = 5


def checked_specs(given: Any, name: str) -> list[TaskSpec]:
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        raise InputError(f"{name} must be a list of TaskSpec, not a {type(given).__name__}")
    specs = list(given)
    for index, spec in enumerate(specs):
        if not isinstance(spec, TaskSpec):
            raise InputError(f"{name} must be a list of TaskSpec, but at index {index} it has {spec!r:.80}")
    if not specs:
        raise InputError(f"{name} is empty")
    return specs


def refuse_invalid(specs: Sequence[TaskSpec]) -> None:
    if reports := [result["error"] for result in check_task_spec(specs) if not result["runnable"]]:
        unreported = len(reports) - _MOST_REPORTED
        raise InputError("; ".join(reports[:_MOST_REPORTED] + [f"and {unreported} more"] * (unreported > 0)))
