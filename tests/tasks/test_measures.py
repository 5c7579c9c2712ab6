import numpy as np
import pytest

import mattock
from mattock.tasks import (
    Broke,
    Change,
    DistanceTo,
    Happened,
    Has,
    Health,
    InView,
    Nearest,
    NearestMob,
    Once,
    PickedUp,
    Placed,
    Ticks,
    Total,
)

WAIT, PLACE, DIG, DROP = range(4)


class Yard(mattock.Scenario):
    """A wall straight ahead, and TNT in hand, which breaks at once."""

    terrain = "flat"
    observe = ("state",)
    actions = {"wait": {}, "place": {"use": 1}, "dig": {"attack": 1}, "drop": {"drop": 1}}

    def build(self, world, rng):
        world.fill((0, 4, 2), (0, 5, 2), "stone")
        world.players[0].give("tnt", 3)


def rewards(measure, actions, prepare=None, **options):
    """For a world that acts, beside one that waits."""
    envs = mattock.make_vec(type("Test", (Yard,), {"reward": measure}), 2, **options)
    envs.reset(seed=0)
    if prepare:
        prepare(envs.worlds[1])
    return np.array([envs.step([WAIT, action])[1] for action in actions]).T.tolist()


@pytest.mark.parametrize(
    ("measure", "acting", "waiting"),
    [
        (Placed("tnt"), [1, 0, 1, 0], 0),
        (Placed("stone"), [0, 0, 0, 0], 0),
        (Broke(), [0, 1, 0, 0], 0),
        (Happened("drop", "tnt"), [0, 0, 0, 1], 0),
        (Has("tnt"), [2, 2, 1, 0], 3),
        (Change(Has("tnt")), [-1, 0, -1, -1], 0),
        (Total(Placed()), [1, 1, 2, 2], 0),
        (Once(Placed()), [1, 0, 0, 0], 0),
        (Once(Total(Placed()) >= 2), [0, 0, 1, 0], 0),
        (10 - 2 * Has("tnt") / 4 + -Ticks(), [8, 8, 8.5, 9], 7.5),
        ((Has("tnt") > 1) & ~Broke() | (Has("tnt") <= 0), [1, 0, 0, 1], 1),
    ],
)
def test_measures(measure, acting, waiting):
    assert rewards(measure, [PLACE, DIG, PLACE, DROP]) == [[waiting] * 4, acting]


def test_state_starts_again_with_each_episode():
    total = Total(Placed())
    _, acting = rewards(total + total, [PLACE, WAIT, PLACE, WAIT, PLACE], max_ticks=2)
    assert acting == [2, 2, 0, 0, 2]  # the third step is the reset


def test_picking_up():
    assert sum(rewards(PickedUp("tnt"), [PLACE, DIG] + [WAIT] * 20)[1]) == 1


def test_senses():
    def plant(world):
        world.set_block((0, 5, 2), "oak_leaves[placed=true]")
        world.fill((0, 5, 3), (0, 5, 4), "oak_log")
        world.set_block((0, 5, 6), "stone")
        world.set_block((0, 5, 7), "oak_log")

    assert rewards(InView("#logs"), [WAIT], plant) == [[0], [2]]
    assert rewards(Nearest("#logs", reach=5), [WAIT], plant) == [[5], [pytest.approx(np.hypot(3, 0.12))]]
    assert rewards(DistanceTo((3.5, 8, 0.5)), [WAIT]) == [[5], [5]]


def test_python_logic_on_a_measure_is_refused():
    with pytest.raises(mattock.InputError, match="combine conditions with &"):
        _ = Has("tnt") and Has("stone")


def test_the_nearest_mob():
    def summon(world):
        world.summon("cow", (3.5, 4, 4.5))
        world.summon("pig", (0.5, 4, -1.5))

    for mob, distance in (None, 2), ("cow", 5), ("#monsters", 9):
        assert rewards(NearestMob(mob, reach=9), [WAIT], summon) == [[9], [pytest.approx(distance, abs=0.1)]]


@pytest.mark.parametrize(("health", "after"), [(7, 7), (0, 20)])
def test_health_is_zero_in_the_step_of_a_death(health, after):
    def wound(world):
        world.players[0].health = health

    assert rewards(Health(), [WAIT, WAIT], wound) == [[20, 20], [health, after]]
