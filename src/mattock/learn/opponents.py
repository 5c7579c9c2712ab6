"""Earlier selves of the network, which play some of the other teams."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.learn.config import PPOConfig
from mattock.learn.networks import ActorCritic

LEARNER = -1


class Opponents:
    """An env with several `players` in a world may have `teams`: for each seat, a number unique to its team.

    If it has `learning`, that is kept true for the seats which the learner plays.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any], config: PPOConfig) -> None:
        self._envs, self._config, self._rollouts = envs.unwrapped, config, 0
        self._players = getattr(self._envs, "players", 1)
        if config.opponent_share and self._players == 1:
            raise InputError("an opponent_share needs an env with several players in a world")
        self.pool: list[ActorCritic] = []
        self.drivers = np.full(envs.num_envs, LEARNER)  # for each seat, a place in the pool
        self.random = np.random.default_rng()

    def refresh(self, network: ActorCritic) -> None:
        """Before each rollout. Every so often, the network takes the place of the oldest."""
        config = self._config
        turn, wait = divmod(self._rollouts, config.opponent_interval)
        self._rollouts += 1
        if config.opponent_share and not wait:
            place = turn % config.opponent_pool
            self.pool[place : place + 1] = [deepcopy(network).eval()]

    def deal(self, starting: NDArray[np.bool_]) -> None:
        """As episodes start: each world draws one opponent, and each team whether that one plays it."""
        if not self.pool or not starting.any():
            return
        seats = np.arange(len(starting))
        _, teams = np.unique(getattr(self._envs, "teams", seats), return_inverse=True)
        is_taken = self.random.random(len(seats))[teams] < self._config.opponent_share
        drawn = self.random.integers(len(self.pool), size=len(seats))[seats // self._players]
        self.drivers[starting] = np.where(is_taken, drawn, LEARNER)[starting]
        if hasattr(self._envs, "learning"):
            self._envs.learning[:] = self.drivers == LEARNER

    def seats(self, active: NDArray[np.bool_]) -> list[tuple[ActorCritic, NDArray[np.intp]]]:
        """Each opponent that has to act, and where."""
        found = [
            (each, np.flatnonzero(active & (self.drivers == place))) for place, each in enumerate(self.pool)
        ]
        return [(opponent, rows) for opponent, rows in found if len(rows)]
