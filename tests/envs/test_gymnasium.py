"""Every registered env keeps Gymnasium's contracts."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import mattock
from mattock.envs.registry import SCENARIOS, load_scenario

SOLO = [name for name in SCENARIOS if load_scenario(name).players == 1]

EVERYTHING = ("image", "depth", "labels", "state", "blocks", "inventory", "mobs", "drops")


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")  # the camera is in degrees, as in MineRL
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", SOLO)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"actions": "keyboard", "observe": EVERYTHING, "gray": True, "frame_stack": 3, "size": (21, 10)},
        {"actions": "full", "observe": "state"},
    ],
)
def test_check_env(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("options", [{}, {"observe": EVERYTHING, "frame_stack": 2, "frame_skip": 3}])
def test_the_native_batch_equals_gymnasiums_own_vector_of_single_envs(mode, options):
    options = {"max_ticks": 7, "size": (16, 12), **options}
    ours = gymnasium.make_vec("mattock/TreechopShaped-v0", 3, threads=2, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec("mattock/TreechopShaped-v0", 3, "sync", {"autoreset_mode": mode}, **options)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    ours.action_space.seed(0)
    finished = 0
    for count in range(24):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        finished += result[3].sum()
        mask = result[3] if mode is AutoresetMode.DISABLED else np.zeros(3, bool)
        if count == 1 or mask.any():  # the first puts the envs out of step with each other
            mask = mask if mask.any() else np.array([False, True, False])
            both = [envs.reset(options={"reset_mask": mask.copy()}) for envs in (ours, theirs)]
            assert data_equivalence(*both, exact=True)
    assert finished >= 6


@pytest.mark.parametrize("name", SOLO)
def test_an_env_pickled_mid_episode_carries_on_into_the_next(name):
    env = gymnasium.make(name, frame_stack=2, frame_skip=4, max_ticks=100, size=(24, 24))
    env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(10):
        if any(env.step(env.action_space.sample())[2:4]):  # lava is never far in a maze
            env.reset()
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(30):
        action = env.action_space.sample()
        result = env.step(action)
        assert data_equivalence(result, twin.step(action), exact=True)
        if result[2] or result[3]:
            assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_a_pickled_batch_carries_on():
    envs = mattock.make_vec("treechop", 3, max_ticks=12, frame_stack=2, size=(16, 16))
    envs.reset(seed=0)
    for _ in range(12):  # every episode now waits for its reset
        envs.step([1, 2, 3])
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(15):
        assert data_equivalence(envs.step([4, 2, 1]), twin.step([4, 2, 1]), exact=True)


def test_gymnasiums_time_limit_argument_works_on_the_batch():
    envs = gymnasium.make_vec("mattock/Treechop-v0", 2, max_episode_steps=3, frame_skip=2, size=(8, 8))
    envs.reset(seed=0)
    assert [envs.step([0, 0])[3].all() for _ in range(3)] == [False, False, True]
