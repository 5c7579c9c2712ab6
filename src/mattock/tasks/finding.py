"""Turns what a user names into tasks, or into a curriculum of them."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.loading import load_object
from mattock.tasks.curriculum import Curriculum
from mattock.tasks.suite import SUITE
from mattock.tasks.task import Task


def find_task(task: str | Task) -> Task:
    return task if isinstance(task, Task) else SUITE[checks.choice("task", task, SUITE)]


def find_tasks(wanted: Any) -> tuple[Task, ...]:
    """From a name, a category, a `Task` or "my_file.py:TASKS", or from a list of those."""
    if not (tasks := tuple(dict.fromkeys(_find(wanted)))):
        raise InputError("tasks must name at least one task or category")
    return tasks


def find_curriculum(wanted: Any) -> Curriculum:
    """From what `find_tasks` takes, or a dict of those to weights, or a function that gives either.

    Each task of a category gets the category's weight, and a later entry replaces an earlier one.
    """
    if isinstance(wanted, str) and ":" in wanted:
        wanted = load_object(wanted)
    if callable(wanted):
        wanted = wanted()
    if isinstance(wanted, Curriculum):
        wanted = dict(zip(wanted.tasks, wanted.weights, strict=True))
    if isinstance(wanted, Mapping) and any(isinstance(value, Real) for value in wanted.values()):
        weights = {
            task: checks.number(f"the weight of {task.name}", weight)
            for key, weight in wanted.items()
            for task in _find(key)
        }
    else:
        weights = dict.fromkeys(_find(list(wanted) if isinstance(wanted, Iterator) else wanted), 1.0)
    names = [task.name for task in weights]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two tasks are named {repeated[0]!r}")
    return Curriculum(list(weights), names, np.array(list(weights.values())))


def _find(wanted: Any) -> Iterator[Task]:
    if isinstance(wanted, Task):
        yield wanted
    elif isinstance(wanted, list | tuple | Mapping):
        for each in wanted.values() if isinstance(wanted, Mapping) else wanted:
            yield from _find(each)
    elif not isinstance(wanted, str):
        raise InputError(f"tasks must be names, categories, Tasks or 'my_file.py:TASKS', not {wanted!r}")
    elif ":" in wanted or wanted.endswith(".py"):
        yield from _find(load_object(wanted))
    elif found := [task for task in SUITE.values() if wanted.lower() in (task.name, task.category)]:
        yield from found
    else:
        categories = dict.fromkeys(task.category for task in SUITE.values())
        raise unknown_name("task or category", wanted, [*categories, *SUITE])
