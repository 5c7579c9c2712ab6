"""`Task`: pays its assignees for the progress of a predicate."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.mmo.engine.goals import Payment, advance_goal, record_reward
from mattock.mmo.engine.state import Goal
from mattock.mmo.task.base_predicates import Success, TickGE
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group, as_ids
from mattock.mmo.task.predicate_api import Predicate, as_progress, compose_name, make_predicate

__all__ = ["HoldDurationTask", "OngoingTask", "Task", "make_same_task", "nmmo_default_task"]


def _kept_in_goal(field: str) -> Any:
    return property(
        lambda self: getattr(self._goal_record, field),
        lambda self, value: setattr(self._goal_record, field, value),
    )


class Task:
    """Pays the change in progress, which can be negative, until the progress first reaches 1.

    A subclass can pay otherwise by overriding `_map_progress_to_reward`.
    """

    _payment: ClassVar[Payment] = Payment.FOR_CHANGE
    _progress, _max_progress = _kept_in_goal("progress"), _kept_in_goal("max_progress")
    _positive_reward_count, _negative_reward_count = _kept_in_goal("gains"), _kept_in_goal("losses")
    _reward_multiplier = _kept_in_goal("multiplier")

    def __init__(
        self,
        eval_fn: Callable[[GameState], Any],
        assignee: Iterable[int] | int,
        reward_multiplier: float = 1.0,
        embedding: ArrayLike | None = None,
        spec_name: str | None = None,
        reward_to: str | None = None,
        tags: list[str] | None = None,
    ) -> None:
        if not callable(eval_fn):
            raise InputError(f"a task's eval_fn must be a predicate or a function of gs, not {eval_fn!r}")
        self._eval_fn, self._assignee = eval_fn, tuple(set(as_ids(assignee, "a task's assignee")))
        self.spec_name, self.reward_to, self.tags = spec_name, reward_to, tags
        self._goal_record = Goal()  # during an episode, the engine's own record
        self._goal_record.multiplier = checks.number("reward_multiplier", reward_multiplier)
        self.set_embedding(embedding)
        self.reset()

    @functools.cached_property
    def name(self) -> str:
        return compose_name(type(self).__name__, eval_fn=self._eval_fn, assignee=self._assignee)

    def __str__(self) -> str:
        return self.name

    def reset(self) -> None:
        goal = self._goal_record
        goal.progress = goal.max_progress = goal.reward = 0.0
        goal.completed = goal.judged = False
        goal.held = goal.gains = goal.losses = 0

    @property
    def assignee(self) -> tuple[int, ...]:
        return self._assignee

    @property
    def completed(self) -> bool:
        return self._goal_record.completed

    @property
    def _completed_tick(self) -> int | None:
        return self._goal_record.completed_at if self._goal_record.completed else None

    @_completed_tick.setter
    def _completed_tick(self, tick: int | None) -> None:
        self._goal_record.completed, self._goal_record.completed_at = tick is not None, tick or 0

    @property
    def progress(self) -> float:
        return self._goal_record.progress

    @property
    def reward_multiplier(self) -> float:
        return self._goal_record.multiplier

    @property
    def reward_signal_count(self) -> int:
        return self._goal_record.gains + self._goal_record.losses

    @property
    def embedding(self) -> Any:
        return self._embedding

    def set_embedding(self, embedding: ArrayLike | None) -> None:
        self._embedding = None if embedding is None else np.asarray(embedding, np.float16)

    def _map_progress_to_reward(self, gs: GameState) -> float:
        if self.completed and self._payment != Payment.EVERY_TICK:
            return 0.0
        return advance_goal(self._goal_record, self._payment, as_progress(self._eval_fn(gs)), gs.current_tick)

    def compute_rewards(self, gs: GameState) -> tuple[dict[int, float], dict[int, dict[str, Any]]]:
        """The reward and the info of each assignee, living or not."""
        reward = checks.number("the reward", self._map_progress_to_reward(gs))
        record_reward(self._goal_record, reward, gs.current_tick)
        info = {
            "task_spec": self.spec_name,
            "reward": self._goal_record.reward,
            "progress": self.progress,
            "completed": self.completed,
        }
        return dict.fromkeys(self._assignee, self._goal_record.reward), {
            agent: dict(info) for agent in self._assignee
        }

    @property
    def predicate(self) -> Predicate | None:
        """None if it was made from a bare function of `gs`."""
        return self._eval_fn if isinstance(self._eval_fn, Predicate) else None

    @property
    def subject(self) -> tuple[int, ...]:
        return self.predicate.subject.agents if self.predicate else self._assignee

    @property
    def args(self) -> Sequence[Any]:
        return self.predicate.args if self.predicate else []

    @property
    def kwargs(self) -> dict[str, Any]:
        return self.predicate.kwargs if self.predicate else {}

    def get_source_code(self) -> str:
        return (
            self.predicate.get_source_code() if self.predicate else inspect.getsource(self._eval_fn).strip()
        )

    def get_signature(self) -> list[str]:
        return (
            self.predicate.get_signature()
            if self.predicate
            else list(inspect.signature(self._eval_fn).parameters)
        )

    @property
    def progress_info(self) -> dict[str, Any]:
        goal = self._goal_record
        return {
            "task_spec_name": self.spec_name,
            "last_eval_tick": goal.judged_at if goal.judged else None,
            "completed": goal.completed,
            "completed_tick": self._completed_tick,
            "max_progress": goal.max_progress,
            "positive_reward_count": goal.gains,
            "negative_reward_count": goal.losses,
            "reward_signal_count": self.reward_signal_count,
        }


class OngoingTask(Task):
    """Pays the progress itself, in every tick."""

    _payment = Payment.EVERY_TICK


class HoldDurationTask(Task):
    """Its progress is the share of `hold_duration` for which the predicate has been 1 without a break."""

    _payment = Payment.FOR_HOLDING

    def __init__(
        self,
        eval_fn: Callable[[GameState], Any],
        assignee: Iterable[int] | int,
        hold_duration: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(eval_fn, assignee, **kwargs)
        self._goal_record.hold = checks.integer("hold_duration", hold_duration, 1, 2**31 - 1)


def make_same_task(
    pred_cls: type[Predicate] | Callable[..., Any],
    agent_list: Iterable[int],
    pred_kwargs: Mapping[str, Any] | None = None,
    task_cls: type[Task] = Task,
    task_kwargs: Mapping[str, Any] | None = None,
) -> list[Task]:
    """A task for each agent, with that agent as its subject."""
    kind = pred_cls if isinstance(pred_cls, type) else make_predicate(pred_cls)
    return [
        kind(Group(agent), **(pred_kwargs or {})).create_task(task_cls, **(task_kwargs or {}))
        for agent in agent_list
    ]


def nmmo_default_task(agent_list: Iterable[int], test_mode: str | None = None) -> list[Task]:
    """Last until the horizon."""
    if test_mode is None:
        return make_same_task(TickGE, agent_list)
    if test_mode not in ("no_task", "dummy_eval_fn"):
        raise unknown_name("test_mode", test_mode, ("no_task", "dummy_eval_fn"))
    return [] if test_mode == "no_task" else make_same_task(Success, agent_list, task_cls=OngoingTask)
