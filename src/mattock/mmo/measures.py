"""Measures of the tile game, to shape a batch's rewards. `mattock.tasks` combines and follows them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, EventKind
from mattock.tasks.measures import Measure, Values, all_measures, room_for, start_measures
from mattock.tasks.seats import Seats

if TYPE_CHECKING:
    from mattock.mmo.batch import Batch

__all__ = ["Column", "Happened", "TaskReward"]


class Step(Seats):
    """What a measure sees of a batch. Seats count from 0, so agent 1 of the first world has seat 0."""

    def __init__(
        self, batch: "Batch", ran: NDArray[np.bool_], task_rewards: Values, kept: dict[Any, Values]
    ) -> None:
        super().__init__(ran.shape[1], ran.reshape(-1).astype(np.int64), kept)
        self.batch, self.task_rewards = batch, task_rewards.reshape(-1)

    @cached_property
    def events(self) -> NDArray[np.void]:
        return self.batch.events

    @cached_property
    def event_seats(self) -> NDArray[np.int64]:
        """The seat of each event's actor, or -1 for an NPC."""
        actors = self.events["actor"]
        return np.where(actors > 0, self.events["world"] * self.players + actors - 1, -1)

    @cached_property
    def entities(self) -> NDArray[np.int16]:
        """Each player's own row of the Entity table. The dead keep their last."""
        beings = [world.realm._state.beings.array for world in self.batch.worlds]
        rows = [each.view(np.int16).reshape(len(each), -1)[1 : self.players + 1] for each in beings]
        return np.concatenate([each[:, : len(ENTITY_COLUMNS)] for each in rows])  # a record starts with it


class TaskReward(Measure):
    """What the tasks paid in this step, or -1 for a death: the reward that a batch gives by default."""

    def measure(self, step: Step) -> Values:
        return step.task_rewards


class Column(Measure):
    """A column of the player's own row in the Entity table, such as "health" or "gold"."""

    def __init__(self, name: str) -> None:
        self._place = ENTITY_COLUMNS.index(checks.choice("column", name, ENTITY_COLUMNS))

    def measure(self, step: Step) -> Values:
        return step.entities[:, self._place]


class Happened(Measure):
    """How many such events the player caused in this step. `of` is the class of an item or of a skill."""

    def __init__(self, event: str, of: type | None = None, level: int = 0) -> None:
        name = str(getattr(event, "name", event)).upper()
        if name not in EventKind.__members__:
            raise unknown_name("event", event, EventKind.__members__)
        self._kind, self._level = EventKind[name], checks.integer("level", level, 0, 2**15 - 1)
        self._object = getattr(of, "ITEM_TYPE_ID", None) or getattr(of, "SKILL_ID", None)
        if of is not None and self._object is None:
            raise InputError(f"an event is of a class such as systems.item.Ration, not of {of!r}")

    def measure(self, step: Step) -> Values:
        events, seats = step.events, step.event_seats
        matches = (events["kind"] == self._kind) & (events["level"] >= self._level) & (seats >= 0)
        if self._object is not None:
            matches &= events["object"] == self._object
        return np.bincount(seats[matches], minlength=step.size)


class Shaper:
    """Follows a measure through the episodes of a batch."""

    def __init__(self, reward: Measure, seats: int) -> None:
        if not isinstance(reward, Measure):
            raise InputError(
                f"reward must be a measure, such as TaskReward() + Happened('EAT_FOOD'), not {reward!r}"
            )
        self._reward, measures = reward, all_measures([reward])
        if foreign := _of_the_voxel_game(measures):
            raise InputError(f"{foreign[0]} measures the voxel game; take one from mattock.mmo.measures")
        self._kept = room_for(measures, seats)

    def begin(self, batch: "Batch", worlds: NDArray[np.bool_]) -> None:
        idle = np.zeros(batch.shape, np.bool_)
        start_measures(Step(batch, idle, idle, self._kept), np.repeat(worlds, idle.shape[1]))

    def rewards(self, batch: "Batch", ran: NDArray[np.bool_], task_rewards: Values) -> Values:
        return np.where(ran, self._reward(Step(batch, ran, task_rewards, self._kept)).reshape(ran.shape), 0.0)


def _of_the_voxel_game(measures: Sequence[Measure]) -> list[str]:
    kinds = [type(measure) for measure in measures]
    return [
        kind.__name__
        for kind in kinds
        if kind.__module__.startswith("mattock.tasks.") and kind.__module__ != Measure.__module__
    ]
