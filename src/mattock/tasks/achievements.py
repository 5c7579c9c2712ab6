"""Named goals that each count once in an episode."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content
from mattock.engine.state import NOBODY
from mattock.errors import InputError, unknown_name
from mattock.masks import any_of
from mattock.tasks.measures import Measure, Stateful, Values
from mattock.tasks.step import Step
from mattock.tasks.voxel import Happened
from mattock.world.events import EVENT_KINDS, object_names


class Achievements(Stateful):
    """How many goals were met for the first time in this step; with `worth`, the sum of their values.

    A goal is met when its measure is not 0. Plain events, such as `Crafted("torch")`, share one pass over the
    step's events, so many cost no more than one.
    """

    def __init__(self, goals: Mapping[str, Measure], worth: Mapping[str, float] | None = None) -> None:
        if not isinstance(goals, Mapping) or not goals:
            raise InputError(f"Achievements takes a dict of names to measures, not {goals!r}")
        for name, goal in goals.items():
            if not isinstance(name, str) or not isinstance(goal, Measure):
                raise InputError(f"an achievement is a name and a measure, not {name!r}: {goal!r}")
        worth = worth or {}
        for name in worth.keys() - goals.keys():
            raise unknown_name("achievement", name, goals)
        self.names, self.parts = tuple(goals), tuple(goals.values())
        self._blank = np.zeros(len(goals), np.bool_)
        self._worth = np.array([checks.number(f"the worth of {name}", worth.get(name, 1)) for name in goals])
        self._events = {
            column: goal
            for column, goal in enumerate(self.parts)
            if isinstance(goal, Happened) and type(goal).measure is Happened.measure
        }
        self._others = {column: goal for column, goal in enumerate(self.parts) if column not in self._events}
        self._kinds = sum({1 << goal.kind for goal in self._events.values()})
        self._tables: dict[Content, NDArray[np.bool_]] = {}

    def _inner(self, step: Step) -> Values:
        met, table = np.zeros((step.size, len(self.names)), np.bool_), self._table(step)
        if step._has_events(self._kinds) and any_of(
            hits := table[step.events["kind"], step.events["object"]]
        ):
            rows, columns = hits.nonzero()
            seats = step.event_seats[rows]
            met[seats[seats != NOBODY], columns[seats != NOBODY]] = True
        for column, goal in self._others.items():
            met[:, column] = goal(step)
        return met

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        if not any_of(new := value > kept):
            return np.zeros(len(kept)), kept
        return (new * self._worth).sum(axis=1), value | kept

    def _table(self, step: Step) -> NDArray[np.bool_]:
        """For each kind of event and each object, the goals that it meets."""
        content = step.batch.content
        if content not in self._tables:
            objects = max(len(object_names(content, kind)) for kind in range(len(EVENT_KINDS)))
            table = np.zeros((len(EVENT_KINDS), objects, len(self.names)), np.bool_)
            for column, goal in self._events.items():
                table[goal.kind, np.flatnonzero(goal._objects(content)), column] = True
            self._tables[content] = table
        return self._tables[content]
