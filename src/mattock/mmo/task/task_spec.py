"""`TaskSpec`: a task that has not been given to anyone yet."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mattock import checks
from mattock.errors import InputError, MattockError, unknown_name
from mattock.mmo.lib.team_helper import TARGETS, TeamHelper, Teams
from mattock.mmo.task.base_predicates import AllDead, StayAlive
from mattock.mmo.task.group import Group
from mattock.mmo.task.predicate_api import Predicate, make_predicate
from mattock.mmo.task.task_api import Task

__all__ = ["REWARD_TO", "VALID_TARGET", "TaskSpec", "check_task_spec", "make_task_from_spec"]

REWARD_TO = ["agent", "team"]
VALID_TARGET = list(TARGETS)
_TRIAL_TEAMS = {0: [1, 2, 3], 3: [4, 5], 7: [6, 7], 11: [8, 9], 14: [10, 11]}
_TRIAL_TICKS = 3


@dataclass
class TaskSpec:
    """An argument whose name starts with "target" is one of VALID_TARGET, and becomes ids for each team."""

    eval_fn: Callable[..., Any] | None
    eval_fn_kwargs: dict[str, Any] = field(default_factory=dict)
    task_cls: type[Task] = Task
    task_kwargs: dict[str, Any] = field(default_factory=dict)
    reward_to: str = "agent"  # a task for each member, or "team" for one that they share
    sampling_weight: float = 1.0
    embedding: Any = None
    predicate: Predicate | None = None  # in place of eval_fn
    tags: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not (callable(self.eval_fn) if self.predicate is None else self.eval_fn is None):
            raise InputError("a TaskSpec takes either a function as its eval_fn, or a predicate")
        if not isinstance(self.eval_fn_kwargs, Mapping):
            raise InputError(f"eval_fn_kwargs must be a dict, not {self.eval_fn_kwargs!r}")
        self.reward_to = checks.choice("reward_to", self.reward_to, REWARD_TO)
        checks.number("sampling_weight", self.sampling_weight, 0)
        if self.eval_fn_kwargs.get("target", TARGETS[0]) not in TARGETS:
            raise unknown_name("target", self.eval_fn_kwargs["target"], TARGETS)

    @functools.cached_property
    def name(self) -> str:
        arguments = "_".join(
            f"{key}:{value.__name__ if isinstance(value, type) else value}"
            for key, value in self.eval_fn_kwargs.items()
        )
        predicate = self.predicate.name if self.predicate else getattr(self.eval_fn, "__name__", "predicate")
        return f"{self.task_cls.__name__}_{predicate}_({arguments})_reward_to:{self.reward_to}"


def _tasks_for(team: Any, teams: TeamHelper, spec: TaskSpec) -> list[Task]:
    arguments = {
        key: teams.get_target_agent(team, value) if key.startswith("target") else value
        for key, value in spec.eval_fn_kwargs.items()
    }
    options = {
        "embedding": spec.embedding,
        "spec_name": spec.name,
        "reward_to": spec.reward_to,
        "tags": spec.tags,
    }
    is_about_target = spec.eval_fn in (AllDead, StayAlive) and "target" in arguments
    target: Any = arguments.pop("target") if is_about_target else None
    members, tasks = teams.teams[team], []
    for assignee in [members] if spec.reward_to == "team" else members:
        subject = Group(target if is_about_target else assignee)
        predicate = spec.predicate or make_predicate(spec.eval_fn)(subject, **arguments)
        tasks.append(predicate.create_task(spec.task_cls, assignee, **spec.task_kwargs | options))
    return tasks


def make_task_from_spec(assign_to: Iterable[int] | Teams, task_spec: Sequence[TaskSpec]) -> list[Task]:
    """Pairs teams, or single agents, with specs, until either runs out."""
    teams = TeamHelper(
        assign_to
        if isinstance(assign_to, Mapping)
        else {place: [each] for place, each in enumerate(assign_to)}
    )
    return [
        task
        for team, spec in zip(teams.team_list, task_spec, strict=False)
        for task in _tasks_for(team, teams, spec)
    ]


def check_task_spec(spec_list: Iterable[TaskSpec], debug: bool = False) -> list[dict[str, Any]]:
    """Judge each for a few ticks. One that is not "runnable" has an "error", or raises it with `debug`."""
    from mattock.mmo.core.config import Default
    from mattock.mmo.core.env import Env  # which imports this module

    specs = list(spec_list)
    results: list[dict[str, Any]] = [{"spec_name": spec.name, "runnable": True} for spec in specs]
    tasks: dict[int, Task] = {}
    env = Env(Default(PLAYER_N=sum(map(len, _TRIAL_TEAMS.values())), TEAMS=_TRIAL_TEAMS), seed=0)
    env.reset()
    for _ in range(_TRIAL_TICKS):
        env.step({})
        for index, (spec, result) in enumerate(zip(specs, results, strict=True)):
            if not result["runnable"]:
                continue
            try:
                if index not in tasks:
                    tasks[index] = make_task_from_spec(_TRIAL_TEAMS, [spec])[0]
                tasks[index].compute_rewards(env.game_state)
            except Exception as error:
                if debug:
                    raise
                why = str(error) if isinstance(error, MattockError) else f"{type(error).__name__}: {error}"
                result |= {"runnable": False, "error": f"the task {spec.name} is invalid: {why}"}
    return results
