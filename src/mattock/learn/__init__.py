"""Learned agents: PPO, cloning and a world model, their networks, and the run folders that keep them.

Each name loads on first use, so settings and runs can be read without PyTorch.
"""

import os
from typing import TYPE_CHECKING, Any

from mattock.loading import load_lazily

if TYPE_CHECKING:
    from mattock.learn.cloning import Cloning
    from mattock.learn.config import CloningConfig, NetworkConfig, PPOConfig, TrainConfig, default_config
    from mattock.learn.dreamer.config import DreamerConfig
    from mattock.learn.dreamer.env import DreamEnv
    from mattock.learn.dreamer.learner import Dreamer
    from mattock.learn.mmo_network import TileNetwork
    from mattock.learn.networks import ActorCritic, NetworkPolicy
    from mattock.learn.ppo import PPO
    from mattock.learn.presets import PRESETS
    from mattock.learn.runs import Run
    from mattock.learn.trained import TrainedPolicy

__all__ = [
    "PPO",
    "PRESETS",
    "ActorCritic",
    "Cloning",
    "CloningConfig",
    "DreamEnv",
    "Dreamer",
    "DreamerConfig",
    "NetworkConfig",
    "NetworkPolicy",
    "PPOConfig",
    "Run",
    "TileNetwork",
    "TrainConfig",
    "TrainedPolicy",
    "default_config",
]

_HOMES = {
    "Cloning": "cloning",
    **dict.fromkeys(
        ["CloningConfig", "NetworkConfig", "PPOConfig", "TrainConfig", "default_config"], "config"
    ),
    "DreamerConfig": "dreamer.config",
    "DreamEnv": "dreamer.env",
    "Dreamer": "dreamer.learner",
    "TileNetwork": "mmo_network",
    **dict.fromkeys(["ActorCritic", "NetworkPolicy"], "networks"),
    "PPO": "ppo",
    "PRESETS": "presets",
    "Run": "runs",
    "TrainedPolicy": "trained",
}


def __getattr__(name: str) -> Any:
    return load_lazily(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return __all__


# PyTorch's idle OpenMP threads spin for milliseconds, on the cores that the envs need next.
# OpenMP reads this once, when PyTorch is first imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
