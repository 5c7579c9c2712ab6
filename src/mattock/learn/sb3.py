"""A native batch of worlds as a Stable-Baselines3 `VecEnv`."""

import time
from collections.abc import Sequence
from typing import Any, cast

import gymnasium
import msgspec
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from mattock.envs.registry import canonical_name, load_scenario, make_vec
from mattock.envs.scenario import Scenario
from mattock.errors import InputError, StateError

__all__ = ["SB3VecEnv", "remember_env"]

ENV_RECORD = "mattock_env"  # the attribute of a model, and so the key in its saved file


class SB3VecEnv(VecEnv):
    """Takes any env option, on top of the scenario's `training_options`. `native` is the batch inside.

    It keeps episode statistics, so it needs no `Monitor`. With several players, each env is a seat.
    """

    def __init__(
        self, env: str | type[Scenario], worlds: int = 1, *, threads: int | None = None, **options: Any
    ) -> None:
        options = {**load_scenario(env).training_options, **options}
        if options.get("actions") in ("keyboard", "full"):
            raise InputError("Stable-Baselines3 takes no Dict of actions, so use actions='discrete'")
        if not options.get("copy", True):
            raise InputError(
                "Stable-Baselines3 keeps an observation past the next step, so it needs copy=True"
            )
        self.env_name = canonical_name(env) if isinstance(env, str) else None
        self.native = native = make_vec(
            env, worlds=worlds, threads=threads, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        super().__init__(native.num_envs, native.single_observation_space, native.single_action_space)
        self.metadata["render_fps"] = native.metadata["render_fps"]
        self._actions: NDArray[Any] | None = None
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        self._started = time.monotonic()

    def reset(self) -> VecEnvObs:
        if any(options != self._options[0] for options in self._options):
            raise InputError("the envs of a batch are reset together, so give set_options one dict for all")
        observations, info = self.native.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = [_info_of(info, index) for index in range(self.num_envs)]
        self._returns[:], self._lengths[:] = 0, 0
        self._reset_seeds()
        self._reset_options()
        return cast(VecEnvObs, observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.native.step(self._actions)
        if not np.all(info.get("active", True)):
            raise StateError(
                "a player has finished before the rest of their world, and Stable-Baselines3 cannot leave "
                "an idle seat out of its loss; end the episode for all at once, or use `mattock train`"
            )
        self._returns += rewards
        self._lengths += 1
        last_observations, last_info = info.pop("final_obs", None), info.pop("final_info", None)
        infos = [{**_info_of(info, index), "TimeLimit.truncated": False} for index in range(self.num_envs)]
        ended = terminated | truncated
        for index in np.flatnonzero(ended).tolist():
            self.reset_infos[index] = _info_of(info, index)
            infos[index] = {
                **_info_of(last_info, index),
                "TimeLimit.truncated": bool(truncated[index] and not terminated[index]),
                "terminal_observation": last_observations[index],
                "episode": {
                    "r": float(self._returns[index]),
                    "l": int(self._lengths[index]),
                    "t": time.monotonic() - self._started,
                },
            }
        self._returns[ended], self._lengths[ended] = 0, 0
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.native.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.native.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.native, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"a batch has no separate envs on which to set {attr_name}; use `native`")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        raise InputError(f"a batch has no separate envs on which to call {method_name}; use `native`")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        # `evaluate_policy` asks this to learn whether it can trust info["episode"].
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


def remember_env(model: BaseAlgorithm) -> None:
    """Make every later save of `model` name its env and options, so that mattock plays it as it trained."""
    envs = model.env.unwrapped if model.env is not None else None
    if not isinstance(envs, SB3VecEnv):
        raise InputError("remember_env needs a model whose env is an SB3VecEnv")
    if (normalizer := model.get_vec_normalize_env()) is not None and normalizer.norm_obs:
        raise InputError("a saved model lacks VecNormalize's statistics, so use VecNormalize(norm_obs=False)")
    options = msgspec.json.decode(msgspec.json.encode(envs.native.options))
    setattr(model, ENV_RECORD, {"env": envs.env_name, "env_options": options})


def _info_of(info: dict[str, Any], index: int) -> dict[str, Any]:
    """One env's part of a vector env's info, in which `_name` says who has a `name`."""
    return {
        name: _info_of(value, index) if isinstance(value, dict) else value[index]
        for name, value in info.items()
        if f"_{name}" in info and info[f"_{name}"][index]
    }
