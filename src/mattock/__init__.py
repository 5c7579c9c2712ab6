"""Voxel worlds for agent research, in Python.

Importing the package registers its environments with Gymnasium. The rest loads on first use, so that the
import stays quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from mattock.envs.registry import make, make_vec, parallel_env, register_scenarios
from mattock.errors import FormatError, InputError, MattockError, StateError
from mattock.loading import load_lazily

if TYPE_CHECKING:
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
    "make",
    "make_vec",
    "parallel_env",
    "record_episodes",
    "record_video",
    "train",
]

_HOMES = {
    **dict.fromkeys(["Camera", "Entity", "Event", "Frame", "Player", "Snapshot", "World"], "world"),
    "Policy": "policy",
    "Scenario": "envs.scenario",
    "load_policy": "experiments.policies",
    "evaluate": "experiments.evaluation",
    "record_video": "experiments.video",
    "record_episodes": "experiments.recordings",
    "connect": "web.client",
    "Budget": "learn.config",
    "train": "learn.training",
}
_PACKAGES = (
    *("agents", "content", "experiments", "interpret", "learn", "llm", "luanti", "mazes", "mmo", "mods"),
    *("policy", "recording", "screens", "simulator", "tasks"),
)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("mattock")
    if name in _PACKAGES:
        return importlib.import_module(f"mattock.{name}")
    return load_lazily(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]


register_scenarios()
