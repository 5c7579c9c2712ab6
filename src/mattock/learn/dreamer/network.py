"""A world model, with an actor and a critic that read its state."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import Space
from gymnasium.spaces import Dict
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.actions import ActionDistribution, ActionHead
from mattock.learn.config import NetworkConfig
from mattock.learn.devices import seeded
from mattock.learn.dreamer.config import SIZES, DreamerConfig
from mattock.learn.dreamer.layers import NumberHead, dense
from mattock.learn.dreamer.model import WorldModel
from mattock.learn.networks import MASK, Network


class DreamerNetwork(Network):
    """Its memory is the model's features and then the last action. It plays from the likeliest latents."""

    return_range: Tensor

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        config: DreamerConfig = DreamerConfig(),
        encoders: NetworkConfig = NetworkConfig(),
        seed: int = 0,
    ) -> None:
        if isinstance(observation_space, Dict) and MASK in observation_space.keys():  # noqa: SIM118
            raise InputError(f"a world model cannot imagine an {MASK}; train this env with PPO")
        size = SIZES[config.size]
        self.feature_width = size.memory + size.latents * size.classes
        with seeded(seed, torch.device("cpu")):
            actor = ActionHead(size.hidden, action_space)
            super().__init__(observation_space, self.feature_width + actor.width)
            self.model = WorldModel(observation_space, actor, size, encoders)
            self.actor_layers = dense(self.feature_width, size.hidden, size.layers + 1)
            self.actor = actor
            self.critic = NumberHead(self.feature_width, size.hidden, size.layers + 1)
            nn.init.orthogonal_(actor.linear.weight, 0.01)  # close to uniform
            nn.init.zeros_(actor.linear.bias)
        self.slow_critic = copy.deepcopy(self.critic).requires_grad_(False)
        self.register_buffer("return_range", torch.zeros(()))

    def choose(self, features: Tensor) -> ActionDistribution:
        distribution: ActionDistribution = self.actor(self.actor_layers(features))
        return distribution

    def unroll(
        self, inputs: Sequence[Tensor], memory: Tensor, starts: Tensor
    ) -> tuple[ActionDistribution, Tensor, Tensor]:
        """One step only, as the next depends on the action that is drawn."""
        actions = memory[:, self.feature_width :]
        state = self.model.dynamics.state_of(self.features_in(memory))
        features = self.model.observe(state, actions[None], inputs, starts)[0].features()[0]
        return self.choose(features), self.critic.predict(features), torch.cat([features, actions], -1)

    def remember_actions(self, memory: Tensor, actions: Tensor) -> Tensor:
        return torch.cat([self.features_in(memory), actions], -1)

    def features_in(self, memory: Tensor) -> Tensor:
        return memory[:, : self.feature_width]
