"""Many short tasks in one env, a different one in each world."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.errors import InputError
from mattock.tasks import SUITE, Step, Task
from mattock.tasks.dealer import Dealer
from mattock.tasks.finding import find_curriculum, find_tasks
from mattock.tasks.verdict import SOLVED, Verdict, task_indices
from mattock.world import World

_ACTIONS: Mapping[str, Mapping[str, Any]] = {
    **WALKING_ACTIONS,
    "back": {"back": 1},
    "spin left": {"camera": (0, -45)},
    "spin right": {"camera": (0, 45)},
    "aim left": {"camera": (0, -5)},
    "aim right": {"camera": (0, 5)},
    "aim up": {"camera": (-5, 0)},
    "aim down": {"camera": (5, 0)},
    "attack": {"attack": 1},
    "charge": {"forward": 1, "sprint": 1, "attack": 1},
    "use": {"use": 1},
    "jump and use": {"jump": 1, "use": 1},
    **{f"slot {slot}": {f"hotbar.{slot}": 1} for slot in (1, 2, 3)},
    "place crafting_table": {"place": "crafting_table"},
}


class Tasks(Scenario):
    """Do as told: each episode is one short task of the suite, and scores 1 if it is solved in time."""

    tasks: Any = tuple(SUITE)  # names, categories, `Task`s, or "my_file.py:TASKS"
    curriculum: Any = None  # in place of `tasks`: the same, or a dict of those to weights
    sampler: Any = None  # "weights", "uniform", "progress" or "my_file.py:Class"
    terrain = "flat"
    max_ticks = max(task.max_ticks for task in SUITE.values())
    actions = {**_ACTIONS, **{name: keys for task in SUITE.values() for name, keys in task.actions.items()}}
    observe = ("image", "state", "inventory", "task")
    training_options = {"frame_skip": 4}

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if "tasks" in options and options.get("curriculum") is not None:
            raise InputError("give either tasks or a curriculum, not both")
        if self.curriculum is not None or self.sampler is not None:
            own = "tasks" in options or self.curriculum is None
            self.curriculum = find_curriculum(self.tasks if own else self.curriculum)
            self.tasks = self.curriculum.tasks
            self._dealer = Dealer(self.curriculum, "weights" if self.sampler is None else self.sampler)
        self.tasks = find_tasks(self.tasks)
        known = dict(SUITE)
        for task in self.tasks:
            if known.setdefault(task.name, task) is not task:
                raise InputError(f"two tasks are named {task.name!r}")
        self.task_names = tuple(known)  # in the order of the "task" observation
        self.variants = [{"task": task.name, "category": task.category} for task in self.tasks]
        columns = [self.task_names.index(task.name) for task in self.tasks]
        self._vectors = np.eye(len(known), dtype=np.float32)[columns]
        verdict = Verdict(self.tasks)
        derived = {
            "task_size": len(known),
            "max_ticks": max(task.max_ticks for task in self.tasks),
            "actions": self.actions if "actions" in options else _with_actions_of(self.tasks, self.actions),
            "score": verdict == SOLVED,
            "reward": verdict == SOLVED if self.reward is None else self.reward,
            "terminated": verdict != 0,
        }
        vars(self).update(derived | {name: options[name] for name in options.keys() & derived.keys()})

    def task_of(self, world: World) -> Task:
        """The task that a world of this env has now."""
        task: Task = self.tasks[world.seed % len(self.tasks)]
        return task

    def build(self, world: World, rng: np.random.Generator) -> None:
        self.task_of(world).build(world, rng)

    def describe_goal(self, world: World) -> str:
        return self.task_of(world).instruction

    def observe_task(self, step: Step) -> NDArray[np.float32]:
        return self._vectors[task_indices(step, len(self.tasks))]


def _with_actions_of(tasks: Sequence[Task], usual: Mapping[str, Any]) -> dict[str, Any]:
    actions = dict(usual)
    for task in tasks:
        for name, keys in task.actions.items():
            if actions.setdefault(name, keys) != keys:
                raise InputError(f"the action {name!r} of {task.name} is already {actions[name]!r}")
    return actions
