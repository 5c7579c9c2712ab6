import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import mattock
from mattock.tasks import Achievements, Broke, Crafted, Happened, Has, Killed, Placed

WAIT, PLANKS, STICKS, PLACE = range(4)


class Workshop(mattock.Scenario):
    terrain = "flat"
    observe = ("state",)
    actions = {
        "wait": {},
        "planks": {"craft": "planks"},
        "sticks": {"craft": "stick"},
        "place": {"place": "#logs"},
    }
    achievements = Achievements(
        {
            "craft": Crafted(),
            "sticks": Crafted("stick"),
            "stock": Has("#planks") >= 8,
            "build": Placed("#logs"),
            "dig": Broke("#logs"),
            "kill": Killed(),
        },
        worth={"sticks": 10, "stock": 100},
    )
    reward = achievements

    def build(self, world, rng):
        world.set_block((0, 5, 3), "stone")
        world.players[0].give("oak_log", 5)


def unlocked(info):
    return {name for name, met in info["achievements"].items() if met}


def test_each_pays_its_worth_once_in_its_own_world():
    envs = mattock.make_vec(Workshop, 2)
    envs.reset(seed=0)
    results = [envs.step([WAIT, action]) for action in (PLANKS, PLANKS, STICKS, STICKS, PLACE, PLACE)]
    assert np.array([result[1] for result in results]).T.tolist() == [[0] * 6, [1, 100, 10, 0, 1, 0]]
    assert results[1][4]["achievements"]["stock"].tolist() == [False, True]
    assert results[1][4]["achievements"]["sticks"].tolist() == [False, False]


def test_they_are_in_snapshots_and_gone_after_a_reset():
    env = mattock.make(Workshop)
    env.reset(seed=0)
    env.step(PLANKS)
    saved = env.snapshot()
    assert unlocked(env.step(STICKS)[4]) == {"craft", "sticks"}
    assert unlocked(env.reset()[1]) == set()
    env.restore(saved)
    assert unlocked(env.step(WAIT)[4]) == {"craft"}


def test_what_the_player_did_not_do_does_not_count():
    env = mattock.make(Workshop)
    env.reset(seed=0)
    cow = env.world.summon("cow", (5, 4, 5))
    cow.health = 0
    assert unlocked(env.step(WAIT)[4]) == set() and not cow.exists


def test_a_subclass_of_an_event_measure_keeps_its_own_rule():
    class Never(Happened):
        def measure(self, step):
            return np.zeros(step.size)

    goals = Achievements({"plain": Happened("craft"), "never": Never("craft")})
    env = mattock.make(type("Test", (Workshop,), {"achievements": goals}))
    env.reset(seed=0)
    assert unlocked(env.step(PLANKS)[4]) == {"plain"}


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_reports_them_as_gymnasiums_own_vector_does(mode):
    ours = mattock.make_vec(Workshop, 2, autoreset_mode=mode, max_ticks=3)
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: mattock.make(Workshop, max_ticks=3)] * 2, autoreset_mode=mode
    )
    assert data_equivalence(ours.reset(seed=0), theirs.reset(seed=0), exact=True)
    for count, actions in enumerate(np.random.default_rng(0).integers(4, size=(12, 2))):
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
        if count == 0:  # puts the two worlds out of step
            both = [envs.reset(options={"reset_mask": np.array([True, False])}) for envs in (ours, theirs)]
            assert data_equivalence(*both, exact=True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Achievements({}), "a dict of names to measures"),
        (lambda: Achievements({"wood": "oak_log"}), "a name and a measure"),
        (lambda: Achievements({"wood": Broke()}, worth={"wod": 2}), "did you mean 'wood'"),
        (lambda: Achievements({"wood": Broke()}, worth={"wood": "two"}), "the worth of wood"),
        (lambda: Achievements({"wood": Broke("#log")}), "did you mean '#logs'"),
        (lambda: {"wood": Broke()}, "must be a mattock.tasks.Achievements"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(mattock.InputError, match=message):
        env = mattock.make(type("Faulty", (Workshop,), {"achievements": make()}))
        env.reset()
        env.step(WAIT)
