"""Intervals that treat a world, and not each of its frames, as one observation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.experiments.intervals import Estimate

Floats = NDArray[np.float64]

_RESAMPLES = 1000


def resampled(statistic: Callable[..., Floats], *by_world: Floats) -> tuple[Floats, Floats, Floats]:
    """A statistic of sums over worlds, with the ends of its 95% interval.

    Each array has a row for each world.
    """
    worlds = len(by_world[0])
    times_drawn = np.random.default_rng(0).multinomial(worlds, np.full(worlds, 1 / worlds), _RESAMPLES)
    weights = np.vstack([np.ones(worlds), times_drawn])
    values = statistic(*(np.tensordot(weights, sums, 1) for sums in by_world))
    low, high = np.percentile(values[1:], (2.5, 97.5), axis=0)
    return values[0], low, high


def estimate(statistic: Callable[..., Floats], *by_world: Floats) -> Estimate:
    return Estimate(*map(float, resampled(statistic, *by_world)))


def estimate_mean(values: Floats) -> Estimate:
    return estimate(np.divide, values, np.ones(len(values)))


def sums_by_world(worlds: NDArray[np.intp], values: NDArray[Any]) -> Floats:
    return np.asarray(np.tensordot(np.unique(worlds)[:, None] == worlds, values.astype(np.float64), 1))


def estimate_mean_of_frames(worlds: NDArray[np.intp], values: Floats) -> Estimate:
    return estimate(np.divide, *(sums_by_world(worlds, each) for each in (values, np.ones(len(values)))))


def correlation(products: Floats, first_squares: Floats, second_squares: Floats) -> Floats:
    """From sums over centred values. Where one of them is constant, it is 0."""
    return np.asarray(products / np.sqrt(np.maximum(first_squares * second_squares, 1e-30)))


def estimate_correlation(worlds: NDArray[np.intp], first: Floats, second: Floats) -> Estimate:
    first, second = first - first.mean(), second - second.mean()
    return estimate(
        correlation, *(sums_by_world(worlds, each) for each in (first * second, first**2, second**2))
    )
