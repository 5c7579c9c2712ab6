"""A run's world model as a Gymnasium env."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.frames import newest_in_rgb
from mattock.envs.options import reset_option
from mattock.envs.registry import make_vec
from mattock.errors import InputError, StateError, unknown_name
from mattock.learn.dreamer.imagination import Imagination, load_world_model
from mattock.learn.spaces import join, split
from mattock.learn.trained import require_same_spaces


class DreamEnv(gymnasium.Env[Any, Any]):
    """A reset shows the model the first observation of an unseen world. All that follows is imagined.

    `run` is a run folder or a checkpoint. `env_options` replace the run's for that first observation, and
    `max_ticks` among them sets the time limit.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}

    def __init__(
        self, run: str | Path = "", render_mode: str | None = None, device: str = "cpu", **env_options: Any
    ) -> None:
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, ["rgb_array"])
        policy, self._network = load_world_model(run, device)
        settings: dict[str, Any] = {**policy.env_options, "split": "eval", **env_options}
        # Only ever reset here, so that a caller can step it beside the dream.
        self.reality = make_vec(policy.env, worlds=1, threads=1, **settings)
        self.options = self.reality.options
        try:
            require_same_spaces(policy.run, self.reality)
            if self.render_mode and "image" not in (self.options.observe or ()):
                raise InputError(f"{run} observes no image, so its dreams cannot be shown")
        except InputError:
            self.reality.close()
            raise
        self.observation_space = self.reality.single_observation_space
        self.action_space = self.reality.single_action_space
        self.metadata = self.metadata | {"render_fps": self.reality.metadata["render_fps"]}
        self._most_steps = math.ceil((self.options.max_ticks or 0) / self.options.frame_skip)
        self._imagination: Imagination | None = None
        self._observation: Any = None
        self._steps, self._return, self._is_over = 0, 0.0, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Returns the model's own picture of the first observation. That itself is in the info."""
        world_seed = reset_option(options, "world_seed", ("world_seed",))
        super().reset(seed=None if seed is None else checks.env_seed(seed))
        drawn_seed, dream_seed = self.np_random.integers(2**63, size=2).tolist()
        real, _ = self.reality.reset(
            seed=[drawn_seed if seed is None else seed], options={"world_seed": world_seed}
        )
        self._imagination = Imagination(self._network, self._rows(real, slice(1)), dream_seed)
        self._steps, self._return, self._is_over = 0, 0.0, False
        return self._decode(self._imagination), {"real_observation": self._rows(real, 0)}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if (imagination := self._imagination) is None:
            raise StateError("cannot step before the first reset()")
        if self._is_over:
            raise StateError("cannot step: the episode is over, so call reset()")
        imagination.imagine(self._as_batch(action))
        reward, chance = float(imagination.rewards()[0]), float(imagination.chances_to_go_on()[0])
        self._steps, self._return = self._steps + 1, self._return + reward
        # Not drawn: a doubt of 1% in each step would end nearly every long episode.
        terminated = chance < 0.5
        truncated = not terminated and self._steps >= self._most_steps
        self._is_over = terminated or truncated
        info = {"predicted_return": self._return, "chance_to_go_on": chance}
        return self._decode(imagination), reward, terminated, truncated, info

    def render(self) -> NDArray[np.uint8] | None:
        """The newest frame of the observation, in RGB."""
        if not self.render_mode:
            return None
        if (observation := self._observation) is None:
            raise StateError("cannot render before the first reset()")
        image = observation["image"] if isinstance(observation, dict) else observation
        return newest_in_rgb(image, self.options.gray).copy()

    def close(self) -> None:
        self.reality.close()

    def _decode(self, imagination: Imagination) -> Any:
        self._observation = self._rows(decoded := imagination.observations(), 0)
        return self._rows(decoded, 0)  # a copy of its own, which the caller may write to

    def _rows(self, observations: Any, rows: int | slice) -> Any:
        space = self.observation_space
        return join(space, (array[rows].copy() for array in split(space, observations)))

    def _as_batch(self, action: Any) -> Any:
        """As in the real env, a key that is left out is not pressed."""
        space = self.action_space
        if isinstance(space, spaces.Discrete):
            return np.array([checks.integer("the action", action, 0, int(space.n) - 1)])
        assert isinstance(space, spaces.Dict)
        if not isinstance(action, Mapping):
            raise InputError(f"keyboard actions must be a dict such as {{'forward': 1}}, not {action!r}")
        batch = {key: np.zeros((1, *(part.shape or ())), part.dtype) for key, part in space.items()}
        for key, value in action.items():
            if key not in batch:
                raise unknown_name("action key", key, batch)
            if not _fits(value, space[key]):
                raise InputError(f"{key} must be in {space[key]}, not {value!r}")
            batch[key][0] = value
        return batch


def _fits(value: Any, space: spaces.Space[Any]) -> bool:
    try:
        numbers = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        cast = numbers.astype(space.dtype)
    return bool(np.allclose(cast, numbers)) and space.contains(cast)
