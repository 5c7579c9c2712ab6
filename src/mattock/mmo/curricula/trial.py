"""Finds the tasks that would fail in training, by judging them all in one short episode."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mattock.errors import InputError, MattockError
from mattock.mmo.task.task_api import Task
from mattock.mmo.task.task_spec import TaskSpec, make_task_from_spec

_TEAMS = {0: [1, 2, 3], 1: [4, 5], 2: [6, 7], 3: [8, 9], 4: [10, 11]}
_TICKS = 3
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


def faults_of(specs: Sequence[TaskSpec]) -> dict[int, str]:
    """Why each invalid spec is so, by its index."""
    from mattock.mmo.core.config import Default
    from mattock.mmo.core.env import Env  # which imports this package, to read curricula

    env = Env(Default(PLAYER_N=sum(map(len, _TEAMS.values())), TEAMS=_TEAMS), seed=0)
    env.reset()
    tasks: dict[int, Task] = {}
    faults: dict[int, str] = {}
    for _ in range(_TICKS):
        env.step({})
        for index, spec in enumerate(specs):
            if index in faults:
                continue
            try:
                if index not in tasks:
                    tasks[index] = make_task_from_spec(_TEAMS, [spec])[0]
                tasks[index].compute_rewards(env.game_state)
            except Exception as error:
                is_ours = isinstance(error, MattockError)
                faults[index] = str(error) if is_ours else f"{type(error).__name__}: {error}"
    return dict(sorted(faults.items()))


def refuse_invalid(specs: Sequence[TaskSpec]) -> None:
    if faults := faults_of(specs):
        reports = [f"the task {specs[index].name} is invalid: {why}" for index, why in faults.items()]
        unreported = len(reports) - _MOST_REPORTED
        raise InputError("; ".join(reports[:_MOST_REPORTED] + [f"and {unreported} more"] * (unreported > 0)))
