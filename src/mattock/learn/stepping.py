"""Steps any Gymnasium vector env, so that a learner need not know its autoreset mode."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array
from numpy.typing import NDArray

from mattock.learn.spaces import join, split

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Episode:
    reward: float
    score: float
    """`info["score"]` at the last step, or the reward where the env reports none."""
    length: int


@dataclass(frozen=True)
class Step:
    """What one step did in each slot."""

    active: Mask
    """False where the action was ignored: the slot was resetting, or its agent had already finished."""
    rewards: NDArray[np.float64]
    ended: Mask
    cut_short: Mask
    """Where the episode was truncated and not terminated, so its last observation still has a value."""
    last_observations: Any
    """A row for each true entry of `cut_short` (of `ended`, if the stepper keeps all), or None."""
    episodes: list[Episode]
    """One for each true entry of `ended`."""


class Stepper:
    """Holds the observations to act on next, and keeps count of each slot's episode.

    An env with several agents may set `info["active"]` false for a slot whose agent has finished.
    Steps taken from such an observation are not counted.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any], seed: int, *, keeps_all_endings: bool = False) -> None:
        self.envs, self._keeps_all_endings = envs, keeps_all_endings
        self._mode = AutoresetMode(envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self.observations, info = envs.reset(seed=seed)
        self.active: Mask = _read(info, "active", np.ones(envs.num_envs, bool))
        """Where the next action counts."""
        self.starts: Mask = np.ones(envs.num_envs, bool)
        """Where an episode has yet to take its first step, so nothing seen before belongs to it."""
        self._rewards = np.zeros(envs.num_envs)
        self._lengths = np.zeros(envs.num_envs, int)

    def step(self, actions: Any) -> Step:
        active = self.active
        self.observations, rewards, terminated, truncated, info = self.envs.step(actions)
        rewards = np.where(active, rewards, 0.0)
        ended = active & (terminated | truncated)
        cut_short = ended & np.logical_not(terminated)
        self._rewards += rewards
        self._lengths += active
        self.starts = ended | (self.starts & ~active)

        last_info = info.get("final_info", {}) if self._mode is AutoresetMode.SAME_STEP else info
        episodes = self._finish(ended, last_info) if ended.any() else []
        kept = ended if self._keeps_all_endings else cut_short
        last_observations = self._last_observations(kept, info) if kept.any() else None

        self.active = _read(info, "active", np.ones_like(active))
        if self._mode is AutoresetMode.NEXT_STEP:
            self.active &= ~ended
        elif self._mode is AutoresetMode.DISABLED and ended.any():
            self.observations, info = self.envs.reset(options={"reset_mask": ended.copy()})
            self.active = _read(info, "active", self.active | ended)
        return Step(active, rewards, ended, cut_short, last_observations, episodes)

    def _finish(self, ended: Mask, info: dict[str, Any]) -> list[Episode]:
        scores = _read(info, "score", self._rewards)
        episodes = [
            Episode(float(self._rewards[slot]), float(scores[slot]), int(self._lengths[slot]))
            for slot in np.flatnonzero(ended)
        ]
        self._rewards[ended] = self._lengths[ended] = 0
        return episodes

    def _last_observations(self, mask: Mask, info: dict[str, Any]) -> Any:
        space = self.envs.single_observation_space
        if self._mode is not AutoresetMode.SAME_STEP:
            return join(space, (array[mask] for array in split(space, self.observations)))
        rows = [info["final_obs"][slot] for slot in np.flatnonzero(mask)]
        batch: Any = create_empty_array(space, len(rows))
        return concatenate(space, rows, batch)


def _read(info: dict[str, Any], key: str, default: NDArray[Any]) -> NDArray[Any]:
    """An entry of a vector env's info, with `default` in the slots that did not report it."""
    return np.where(info.get(f"_{key}", key in info), info.get(key, default), default).astype(default.dtype)
