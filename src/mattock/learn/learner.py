"""What a run needs of an algorithm."""

import math
from collections.abc import Generator
from statistics import fmean
from typing import Protocol

import torch
from torch import Tensor, nn

from mattock.errors import StateError
from mattock.learn.config import Budget
from mattock.learn.stepping import Episode


class Learner(Protocol):
    steps: int
    seconds: float

    @property
    def network(self) -> nn.Module: ...

    @property
    def optimizer(self) -> torch.optim.Optimizer:
        """One Adam, over the network's parameters."""

    @property
    def device(self) -> torch.device: ...

    def learn(self, budget: Budget) -> Generator[dict[str, float], None, None]:
        """Until the budget is spent. Each round's metrics have steps, seconds and steps_per_second."""


def clip_gradients(network: nn.Module, loss: Tensor, max_norm: float) -> None:
    """Also stops at a NaN, before it can reach the weights. A `max_norm` of 0 clips nothing."""
    norm = nn.utils.clip_grad_norm_(network.parameters(), max_norm or math.inf)
    if not (norm + loss.detach()).isfinite():
        raise StateError(
            "the loss or its gradient is not finite; look for NaN in rewards and observations, "
            "or lower the learning rate"
        )


def episode_metrics(episodes: list[Episode]) -> dict[str, float]:
    if not episodes:
        return {}
    return {
        "episodes": len(episodes),
        "score": fmean(episode.score for episode in episodes),
        "reward": fmean(episode.reward for episode in episodes),
        "length": fmean(episode.length for episode in episodes),
    }


def mean_losses(updates: list[dict[str, Tensor]]) -> dict[str, float]:
    names = updates[0] if updates else ()
    return {name: torch.stack([each[name] for each in updates]).mean().item() for name in names}
