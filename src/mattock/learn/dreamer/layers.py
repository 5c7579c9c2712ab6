"""The small parts that the model, the actor and the critic are built from."""

import torch
from torch import Tensor, nn

_BINS = 81
_MOST_SYMLOG = 10.0  # so a number can reach 22,000


def symlog(values: Tensor) -> Tensor:
    return values.sign() * values.abs().log1p()


def symexp(values: Tensor) -> Tensor:
    return values.sign() * values.abs().expm1()


def dense(inputs: int, width: int, layers: int = 1) -> nn.Sequential:
    parts: list[nn.Module] = []
    for size in [inputs] + [width] * (layers - 1):
        parts += [nn.Linear(size, width), nn.LayerNorm(width), nn.SiLU()]
    return nn.Sequential(*parts)


class NumberHead(nn.Module):
    """Predicts a number as a distribution over bins, so that its gradient does not depend on its scale."""

    bins: Tensor

    def __init__(self, features: int, width: int, layers: int) -> None:
        super().__init__()
        self.hidden = dense(features, width, layers)
        self.logits = nn.Linear(width, _BINS)
        for parameter in self.logits.parameters():  # so that it starts by predicting zero
            nn.init.zeros_(parameter)
        self.register_buffer("bins", torch.linspace(-_MOST_SYMLOG, _MOST_SYMLOG, _BINS), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """The log-probability of each bin."""
        return torch.log_softmax(self.logits(self.hidden(features)), -1)

    def predict(self, features: Tensor) -> Tensor:
        return self.mean(self(features))

    def mean(self, log_probabilities: Tensor) -> Tensor:
        return symexp(log_probabilities.exp() @ self.bins)

    def loss(self, log_probabilities: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy with each target shared between the two bins beside it."""
        place = (symlog(targets.detach()) / _MOST_SYMLOG + 1).clamp(0, 2) * (_BINS - 1) / 2
        below = place.nan_to_num().long().clamp_max(_BINS - 2)
        beside = log_probabilities.gather(-1, torch.stack([below, below + 1], -1))
        return -torch.lerp(beside[..., 0], beside[..., 1], place - below)
