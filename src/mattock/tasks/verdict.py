"""Judges a batch in which each world has its own task."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock.tasks.measures import Measure, Values
from mattock.tasks.step import Step
from mattock.tasks.task import Task
from mattock.tasks.voxel import Died

SOLVED, LOST = 1, -1


def task_indices(step: Step, count: int) -> NDArray[np.int64]:
    """For each seat, which of so many tasks its world's seed picks."""
    return np.asarray(step.batch.records["core"]["seed"] % count)[step.world]


class Verdict(Measure):
    """`SOLVED`, `LOST`, or 0 while a task is open. To do both in one step is to lose.

    A task is measured only for the worlds that have it and, if it is steady, only when one has an event.
    """

    _selective = True

    def __init__(self, tasks: Sequence[Task], skips_quiet_steps: bool = True) -> None:
        self._tasks, self._died = tasks, Died()
        self.parts = tuple(measure for task in tasks for measure in task._measures)
        self._limits = np.array([task.max_ticks for task in tasks])
        steady = np.array([all(each._steady for each in task._measures) for task in tasks])
        self._restless = ~(steady & skips_quiet_steps)

    def measure(self, step: Step) -> Values:
        indices, solved = task_indices(step, len(self._tasks)), np.zeros(step.size, np.bool_)
        lost = self._died(step) != 0
        eventful = np.bincount(step.events["world"], minlength=len(step.batch.worlds))[step.world] > 0
        due = step._world_ran & (eventful | self._restless[indices] | (step.elapsed == step.ticks))
        for index in set(indices[due].tolist()):
            task, narrowed = self._tasks[index], step._only(due & (indices == index))
            np.logical_or(solved, task.success(narrowed), out=solved, where=narrowed.asked)
            if task.failure is not None:
                np.logical_or(lost, task.failure(narrowed), out=lost, where=narrowed.asked)
        return np.where(solved & ~lost, SOLVED, LOST * (lost | (step.elapsed >= self._limits[indices])))
