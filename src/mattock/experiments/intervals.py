"""Interquartile means over training seeds, with percentile bootstrap intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
_PERCENTILES, _Z = (2.5, 97.5), 1.959964
_AT_ONCE = 250  # resamples, to bound the memory


@dataclass(frozen=True)
class Estimate:
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float


def interquartile_mean(values: ArrayLike) -> NDArray[np.float64]:
    """Along the last axis. A quarter, rounded down, is dropped at each end: of three values, none."""
    ordered = np.sort(np.asarray(values, np.float64))
    count = ordered.shape[-1]
    return np.asarray(ordered[..., count // 4 : count - count // 4].mean(axis=-1))


def estimate_score(scores: ArrayLike, resamples: int = RESAMPLES) -> Estimate:
    """The interquartile mean of the seeds' mean scores, from a row for each seed and a column for each world.

    A resample draws rows and columns with replacement. Drawing single episodes would treat those of one
    network as independent, and give far too narrow an interval.
    """
    table, rng = np.asarray(scores, np.float64), np.random.default_rng(0)
    seeds, worlds = table.shape
    resampled = []
    for done in range(0, resamples, _AT_ONCE):
        count = min(_AT_ONCE, resamples - done)
        times_drawn = rng.multinomial(worlds, np.full(worlds, 1 / worlds), count)
        means = np.einsum("rw,sw->rs", times_drawn, table) / worlds
        drawn = np.take_along_axis(means, rng.integers(seeds, size=(count, seeds)), axis=1)
        resampled.append(interquartile_mean(drawn))
    return _estimate(table.mean(axis=1), np.concatenate(resampled))


def estimate_curve(curves: ArrayLike) -> list[Estimate]:
    """An estimate for each column, from a row for each seed. A resample draws whole rows."""
    table = np.asarray(curves, np.float64)
    drawn = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
    return [_estimate(column, interquartile_mean(column[drawn])) for column in table.T]


def estimate_share(successes: ArrayLike) -> Estimate:
    """With Wilson's interval, which stays sound when all succeed or none do."""
    count, share = np.size(successes), float(np.mean(np.asarray(successes, np.float64)))
    weight = _Z**2 / count
    middle, half = share + weight / 2, math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return Estimate(share, max((middle - half) / (1 + weight), 0.0), min((middle + half) / (1 + weight), 1.0))


def _estimate(by_seed: NDArray[np.float64], resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.percentile(resampled, _PERCENTILES)
    return Estimate(float(interquartile_mean(by_seed)), float(low), float(high))
