"""One distribution for any action space: independent choices, and Gaussians for real numbers.

A sampled action is one row of floats, the choices and then the reals. `ActionHead.to_env` turns
rows into what the env takes.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import NDArray
from torch import Tensor, nn

from mattock.learn.spaces import Leaf, bounds, join, leaf_spaces, split

_HALF_LOG_TAU = 0.5 * math.log(math.tau)
_IMPOSSIBLE = -1e9  # Finite, so that its share of the entropy is 0 and not NaN.


@dataclass(frozen=True)
class ActionDistribution:
    log_probabilities: Tensor  # (batch, choices, options)
    mean: Tensor  # (batch, reals)
    log_std: Tensor  # (reals,)

    def sample(self, uniform: Tensor) -> Tensor:
        """Turn (batch, choices + reals) uniform numbers into actions. The caller owns the randomness."""
        for_choices, for_reals = self._split(uniform)
        cumulative = self.log_probabilities.exp().cumsum(-1)
        above_zero = for_choices.clamp_min(1e-9).unsqueeze(-1)  # or a masked first option could be drawn
        choices = (cumulative < above_zero * cumulative[..., -1:]).sum(-1)
        normal = _normal_quantile(for_reals.clamp(1e-7, 1 - 1e-7))
        return torch.cat([choices.float(), self.mean + self.log_std.exp() * normal], dim=-1)

    def log_probability(self, actions: Tensor) -> Tensor:
        choices, reals = self._split(actions)
        of_choices = self.log_probabilities.gather(-1, choices.long().unsqueeze(-1)).sum((-2, -1))
        deviations = (reals - self.mean) / self.log_std.exp()
        return of_choices - (0.5 * deviations.square() + self.log_std + _HALF_LOG_TAU).sum(-1)

    def entropy(self) -> Tensor:
        of_choices = -(self.log_probabilities.exp() * self.log_probabilities).sum((-2, -1))
        return of_choices + (self.log_std + 0.5 + _HALF_LOG_TAU).sum()

    def divergence_from(self, other: "ActionDistribution") -> Tensor:
        """KL(self || other) in each row."""
        log_ratios = self.log_probabilities - other.log_probabilities
        of_choices = (self.log_probabilities.exp() * log_ratios).sum((-2, -1))
        log_width = self.log_std - other.log_std
        deviations = (self.mean - other.mean) / other.log_std.exp()
        return of_choices + (0.5 * ((2 * log_width).exp() + deviations.square() - 1) - log_width).sum(-1)

    def of_rows(self, rows: Tensor) -> "ActionDistribution":
        return ActionDistribution(self.log_probabilities[rows], self.mean[rows], self.log_std)

    def _split(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        choices = self.log_probabilities.shape[1]
        return rows[:, :choices], rows[:, choices:]


class ActionHead(nn.Module):
    """From features to an `ActionDistribution` over `space`."""

    padding: Tensor
    places: Tensor

    def __init__(self, features: int, space: Space[Any]) -> None:
        super().__init__()
        self.space = space
        self._leaves = leaf_spaces(space)
        options = [count for leaf in self._leaves if not _is_real(leaf) for count in _option_counts(leaf)]
        reals = sum(bounds(leaf)[0].size for leaf in self._leaves if _is_real(leaf))
        self.width = len(options) + reals

        # Padding every choice to the widest lets a whole keyboard share one softmax.
        unused = torch.arange(max(options, default=1)) >= torch.tensor(options).view(-1, 1)
        self.register_buffer("padding", unused * _IMPOSSIBLE, persistent=False)
        self.register_buffer("places", (~unused).flatten().nonzero().squeeze(-1), persistent=False)
        self.linear = nn.Linear(features, unused.numel() + reals)
        self.log_std = nn.Parameter(torch.zeros(reals))

    def forward(
        self, features: Tensor, scores: Tensor | None = None, allowed: Tensor | None = None
    ) -> ActionDistribution:
        """`scores` are added to the logits. It and `allowed` have the options of all choices side by side."""
        logits, mean = self.linear(features).split([self.padding.numel(), len(self.log_std)], dim=-1)
        if allowed is not None:
            scores = torch.where(allowed.bool(), 0.0 if scores is None else scores, _IMPOSSIBLE)
        if scores is not None:
            logits = logits.index_add(1, self.places, scores)
        logits = logits.reshape(len(features), *self.padding.shape) + self.padding
        return ActionDistribution(logits.log_softmax(-1), mean, self.log_std)

    def to_env(self, actions: Tensor) -> Any:
        """Sampled rows as a batch of the action space."""
        rows = actions.cpu().numpy()
        next_column = {False: 0, True: len(self.padding)}
        arrays = []
        for leaf in self._leaves:
            low, high = bounds(leaf)
            real = _is_real(leaf)
            start = next_column[real]
            next_column[real] += low.size
            values = rows[:, start : start + low.size].reshape(len(rows), *low.shape)
            arrays.append((_stretch(values, low, high) if real else values + low).astype(leaf.dtype))
        return join(self.space, iter(arrays))

    def probabilities(self, distribution: ActionDistribution) -> Any:
        """Nested as the space is, with the options on the last axis. A real number has None."""
        table, first = distribution.log_probabilities.exp().cpu().numpy(), 0
        arrays: list[NDArray[Any] | None] = []
        for leaf in self._leaves:
            counts = [] if _is_real(leaf) else _option_counts(leaf)
            part = table[:, first : first + len(counts), : max(counts, default=0)]
            arrays.append(part.reshape(len(table), *leaf.shape or (), -1) if counts else None)
            first += len(counts)
        return join(self.space, iter(arrays))


def as_action_rows(space: Space[Any], actions: Any) -> NDArray[np.float32]:
    """The inverse of `ActionHead.to_env`: a batch of the action space as rows."""
    choices, reals = [], []
    for leaf, values in zip(leaf_spaces(space), split(space, actions), strict=True):
        low, high = (bound.ravel() for bound in bounds(leaf))
        flat = values.reshape(len(values), low.size).astype(np.float64)
        if _is_real(leaf):
            reals.append(_shrink(flat, low, high))
        else:
            choices.append(flat - low)
    return np.concatenate([*choices, *reals], axis=1, dtype=np.float32)


def count_options(space: Space[Any]) -> int:
    """Over all of an action space's choices."""
    return sum(count for leaf in leaf_spaces(space) if not _is_real(leaf) for count in _option_counts(leaf))


def _normal_quantile(uniform: Tensor) -> Tensor:
    if uniform.is_mps:  # which has no ndtri
        return math.sqrt(2) * torch.erfinv(2 * uniform - 1)
    return torch.special.ndtri(uniform)  # type: ignore[no-any-return]


def _is_real(leaf: Leaf) -> bool:
    return bool(np.issubdtype(leaf.dtype, np.floating))


def _option_counts(leaf: Leaf) -> list[int]:
    low, high = bounds(leaf)
    return [int(most) - int(least) + 1 for least, most in zip(low.flat, high.flat, strict=True)]


def _stretch(values: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> NDArray[Any]:
    """Map Gaussian samples into bounds, exponentially: a camera can then turn by 1° or by 90°."""
    centre, unit = _centre_and_unit(low, high)
    stretched = np.sign(values) * np.expm1(np.minimum(np.abs(values), 20))
    return np.asarray(np.clip(centre + unit * stretched, low, high))


def _shrink(values: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> NDArray[Any]:
    centre, unit = _centre_and_unit(low, high)
    stretched = (np.clip(values, low, high) - centre) / np.where(unit > 0, unit, 1)
    return np.asarray(np.sign(stretched) * np.log1p(np.abs(stretched)))


def _centre_and_unit(low: NDArray[Any], high: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    bounded = np.isfinite(low) & np.isfinite(high)
    return np.where(bounded, low, 0) / 2 + np.where(bounded, high, 0) / 2, np.minimum(high / 2 - low / 2, 1)
