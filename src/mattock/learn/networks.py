"""The actor-critic network, and the `Policy` that plays with one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from gymnasium import Space
from gymnasium.spaces import Dict
from numpy.typing import NDArray
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.actions import ActionDistribution, ActionHead, count_options
from mattock.learn.config import NetworkConfig
from mattock.learn.devices import seeded, upload
from mattock.learn.encoders import make_encoder
from mattock.learn.memory import Memory
from mattock.learn.own_network import OwnNetwork
from mattock.learn.spaces import leaf_spaces, split
from mattock.policy import Appraisal

MASK = "action_mask"
ALL = slice(None)
Rows: TypeAlias = slice | NDArray[np.intp]
"""ALL of a batch, or some of it."""


class Network(nn.Module):
    """What a `NetworkPolicy` plays with: observations and a memory in, actions and values out."""

    actor: ActionHead

    def __init__(self, observation_space: Space[Any], memory_width: int) -> None:
        super().__init__()
        self.observation_space, self._memory_width = observation_space, memory_width
        self._shapes = [leaf.shape for leaf in leaf_spaces(observation_space)]

    @property
    def device(self) -> torch.device:
        return self.actor.linear.weight.device

    def to_inputs(self, observations: Any, rows: Rows = ALL) -> list[Tensor]:
        """A batch of observations as tensors on the device. They are copies, so an env may reuse its own."""
        arrays = split(self.observation_space, observations)
        for array, shape in zip(arrays, self._shapes, strict=True):
            if array.shape[1:] != shape:
                raise InputError(f"the network takes a batch of shape {shape} arrays, not {array.shape}")
        return [upload(array[rows], self.device) for array in arrays]

    def blank_memory(self, batch_size: int) -> Tensor:
        """A row for each env. Unless the network is recurrent, the rows are empty."""
        return torch.zeros(batch_size, self._memory_width, device=self.device)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[ActionDistribution, Tensor]:
        """Actions and values, with nothing remembered."""
        starts = torch.ones(1, len(inputs[0]), dtype=torch.bool, device=self.device)
        return self.unroll(inputs, self.blank_memory(len(inputs[0])), starts)[:2]

    def unroll(
        self, inputs: Sequence[Tensor], memory: Tensor, starts: Tensor
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        raise NotImplementedError

    def step(
        self, inputs: Sequence[Tensor], memory: Tensor, starts: NDArray[np.bool_], rows: Rows = ALL
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        """One step in some of the envs. `inputs`, the actions and the values have only their rows."""
        begins = upload(starts[None, rows], self.device)
        if isinstance(rows, slice):
            return self.unroll(inputs, memory, begins)
        places = torch.from_numpy(rows).to(self.device)
        distribution, values, remembered = self.unroll(inputs, memory[places], begins)
        return distribution, values, memory.index_copy(0, places, remembered)

    def remember_actions(self, memory: Tensor, actions: Tensor) -> Tensor:
        """The memory once the actions have been drawn."""
        return memory


class ActorCritic(Network):
    """Features, a memory if it is recurrent, and heads for the action and the value.

    The features are the sum of an encoder for each array of the observation, or the user's own.
    An "action_mask" in a dict of observations rules options out: those of all choices, side by side.
    """

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        config: NetworkConfig = NetworkConfig(),
        seed: int = 0,
    ) -> None:
        super().__init__(observation_space, config.hidden if config.recurrent else 0)
        leaves = leaf_spaces(observation_space)
        self._mask_place = _find_mask(observation_space, action_space)
        self._encoded = [place for place in range(len(leaves)) if place != self._mask_place]
        with seeded(seed, torch.device("cpu")):
            self.own = (
                None if config.source is None else OwnNetwork(config.source, observation_space, action_space)
            )
            self.encoders = nn.ModuleList(
                [] if self.own else [make_encoder(leaves[place], config) for place in self._encoded]
            )
            self.activation = nn.ReLU()  # a module, so that it can be hooked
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

    def forward(self, inputs: Sequence[Tensor]) -> tuple[ActionDistribution, Tensor]:
        if self.memory is None:
            return self._heads(inputs, *self._features(inputs))
        return super().forward(inputs)

    def unroll(
        self, inputs: Sequence[Tensor], memory: Tensor, starts: Tensor, present: Tensor | None = None
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        """Actions and values over consecutive steps, and the memory after the last.

        `starts` is (steps, envs), true at an episode's first observation. `inputs` has a row for each entry,
        or only for those that are `present`, if the others lie between episodes.
        """
        if self.memory is None:
            distribution, values = self(inputs)
            return distribution, values, memory
        features, scores = self._features(inputs)
        if present is not None:
            features = features.new_zeros(starts.numel(), features.shape[1]).index_put((present,), features)
        with self._in_float32():
            features, memory = self.memory(features, memory, starts)
        return *self._heads(inputs, features if present is None else features[present], scores), memory

    def _features(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor | None]:
        if self.own is not None:
            features, scores = self.own(inputs)
            return features.to(torch.float32), scores
        encoded = [
            encoder(inputs[place]) for encoder, place in zip(self.encoders, self._encoded, strict=True)
        ]
        return self.activation(sum(encoded[1:], encoded[0])).to(torch.float32), None

    def _heads(
        self, inputs: Sequence[Tensor], features: Tensor, scores: Tensor | None
    ) -> tuple[ActionDistribution, Tensor]:
        allowed = None if self._mask_place is None else inputs[self._mask_place]
        with self._in_float32():
            return self.actor(features, scores, allowed), self.critic(features).squeeze(-1)

    def _in_float32(self) -> torch.autocast:
        """The three digits of bfloat16 would blur memories, ratios and advantages."""
        return torch.autocast(self.device.type, enabled=False)


def _find_mask(observation_space: Space[Any], action_space: Space[Any]) -> int | None:
    """Its place among the arrays of an observation."""
    if not isinstance(observation_space, Dict) or MASK not in observation_space.keys():  # noqa: SIM118
        return None
    mask, options = observation_space[MASK], count_options(action_space)
    if mask.shape != (options,):
        raise InputError(
            f"{MASK} needs an entry for each of the {options} options, not the shape {mask.shape}"
        )
    return next(place for place, leaf in enumerate(leaf_spaces(observation_space)) if leaf is mask)


def as_rows(chosen: NDArray[np.bool_]) -> Rows:
    return ALL if chosen.all() else np.flatnonzero(chosen)


@dataclass(frozen=True)
class PolicyState:
    """A random generator and a row of memory for each slot."""

    generators: list[np.random.Generator]
    memory: Tensor


class NetworkPolicy:
    """Samples a network's actions."""

    def __init__(self, network: Network) -> None:
        self.network = network.eval()

    def initial_state(self, batch_size: int) -> PolicyState:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> PolicyState:
        return PolicyState(
            [np.random.default_rng(seed) for seed in seeds], self.network.blank_memory(len(seeds))
        )

    @torch.no_grad()
    def act(self, observations: Any, state: PolicyState, reset: NDArray[np.bool_]) -> tuple[Any, PolicyState]:
        """Where an "action_mask" allows nothing, as for the dead, the network is spared the work."""
        network, generators = self.network, state.generators
        actions = torch.zeros(len(generators), network.actor.width, device=network.device)
        has_mask = isinstance(observations, Mapping) and MASK in observations
        rows = as_rows(observations[MASK].any(axis=1)) if has_mask else ALL
        drawing = generators if isinstance(rows, slice) else [generators[row] for row in rows.tolist()]
        if not drawing:
            return network.actor.to_env(actions), state
        distribution, _, memory = self._think(observations, state, reset, rows)
        uniform = np.stack([generator.random(network.actor.width, np.float32) for generator in drawing])
        actions[rows] = distribution.sample(upload(uniform, network.device))
        return network.actor.to_env(actions), PolicyState(
            generators, network.remember_actions(memory, actions)
        )

    @torch.no_grad()
    def appraise(self, observations: Any, state: PolicyState, reset: NDArray[np.bool_]) -> Appraisal:
        distribution, values, _ = self._think(observations, state, reset)
        return Appraisal(self.network.actor.probabilities(distribution), values.cpu().numpy())

    def _think(
        self, observations: Any, state: PolicyState, reset: NDArray[np.bool_], rows: Rows = ALL
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        network, size = self.network, len(state.generators)
        inputs = network.to_inputs(observations, rows)
        if (given := len(split(network.observation_space, observations)[0])) != size:
            raise InputError(f"the state is for a batch of {size}, not of {given}")
        if np.shape(reset) != (size,):
            raise InputError(f"reset must have shape ({size},), not {np.shape(reset)}")
        return network.step(inputs, state.memory, np.asarray(reset, bool), rows)
