import gymnasium
import numpy as np
from gymnasium import spaces

from mattock.policy import Policy, RandomPolicy, starting_state


def first_actions(policy, seeds, steps=20):
    state, history = starting_state(policy, seeds), []
    for _ in range(steps):
        actions, state = policy.act(None, state, np.zeros(len(seeds), bool))
        history.append(actions)
    return np.array(history)


def test_random_actions_follow_the_seed_and_not_the_slot():
    policy = RandomPolicy(gymnasium.make_vec("MountainCar-v0", 3))
    batch = first_actions(policy, [5, 6, 7])
    assert isinstance(policy, Policy)
    assert set(batch.flat) == {0, 1, 2}
    assert batch[:, 2].tolist() == first_actions(policy, [7])[:, 0].tolist()
    assert batch[:, 0].tolist() != batch[:, 1].tolist()


def test_random_dict_actions_are_batched_by_key():
    envs = gymnasium.make_vec("MountainCar-v0", 4)
    envs.single_action_space = spaces.Dict(jump=spaces.Discrete(2), camera=spaces.Box(-180, 180, (2,)))
    policy = RandomPolicy(envs)
    actions, _ = policy.act(None, policy.initial_state(4), np.ones(4, bool))
    assert {key: value.shape for key, value in actions.items()} == {"jump": (4,), "camera": (4, 2)}


def test_a_policy_without_seeds_starts_from_its_initial_state():
    class Plain:
        def initial_state(self, batch_size):
            return ["fresh"] * batch_size

        def act(self, observations, state, reset):
            return observations, state

    assert starting_state(Plain(), [3, 9]) == ["fresh", "fresh"]
