"""Neural MMO's task API: predicates over the game's state, and tasks that pay for their progress."""

from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group
from mattock.mmo.task.predicate_api import Predicate, make_predicate
from mattock.mmo.task.task_api import HoldDurationTask, OngoingTask, Task, make_same_task, nmmo_default_task

__all__ = [
    "GameState",
    "Group",
    "HoldDurationTask",
    "OngoingTask",
    "Predicate",
    "Task",
    "make_predicate",
    "make_same_task",
    "nmmo_default_task",
]
