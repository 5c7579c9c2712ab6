"""The actor-critic network, and the `Policy` that plays with one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import NDArray
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.actions import ActionDistribution, ActionHead
from mattock.learn.config import NetworkConfig
from mattock.learn.devices import seeded, upload
from mattock.learn.encoders import make_encoder
from mattock.learn.memory import Memory
from mattock.learn.own_network import OwnNetwork
from mattock.learn.spaces import leaf_spaces, split
from mattock.policy import Appraisal

__all__ = ["ActorCritic", "NetworkPolicy"]


class ActorCritic(nn.Module):
    """Features, a memory if it is recurrent, and heads for the action and the value.

    The features are the sum of an encoder for each array of the observation, or the user's own.
    """

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        config: NetworkConfig = NetworkConfig(),
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.observation_space = observation_space
        leaves = leaf_spaces(observation_space)
        self._shapes = [leaf.shape for leaf in leaves]
        self._memory_width = config.hidden if config.recurrent else 0
        with seeded(seed, torch.device("cpu")):
            self.own = None if config.source is None else OwnNetwork(config.source, observation_space)
            self.encoders = nn.ModuleList([] if self.own else [make_encoder(leaf, config) for leaf in leaves])
            features = self.own.width if self.own else config.hidden
            self.memory = Memory(features, self._memory_width) if config.recurrent else None
            self.actor = ActionHead(features + self._memory_width, action_space)
            self.critic = nn.Linear(features + self._memory_width, 1)
            # Small action weights start the policy close to uniform.
            gains: dict[nn.Module, float] = {self.actor.linear: 0.01, self.critic: 1.0}
            for layer in (*self.encoders.modules(), *gains):
                if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                    nn.init.orthogonal_(layer.weight, gains.get(layer, math.sqrt(2)))
                    nn.init.zeros_(layer.bias)
        self.encoders.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def device(self) -> torch.device:
        return self.critic.weight.device

    def to_inputs(self, observations: Any) -> list[Tensor]:
        """A batch of observations as tensors on the device. They are copies, so an env may reuse its own."""
        arrays = split(self.observation_space, observations)
        for array, shape in zip(arrays, self._shapes, strict=True):
            if array.shape[1:] != shape:
                raise InputError(f"the network takes a batch of shape {shape} arrays, not {array.shape}")
        return [upload(array, self.device) for array in arrays]

    def blank_memory(self, batch_size: int) -> Tensor:
        """A row for each env. Unless the network is recurrent, the rows are empty."""
        return torch.zeros(batch_size, self._memory_width, device=self.device)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[ActionDistribution, Tensor]:
        """Actions and values, with nothing remembered."""
        features = self._features(inputs)
        if self.memory is None:
            return self._heads(features)
        starts = torch.ones(1, len(features), dtype=torch.bool, device=self.device)
        return self._heads(self._remember(features, self.blank_memory(len(features)), starts)[0])

    def unroll(
        self, inputs: Sequence[Tensor], memory: Tensor, starts: Tensor
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        """Actions and values over consecutive steps, and the memory after the last.

        `starts` is (steps, envs), true at an episode's first observation. `inputs` has a row for each entry.
        """
        if self.memory is None:
            distribution, values = self(inputs)
            return distribution, values, memory
        features, memory = self._remember(self._features(inputs), memory, starts)
        return *self._heads(features), memory

    def _features(self, inputs: Sequence[Tensor]) -> Tensor:
        if self.own is not None:
            features: Tensor = self.own(inputs)
        else:
            encoded = [encoder(array) for encoder, array in zip(self.encoders, inputs, strict=True)]
            features = sum(encoded[1:], encoded[0]).relu()
        return features.to(torch.float32)

    # What follows stays in float32: bfloat16's three digits would blur memories, ratios and advantages.
    def _remember(self, features: Tensor, memory: Tensor, starts: Tensor) -> tuple[Tensor, Tensor]:
        assert self.memory is not None
        with torch.autocast(self.device.type, enabled=False):
            features, memory = self.memory(features, memory, starts)
        return features, memory

    def _heads(self, features: Tensor) -> tuple[ActionDistribution, Tensor]:
        with torch.autocast(self.device.type, enabled=False):
            return self.actor(features), self.critic(features).squeeze(-1)


@dataclass(frozen=True)
class PolicyState:
    """A random generator and a row of memory for each slot."""

    generators: list[np.random.Generator]
    memory: Tensor


class NetworkPolicy:
    """Samples a network's actions."""

    def __init__(self, network: ActorCritic) -> None:
        self.network = network.eval()

    def initial_state(self, batch_size: int) -> PolicyState:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> PolicyState:
        return PolicyState(
            [np.random.default_rng(seed) for seed in seeds], self.network.blank_memory(len(seeds))
        )

    @torch.no_grad()
    def act(self, observations: Any, state: PolicyState, reset: NDArray[np.bool_]) -> tuple[Any, PolicyState]:
        network, generators = self.network, state.generators
        distribution, _, memory = self._think(observations, state, reset)
        uniform = np.stack([generator.random(network.actor.width, np.float32) for generator in generators])
        actions = distribution.sample(upload(uniform, network.device))
        return network.actor.to_env(actions), PolicyState(generators, memory)

    @torch.no_grad()
    def appraise(self, observations: Any, state: PolicyState, reset: NDArray[np.bool_]) -> Appraisal:
        distribution, values, _ = self._think(observations, state, reset)
        return Appraisal(self.network.actor.probabilities(distribution), values.cpu().numpy())

    def _think(
        self, observations: Any, state: PolicyState, reset: NDArray[np.bool_]
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        network, size = self.network, len(state.generators)
        inputs = network.to_inputs(observations)
        if len(inputs[0]) != size:
            raise InputError(f"the state is for a batch of {size}, not of {len(inputs[0])}")
        if np.shape(reset) != (size,):
            raise InputError(f"reset must have shape ({size},), not {np.shape(reset)}")
        return network.unroll(inputs, state.memory, upload(np.asarray([reset], bool), network.device))
