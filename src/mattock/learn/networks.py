"""The actor-critic network, and the `Policy` that plays with one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import NDArray
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.actions import ActionDistribution, ActionHead
from mattock.learn.config import NetworkConfig
from mattock.learn.encoders import make_encoder
from mattock.learn.spaces import leaf_spaces, split

__all__ = ["ActorCritic", "NetworkPolicy"]


class ActorCritic(nn.Module):
    """An encoder for each array of the observation, their sum, and heads for the action and the value."""

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        config: NetworkConfig = NetworkConfig(),
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.observation_space = observation_space
        self._shapes = [leaf.shape for leaf in leaf_spaces(observation_space)]
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.encoders = nn.ModuleList(
                make_encoder(leaf, config) for leaf in leaf_spaces(observation_space)
            )
            self.actor = ActionHead(config.hidden, action_space)
            self.critic = nn.Linear(config.hidden, 1)
            # Small action weights start the policy close to uniform.
            gains: dict[nn.Module, float] = {self.actor.linear: 0.01, self.critic: 1.0}
            for layer in self.modules():
                if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                    nn.init.orthogonal_(layer.weight, gains.get(layer, math.sqrt(2)))
                    nn.init.zeros_(layer.bias)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def device(self) -> torch.device:
        return self.critic.weight.device

    def to_inputs(self, observations: Any) -> list[Tensor]:
        """A batch of observations as tensors on the device. They are copies, so an env may reuse its own."""
        arrays = split(self.observation_space, observations)
        for array, shape in zip(arrays, self._shapes, strict=True):
            if array.shape[1:] != shape:
                raise InputError(f"the network takes a batch of shape {shape} arrays, not {array.shape}")
        return [torch.from_numpy(np.array(array, _storage_dtype(array))).to(self.device) for array in arrays]

    def forward(self, inputs: Sequence[Tensor]) -> tuple[ActionDistribution, Tensor]:
        encoded = [encoder(array) for encoder, array in zip(self.encoders, inputs, strict=True)]
        features = sum(encoded[1:], encoded[0]).relu().float()
        # The heads stay in float32: bfloat16's three digits would blur ratios and advantages.
        with torch.autocast(self.device.type, enabled=False):
            return self.actor(features), self.critic(features).squeeze(-1)


def _storage_dtype(array: NDArray[Any]) -> type[np.generic]:
    if array.dtype == np.uint8:
        return np.uint8
    return np.int32 if np.can_cast(array.dtype, np.int32) else np.float32


class NetworkPolicy:
    """Samples a network's actions. Its state is a random generator for each slot."""

    def __init__(self, network: ActorCritic) -> None:
        self.network = network

    def initial_state(self, batch_size: int) -> list[np.random.Generator]:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> list[np.random.Generator]:
        return [np.random.default_rng(seed) for seed in seeds]

    @torch.no_grad()
    def act(
        self, observations: Any, state: list[np.random.Generator], reset: NDArray[np.bool_]
    ) -> tuple[Any, list[np.random.Generator]]:
        network = self.network
        inputs = network.to_inputs(observations)
        if len(inputs[0]) != len(state):
            raise InputError(f"the state is for a batch of {len(state)}, not of {len(inputs[0])}")
        distribution, _ = network(inputs)
        uniform = np.stack([generator.random(network.actor.width, np.float32) for generator in state])
        return network.actor.to_env(distribution.sample(torch.from_numpy(uniform).to(network.device))), state


def find_device(name: str) -> torch.device:
    """The PyTorch device of this name, if this computer has it."""
    kind, _, index = name.partition(":")
    if name == "cpu":
        return torch.device(name)
    if kind != "cuda" or not (index or "0").isdecimal():
        raise InputError(f"unknown device {name!r}; choose cpu, cuda or cuda:N")
    if int(index or 0) >= torch.cuda.device_count():
        found = torch.cuda.device_count()
        raise InputError(f"there is no {name!r}: PyTorch {torch.__version__} finds {found} GPUs; use cpu")
    return torch.device(name)
