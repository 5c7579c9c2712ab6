"""The policy in a file that Stable-Baselines3 saved."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import Space, spaces
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first
from stable_baselines3.common.save_util import load_from_zip_file

from mattock.errors import FormatError, InputError
from mattock.learn.sb3 import ENV_RECORD
from mattock.policy import Appraisal


class SB3Policy:
    """Samples the actions of PPO or A2C, and takes DQN's best. Its state is a generator for each slot.

    The file holds pickles, so loading it can run any code.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = path
        try:
            saved, weights, _ = load_from_zip_file(path, device="cpu")
        except (ValueError, zipfile.BadZipFile) as error:
            raise FormatError(f"{path} is damaged: {error}") from None
        if not saved or "policy_class" not in saved or "policy" not in weights:
            raise FormatError(f"{path} is not a model that Stable-Baselines3 saved")
        if not isinstance(saved["action_space"], spaces.Discrete):
            raise InputError(
                f"{path} has the actions {saved['action_space']}, and only Discrete ones can be played"
            )
        record = saved.get(ENV_RECORD, {})
        self.env: str | None = record.get("env")
        self.env_options: dict[str, Any] = record.get("env_options", {})
        # Building the whole algorithm would need its class, and would allocate its buffers.
        self.network: BasePolicy = saved["policy_class"](
            saved["observation_space"], saved["action_space"], lambda _: 0.0, **saved["policy_kwargs"]
        )
        self.network.load_state_dict(weights["policy"])
        self.network.set_training_mode(False)

    def __call__(self, envs: VectorEnv[Any, Any, Any]) -> "SB3Policy":
        """Serve as a policy factory: check that these envs suit the network."""
        for kind, trained, given in (
            ("observations", _shapes(self.network.observation_space), _shapes(envs.single_observation_space)),
            ("actions", self.network.action_space, envs.single_action_space),
        ):
            if trained != given:
                raise InputError(f"{self.path} was trained on the {kind} {trained}, not on {given}")
        return self

    def initial_state(self, batch_size: int) -> list[np.random.Generator]:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> list[np.random.Generator]:
        return [np.random.default_rng(seed) for seed in seeds]

    @torch.no_grad()
    def act(
        self, observations: Any, state: list[np.random.Generator], reset: NDArray[np.bool_]
    ) -> tuple[Any, list[np.random.Generator]]:
        if not isinstance(self.network, ActorCriticPolicy):
            return self.network.predict(observations, deterministic=True)[0], state
        choice: Any = self.network.get_distribution(self.network.obs_to_tensor(observations)[0]).distribution
        # `predict` would draw from PyTorch's one generator, and so tie an episode to the rest of its batch.
        noise = np.stack([generator.gumbel(size=choice.logits.shape[1]) for generator in state])
        return (choice.logits.numpy() + noise).argmax(axis=1), state

    @torch.no_grad()
    def appraise(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> Appraisal:
        if not isinstance(self.network, ActorCriticPolicy):
            return Appraisal(None, None)
        inputs = self.network.obs_to_tensor(observations)[0]
        choice: Any = self.network.get_distribution(inputs).distribution
        return Appraisal(choice.probs.numpy(), self.network.predict_values(inputs).numpy()[:, 0])


def _shapes(space: Space[Any]) -> Any:
    """With channels last, as mattock has them. Stable-Baselines3 moves them to the front."""
    if isinstance(space, spaces.Dict):
        return {name: _shapes(part) for name, part in space.items()}
    if isinstance(space, spaces.Box) and is_image_space(space) and is_image_space_channels_first(space):
        return (*space.shape[1:], space.shape[0])
    return space.shape
