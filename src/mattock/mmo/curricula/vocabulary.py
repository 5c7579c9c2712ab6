"""What a task can name without bringing code of its own."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from mattock.mmo.curricula.baseline import SKILLS, PracticeInventoryManagement, PracticeSkillWithTool
from mattock.mmo.lib import material
from mattock.mmo.systems.item import ALL_ITEM
from mattock.mmo.task import base_predicates
from mattock.mmo.task.task_api import HoldDurationTask, OngoingTask, Task

BUILT_INS: dict[str, Callable[..., Any]] = {
    name: value
    for name, value in vars(base_predicates).items()
    if isinstance(value, FunctionType) and name[0].isupper()
}
PREDICATES = BUILT_INS | {
    each.__name__: each for each in (PracticeSkillWithTool, PracticeInventoryManagement)
}
TASK_CLASSES: dict[str, type[Task]] = {each.__name__: each for each in (Task, OngoingTask, HoldDurationTask)}
THINGS: dict[str, dict[str, type]] = {
    "item": {each.__name__: each for each in ALL_ITEM},
    "skill": {each.__name__: each for each in SKILLS},
    "material": {each.__name__: each for each in material.All},
}
