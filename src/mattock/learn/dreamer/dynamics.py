"""The recurrent state-space model: what is remembered, and what is believed about the present."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mattock.learn.dreamer.config import ModelSize
from mattock.learn.dreamer.layers import dense

_UNIFORM_SHARE = 0.01  # No class is ever ruled out, which keeps the KL divergence finite.


class State(NamedTuple):
    memory: Tensor  # (..., units): determined by what came before
    latents: Tensor  # (..., latents × classes): one class of each

    def features(self) -> Tensor:
        return torch.cat(self, -1)


class Dynamics(nn.Module):
    """Carries a `State` across an action, and then draws its latents with or without an observation.

    `noise` is Gumbel noise with a number for each class. Zero noise picks the likeliest.
    """

    def __init__(self, size: ModelSize, action_width: int) -> None:
        super().__init__()
        self.widths = size.memory, size.latents * size.classes
        self._classes = size.classes
        # Apart, or the one action would be lost among many latents.
        self.from_latents, self.from_action = (
            dense(self.widths[1], size.hidden),
            dense(action_width, size.hidden),
        )
        self.cell = nn.GRUCell(size.hidden, size.memory)
        self.prior = nn.Sequential(dense(size.memory, size.hidden), nn.Linear(size.hidden, self.widths[1]))
        self.recall = nn.Linear(size.memory, size.hidden, bias=False)
        self.posterior = nn.Sequential(
            nn.LayerNorm(size.hidden), nn.SiLU(), nn.Linear(size.hidden, self.widths[1])
        )

    def state_of(self, features: Tensor) -> State:
        return State(*features.split_with_sizes(self.widths, -1))

    def noise(self, *shape: int, generator: torch.Generator | None = None) -> Tensor:
        device = self.recall.weight.device
        uniform = torch.rand(*shape, self.widths[1], generator=generator, device=device)
        return -(-uniform.clamp_min(1e-20).log()).log()

    def observe(
        self, state: State, actions: Tensor, seen: Tensor, starts: Tensor, noise: Tensor | float = 0.0
    ) -> tuple[State, Tensor]:
        """The state once `actions` have led to `seen`, and the probabilities that it was drawn with."""
        memory = torch.where(starts.unsqueeze(-1), 0.0, self._advance(state, actions))
        probabilities = self._probabilities(self.posterior(self.recall(memory) + seen))
        return State(memory, self._draw(probabilities, noise)), probabilities

    def imagine(self, state: State, actions: Tensor, noise: Tensor | float = 0.0) -> State:
        memory = self._advance(state, actions)
        return State(memory, self._draw(self.expect(memory), noise))

    def expect(self, memory: Tensor) -> Tensor:
        """The probability of each class of each latent, before the observation."""
        return self._probabilities(self.prior(memory))

    def _advance(self, state: State, actions: Tensor) -> Tensor:
        memory: Tensor = self.cell(self.from_latents(state.latents) + self.from_action(actions), state.memory)
        return memory

    def _probabilities(self, logits: Tensor) -> Tensor:
        learned = torch.unflatten(logits, -1, (-1, self._classes)).softmax(-1)
        return learned * (1 - _UNIFORM_SHARE) + _UNIFORM_SHARE / self._classes

    def _draw(self, probabilities: Tensor, noise: Tensor | float) -> Tensor:
        """One-hot, with the gradient of the probabilities."""
        fixed = probabilities.detach()
        chosen = (fixed.flatten(-2).log() + noise).view_as(fixed).argmax(-1, keepdim=True)
        one_hot = torch.zeros_like(fixed).scatter_(-1, chosen, 1.0)
        return (one_hot + (probabilities - fixed) if probabilities.requires_grad else one_hot).flatten(-2)
