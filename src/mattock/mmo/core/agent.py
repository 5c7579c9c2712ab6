"""The classes in `config.PLAYERS`."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from mattock.mmo.core.config import Config
    from mattock.mmo.core.observation import Observation

__all__ = ["Agent", "Scripted"]


class Agent:
    """A player whose actions are passed to `step`."""

    policy = "Neural"
    _np_random: np.random.Generator

    def __init__(self, config: "Config", idx: int) -> None:
        self.config, self.iden = config, idx

    def __call__(self, obs: "Observation") -> Any:
        """A scripted agent returns its action."""

    def set_rng(self, np_random: np.random.Generator) -> None:
        self._np_random = np_random


class Scripted(Agent):
    """A player who is asked for an action at each step, whatever was passed to `step`."""

    policy = "Scripted"
