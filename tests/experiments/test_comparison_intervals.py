import numpy as np
import pytest
from scipy import stats

from mattock.experiments.intervals import (
    Estimate,
    estimate_curve,
    estimate_score,
    estimate_share,
    interquartile_mean,
)


@pytest.mark.parametrize("count", range(1, 14))
def test_the_interquartile_mean_is_scipys_trimmed_mean(count):
    values = np.random.default_rng(count).exponential(size=(3, count))
    assert interquartile_mean(values) == pytest.approx(stats.trim_mean(values, 0.25, axis=1))


def test_it_is_the_seeds_that_are_trimmed_and_not_the_episodes():
    # Pooled, under a quarter of these episodes succeed, and their middle half is all failures.
    scores = [[1] * wins + [0] * (10 - wins) for wins in (0, 1, 2, 6)]
    assert estimate_score(scores).value == pytest.approx(0.15)


def test_with_one_seed_the_interval_is_scipys_bootstrap_of_the_mean():
    scores = np.random.default_rng(0).exponential(10, 100)
    expected = stats.bootstrap([scores], np.mean, method="percentile", rng=1).confidence_interval
    estimate = estimate_score([scores])
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.1)


def test_more_episodes_do_not_hide_that_seeds_differ():
    # One resample in 27 draws the worst seed three times, which is over 2.5%.
    assert estimate_score(np.repeat([[1], [2], [6]], 500, axis=1)) == Estimate(3, 1, 6)


def test_more_seeds_do_not_hide_that_all_played_the_same_worlds():
    scores = np.random.default_rng(0).normal(size=50)
    one, many = estimate_score([scores]), estimate_score([scores] * 20)
    assert many.high - many.low == pytest.approx(one.high - one.low, rel=0.05)


def test_an_interval_repeats():
    scores = np.random.default_rng(0).normal(size=(5, 20))
    assert estimate_score(scores) == estimate_score(scores)


def test_a_band_spans_the_seeds_at_each_point():
    assert estimate_curve([[0, 1], [0, 2], [0, 6]]) == [Estimate(0, 0, 0), Estimate(3, 1, 6)]


@pytest.mark.parametrize(
    ("seeds", "seed_spread", "documented"),
    [(1, 0, 92.5), (3, 0.5, 96), (3, 3, 74), (5, 0.5, 97), (5, 3, 92), (10, 0.5, 98), (10, 3, 94)],
)
def test_coverage_is_as_documented(seeds, seed_spread, documented):
    """Each term is symmetric about 0, so 0 is the true interquartile mean."""
    rng, trials, covered = np.random.default_rng(0), 1000, 0
    for _ in range(trials):
        scores = (
            rng.normal(0, seed_spread, (seeds, 1)) + rng.normal(0, 3, 100) + rng.normal(0, 4, (seeds, 100))
        )
        estimate = estimate_score(scores, resamples=500)
        covered += estimate.low <= 0 <= estimate.high
    print(f"{seeds} seeds with a spread of {seed_spread}: {covered / trials:.1%}")
    assert 100 * covered / trials == pytest.approx(documented, abs=3)


@pytest.mark.parametrize(("wins", "count"), [(81, 263), (0, 20), (1, 29), (30, 30)])
def test_a_share_has_scipys_wilson_interval(wins, count):
    share = estimate_share(np.arange(count) < wins)
    expected = stats.binomtest(wins, count).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(tuple(expected), abs=1e-6)
