"""The world model: it sees, remembers, and predicts observations, rewards and endings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from gymnasium import Space
from torch import Tensor, nn

from mattock.learn.actions import ActionHead
from mattock.learn.config import NetworkConfig
from mattock.learn.devices import upload
from mattock.learn.dreamer.config import DreamerConfig, ModelSize
from mattock.learn.dreamer.decoders import Decoder, make_decoder
from mattock.learn.dreamer.dynamics import Dynamics, State
from mattock.learn.dreamer.layers import NumberHead, dense, symlog
from mattock.learn.encoders import make_encoder
from mattock.learn.experience import Steps
from mattock.learn.spaces import leaf_spaces

_REPRESENTATION_WEIGHT = 0.1  # The prior should chase the posterior, far more than the other way round.


@dataclass(frozen=True)
class Batch:
    """`Steps` on a device, as (time, batch)."""

    observations: list[Tensor]
    actions: Tensor
    rewards: Tensor
    starts: Tensor
    terminated: Tensor

    @classmethod
    def of(cls, steps: Steps, device: torch.device) -> Self:
        others = steps.actions, steps.rewards, steps.starts, steps.terminated
        return cls(
            [upload(each, device) for each in steps.observations], *(upload(each, device) for each in others)
        )


class WorldModel(nn.Module):
    """Actions are rows of the `ActionHead` that it is built for."""

    def __init__(
        self, observation_space: Space[Any], head: ActionHead, size: ModelSize, config: NetworkConfig
    ) -> None:
        super().__init__()
        leaves = leaf_spaces(observation_space)
        self._choices, self._options = head.padding.shape
        config = replace(config, channels=size.channels, hidden=size.hidden)
        self.encoders = nn.ModuleList([make_encoder(leaf, config) for leaf in leaves])
        for layer in self.encoders.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        self.encoders.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.dynamics = Dynamics(size, self._choices * self._options + len(head.log_std))
        features = sum(self.dynamics.widths)
        self._decoders: list[Decoder] = [make_decoder(leaf, features, size) for leaf in leaves]
        self.decoders = nn.ModuleList(self._decoders)
        self.reward = NumberHead(features, size.hidden, size.layers)
        self.continuation = nn.Sequential(
            dense(features, size.hidden, size.layers), nn.Linear(size.hidden, 1)
        )

    def blank_state(self, batch_size: int) -> State:
        dynamics = self.dynamics
        return dynamics.state_of(dynamics.recall.weight.new_zeros(batch_size, sum(dynamics.widths)))

    def observe(
        self,
        state: State,
        actions: Tensor,
        observations: Sequence[Tensor],
        starts: Tensor,
        noise: Tensor | None = None,
    ) -> tuple[State, Tensor]:
        """The states over (time, batch), and the probabilities of their latents.

        The `actions` are those that led to each observation, and `observations` has time and batch on one
        axis. Without `noise`, the likeliest latents are picked.
        """
        encoded = [encoder(array) for encoder, array in zip(self.encoders, observations, strict=True)]
        seen = torch.unflatten(sum(encoded[1:], encoded[0]), 0, starts.shape)
        noises = [0.0] * len(starts) if noise is None else noise
        states, probabilities = [], []
        for step in zip(self._spell(actions), seen, starts, noises, strict=True):
            state, drawn_with = self.dynamics.observe(state, *step)
            states.append(state)
            probabilities.append(drawn_with)
        return State(*(torch.stack(part) for part in zip(*states, strict=True))), torch.stack(probabilities)

    def imagine(self, state: State, actions: Tensor, noise: Tensor | float = 0.0) -> State:
        """One step on, with nothing seen."""
        return self.dynamics.imagine(state, self._spell(actions), noise)

    def decode(self, features: Tensor) -> list[Tensor]:
        return [decoder.predict(features) for decoder in self._decoders]

    def chance_to_go_on(self, features: Tensor) -> Tensor:
        return torch.sigmoid(self.continuation(features)).squeeze(-1)

    def loss(self, batch: Batch, config: DreamerConfig) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        """The loss, its parts, and the features of each step."""
        length, size = batch.starts.shape
        observations = [array.flatten(0, 1) for array in batch.observations]
        starts = batch.starts.index_fill(0, batch.starts.new_zeros(1, dtype=torch.long), True)
        noise = self.dynamics.noise(length, size)
        states, posterior = self.observe(
            self.blank_state(size), batch.actions.roll(1, 0), observations, starts, noise
        )
        prior, features = self.dynamics.expect(states.memory), states.features()

        surprise = _divergence(posterior.detach(), prior)
        drift = _divergence(posterior, prior.detach())
        continues = self.continuation(features).squeeze(-1)
        parts = {
            "observation_loss": torch.stack(
                [
                    decoder.loss(features.flatten(0, 1), array)
                    for decoder, array in zip(self._decoders, observations, strict=True)
                ]
            ).sum(),
            "reward_loss": self.reward.loss(self.reward(features), batch.rewards).mean(),
            "continuation_loss": nn.functional.binary_cross_entropy_with_logits(
                continues, (~batch.terminated).float()
            ),
            "surprise": surprise.mean(),
        }
        loss = (
            parts["observation_loss"]
            + config.reward_weight * (parts["reward_loss"] + parts["continuation_loss"])
            + surprise.clamp_min(config.free_nats).mean()
            + _REPRESENTATION_WEIGHT * drift.clamp_min(config.free_nats).mean()
        )
        return loss, parts, features

    def _spell(self, actions: Tensor) -> Tensor:
        """Each choice as a one-hot vector, and then the real numbers."""
        choices, reals = actions[..., : self._choices], actions[..., self._choices :]
        one_hot = choices.unsqueeze(-1) == torch.arange(self._options, device=actions.device)
        return torch.cat([one_hot.flatten(-2).float(), symlog(reals)], -1)


def _divergence(first: Tensor, second: Tensor) -> Tensor:
    return (first * (first.log() - second.log())).sum((-2, -1))
