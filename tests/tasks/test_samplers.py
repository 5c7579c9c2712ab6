import numpy as np
import pytest

from mattock.errors import InputError
from mattock.tasks import Curriculum, FixedWeights, TaskOutcome
from mattock.tasks.samplers import make_sampler
from mattock.tasks.task_stats import TaskStats


def curriculum_of(weights, embeddings=None):
    return Curriculum(
        range(len(weights)), [f"t{index}" for index in range(len(weights))], weights, embeddings
    )


def shares(sampler, size):
    return np.bincount(sampler.sample(40_000, np.random.default_rng(0)), minlength=size) / 40_000


def play(sampler, chance_of_success, rounds):
    rng = np.random.default_rng(1)
    for turn in range(rounds):
        tasks = sampler.sample(128, rng)
        wins = rng.random(128) < chance_of_success(turn / rounds)[tasks]
        sampler.record(
            [TaskOutcome(task, float(won), won, int(won)) for task, won in zip(tasks, wins, strict=True)]
        )


@pytest.mark.parametrize(
    ("name", "expected"),
    [("weights", [0.25, 0, 0.75]), ("Uniform", [0.5, 0, 0.5]), ("progress", [0.5, 0, 0.5])],
)
def test_first_draws(name, expected):
    sampler = make_sampler(name, curriculum_of([1, 0, 3]))
    sampler.record([])
    assert shares(sampler, 3) == pytest.approx(expected, abs=0.01)


def test_progress_favours_what_is_learned_or_forgotten_over_the_mastered_the_impossible_and_the_random():
    sampler = make_sampler("progress", curriculum_of([1] * 500 + [0]))
    play(sampler, lambda done: np.repeat([done, 1 - done, 0.5, 1, 0, 1], [100] * 5 + [1]), 60)
    drawn = shares(sampler, 501)
    learned, forgotten, random, mastered, impossible = drawn[:500].reshape(5, 100).sum(axis=1)
    assert min(learned, forgotten) > 1.5 * random and drawn[500] == 0
    assert (mastered, impossible) == pytest.approx((0.05, 0.05), abs=0.01)  # what exploring gives them


def test_progress_spreads_to_untried_tasks_with_similar_embeddings():
    places = np.repeat(np.eye(30), 9, axis=0)  # 30 families of 9
    sampler = make_sampler("progress", curriculum_of([1] * 270, places))
    for progress in 0.0, 0.5, 1.0:
        sampler.record([TaskOutcome(0, progress, False, 1)])
    drawn = shares(sampler, 270)
    assert drawn[1:9].min() > 10 * drawn[9:].max()


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        ([0], r"must return 2 integers.*shape \(1,\)"),
        ([0.0, 1.0], "not float64"),
        (None, "must return 2 integers"),
        ([[0], [0, 1]], "must return 2 integers"),
        ([0, 3], "drew task 3, but tasks run from 0 to 2"),
        ([-1, 0], "drew task -1"),
    ],
)
def test_a_users_draws_are_checked(drawn, message):
    class Mine(FixedWeights):
        def sample(self, count, rng):
            return drawn

    with pytest.raises(InputError, match=f"the sampler Mine .*{message}"):
        make_sampler(Mine, curriculum_of([1, 1, 1])).sample(2, np.random.default_rng())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("progres", "did you mean 'progress'"),
        ("absent.py:Sampler", "there is no file absent.py"),
        ("math:pi", "must be a class that is built from a curriculum"),
        (lambda curriculum: None, r"needs a method sample\(count, rng\)"),
    ],
)
def test_what_is_no_sampler_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        make_sampler(source, curriculum_of([1]))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (([], [], []), "is empty"),
        (("ab", "aa", [1, 1]), "a name of its own"),
        (("ab", "ab", [1]), r"shape \(1,\)"),
        (("ab", "ab", [1, -1]), "weight of b is negative"),
        (("ab", "ab", [1, 1], [[0], [np.inf]]), "embedding of b is not finite"),
        (("ab", "ab", [1, 1], [[0], [0, 1]]), "must be an array of numbers"),
    ],
)
def test_a_curriculum_checks_its_parts(fields, message):
    with pytest.raises(InputError, match=message):
        Curriculum(*fields)


def test_statistics_are_overall_and_recent():
    stats = TaskStats(["tried", "untried"])
    stats.record([TaskOutcome(0, 0.2, False, 1)] * 150 + [TaskOutcome(0, 1.0, True, 5)] * 50)
    tried, untried = stats.rows()
    assert tried == {
        **{"task": "tried", "attempts": 200, "completion_rate": 0.25, "mean_progress": 0.4},
        **{"recent_completion_rate": 1, "recent_mean_progress": 1},
    }
    assert untried == dict.fromkeys(tried) | {"task": "untried", "attempts": 0}
