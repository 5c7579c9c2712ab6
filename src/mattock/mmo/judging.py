"""An episode's tasks: hands the engine those that it can judge, and judges the rest in Python."""

from collections.abc import Hashable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, MattockError
from mattock.mmo.core.realm import Realm
from mattock.mmo.engine import state
from mattock.mmo.engine.goals import Payment
from mattock.mmo.formulas import Pattern, Program, StandIn
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.task_api import Task

_IN_PYTHON = Payment.IN_PYTHON.value


class TaskError(MattockError):
    """A task's predicate raised. That error is the cause of this one."""


def _pays_as_usual(task: Task) -> bool:
    rule, method = task._map_progress_to_reward, task.compute_rewards
    is_own_rule = getattr(rule, "__func__", None) is not Task._map_progress_to_reward
    return not is_own_rule and getattr(method, "__func__", None) is Task.compute_rewards


def _add_predicate(
    task: Task, program: Program, patterns: dict[Hashable, Pattern], stand_in: StandIn
) -> bool:
    """Whether the engine can judge the task."""
    if (predicate := task.predicate) is None or not _pays_as_usual(task):
        return False
    key, subject = predicate._pattern_key(), predicate.subject.agents
    if key is None or key not in patterns:
        if (formula := predicate._formula(stand_in)) is None:
            return False
        patterns[key] = program.add_pattern(formula, subject)
    program.add_copy(patterns[key], subject)
    return True


class Judge:
    def __init__(self, realm: Realm, tasks: Sequence[Task], punishes_death: bool) -> None:
        self._realm, self._tasks = realm._state, tasks
        self.places: dict[int, list[int]] = {}  # of each agent's tasks
        self._in_python: list[int] = []
        self._infos: dict[int, dict[int, Any]] = {}
        self._assign(realm)
        self._compile(StandIn(realm.config))
        realm._state.punishes_death = punishes_death

    def _assign(self, realm: Realm) -> None:
        if not isinstance(self._tasks, list | tuple) or not all(
            isinstance(task, Task) for task in self._tasks
        ):
            raise InputError("an episode's tasks must be a list of Task, such as make_task_from_spec gives")
        players = realm.players._everyone
        if len({id(task) for task in self._tasks}) < len(self._tasks):
            raise InputError("one Task is in the list twice; give it several assignees, or make one for each")
        for place, task in enumerate(self._tasks):
            for agent in task.assignee:
                if agent not in players:
                    raise InputError(
                        f"the task {task} is for agent {agent}, but ids run from 1 to {len(players)}"
                    )
                self.places.setdefault(agent, []).append(place)
        for agent, places in self.places.items():
            if len(places) > 1 and not realm.config.ALLOW_MULTI_TASKS_PER_AGENT:
                raise InputError(
                    f"agent {agent} has {len(places)} tasks, which needs ALLOW_MULTI_TASKS_PER_AGENT"
                )
            players[agent].my_task = self._tasks[places[0]]
        self._realm.beings.array["first_goal"][list(self.places)] = [
            places[0] for places in self.places.values()
        ]

    def _compile(self, stand_in: StandIn) -> None:
        realm, program, compiled = self._realm, Program(), []
        patterns: dict[Hashable, Pattern] = {}
        realm.goals.resize(len(self._tasks))
        records = (cast(Any, state.Goal) * len(self._tasks)).from_buffer(realm.goals.array)
        for place, (task, goal) in enumerate(zip(self._tasks, records, strict=True)):
            goal.multiplier, goal.hold = task._goal_record.multiplier, task._goal_record.hold
            task._goal_record = goal
            task.reset()
            goal.first_assignee, goal.assignee_count = program.add_ids(task.assignee), len(task.assignee)
            if _add_predicate(task, program, patterns, stand_in):
                goal.payment = task._payment
                compiled.append(place)
            else:
                self._in_python.append(place)
        goals = realm.goals.array
        terms, goals["first_term"][compiled], goals["term_count"][compiled] = program.link()
        realm.terms.point_at(terms)
        realm.members.point_at(np.array(program.ids, np.int32))

    @property
    def needs_python(self) -> bool:
        return bool(self._in_python)

    def judge_in_python(
        self, game_state: GameState, rewards: NDArray[Any], alive: NDArray[Any], died: NDArray[Any]
    ) -> None:
        """Add to the rewards that the engine has given."""
        current = set((np.flatnonzero(alive | died) + 1).tolist())
        payable = set((np.flatnonzero(alive) + 1).tolist()) if self._realm.punishes_death else current
        self._in_python = [
            place for place in self._in_python if not current.isdisjoint(self._tasks[place].assignee)
        ]
        for place in self._in_python:
            task = self._tasks[place]
            task._goal_record = self._realm.goals[place]  # another env may have been given it since
            try:
                paid, self._infos[place] = task.compute_rewards(game_state)
            except Exception as error:
                raise TaskError(
                    f"the task {task.spec_name or task} raised {type(error).__name__}: {error}"
                ) from error
            for agent, reward in paid.items():
                if agent in payable:
                    rewards[agent - 1] += reward

    def infos(self, agents: Sequence[int]) -> dict[int, dict[str, Any]]:
        goals, tasks = self._realm.goals.array, self._tasks
        payments, rewards, progress, completed = (
            goals[name].tolist() for name in ("payment", "reward", "progress", "completed")
        )
        infos = {}
        for agent in agents:
            by_name = {}
            for place in self.places.get(agent, ()):
                task = tasks[place]
                by_name[task.name] = (
                    self._infos[place].get(agent, {})
                    if payments[place] == _IN_PYTHON
                    else {
                        "task_spec": task.spec_name,
                        "reward": rewards[place],
                        "progress": progress[place],
                        "completed": completed[place],
                    }
                )
            infos[agent] = {"task": by_name}
        return infos
