"""Voxel worlds for agent research, in Python.

Importing the package registers its environments with Gymnasium. The rest loads on first use, so that the
import stays quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from mattock.envs.registry import make, make_vec, parallel_env, register_scenarios
from mattock.errors import FormatError, InputError, MattockError, StateError

if TYPE_CHECKING:
    from mattock import luanti, mods, screens, tasks
    from mattock.envs.scenario import Scenario
    from mattock.experiments.evaluation import evaluate
    from mattock.experiments.policies import load_policy
    from mattock.experiments.recordings import record_episodes
    from mattock.experiments.video import record_video
    from mattock.learn.config import Budget
    from mattock.learn.training import train
    from mattock.policy import Policy
    from mattock.web.client import connect
    from mattock.world import Camera, Entity, Event, Frame, Player, Snapshot, World

__all__ = [
    "Budget",
    "Camera",
    "Entity",
    "Event",
    "FormatError",
    "Frame",
    "InputError",
    "MattockError",
    "Player",
    "Policy",
    "Scenario",
    "Snapshot",
    "StateError",
    "World",
    "connect",
    "evaluate",
    "load_policy",
    "luanti",
    "make",
    "make_vec",
    "mods",
    "parallel_env",
    "record_episodes",
    "record_video",
    "screens",
    "tasks",
    "train",
]

_HOMES = {
    **dict.fromkeys(["Camera", "Entity", "Event", "Frame", "Player", "Snapshot", "World"], "mattock.world"),
    "Policy": "mattock.policy",
    "Scenario": "mattock.envs.scenario",
    "load_policy": "mattock.experiments.policies",
    "evaluate": "mattock.experiments.evaluation",
    "record_video": "mattock.experiments.video",
    "record_episodes": "mattock.experiments.recordings",
    "connect": "mattock.web.client",
    "Budget": "mattock.learn.config",
    "train": "mattock.learn.training",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("mattock")
    if name in ("luanti", "mods", "screens", "tasks"):
        return importlib.import_module(f"mattock.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'mattock' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


register_scenarios()
