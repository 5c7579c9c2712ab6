"""Masks, the dead and past opponents."""

import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv

from mattock import Budget, InputError
from mattock.learn.config import NetworkConfig, PPOConfig
from mattock.learn.networks import ActorCritic, NetworkPolicy
from mattock.learn.ppo import PPO
from mattock.learn.stepping import Stepper

ACTIONS = spaces.Dict([("door", spaces.Discrete(4)), ("hand", spaces.Discrete(2))])
OBSERVATIONS = spaces.Dict({"seat": spaces.Box(0, 99, (1,)), "action_mask": spaces.Box(0, 1, (6,), np.uint8)})


class Doors(VectorEnv):
    """Worlds of 8, in teams of 2. The highest open door pays. Odd seats die after one step of three."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
    single_observation_space, single_action_space = OBSERVATIONS, ACTIONS
    players, num_envs = 8, 64

    def __init__(self):
        self.teams, self.learning = np.arange(64) // 2, np.ones(64, bool)
        self.random, self.chosen = np.random.default_rng(0), []

    def reset(self, *, seed=None, options=None):
        self.tick, self.alive = 0, np.ones(64, bool)
        return self._observe(), {"active": self.alive}

    def _observe(self):
        self.open = self.random.random((64, 6)) < 0.5
        self.open[:, [1, 5]] = True
        seats = np.where(self.alive, np.arange(64), np.nan)[:, None].astype(np.float32)
        return {"seat": seats, "action_mask": self.open.astype(np.uint8)}

    def step(self, actions):
        if self.tick == 3:
            observations, info = self.reset()
            return observations, np.zeros(64), np.zeros(64, bool), np.zeros(64, bool), info
        seats = np.flatnonzero(self.alive)
        assert (
            self.open[seats, actions["door"][seats]].all()
            and self.open[seats, 4 + actions["hand"][seats]].all()
        )
        self.chosen.append(actions["door"])
        rewards = actions["door"] == 3 - self.open[:, 3::-1].argmax(axis=1)
        self.tick += 1
        dying = self.alive & ((np.arange(64) % 2 == 1) | (self.tick == 3))
        self.alive = self.alive & ~dying
        return self._observe(), rewards.astype(float), dying, np.zeros(64, bool), {"active": self.alive}


@pytest.mark.parametrize("recurrent", [False, True])
def test_it_learns_within_the_masks_and_never_looks_at_the_dead(recurrent):
    """The dead observe NaN, which would spoil the gradient."""
    network = ActorCritic(OBSERVATIONS, ACTIONS, NetworkConfig(hidden=16, recurrent=recurrent))
    ppo = PPO(Doors(), PPOConfig(rollout_steps=8, minibatch_size=64, learning_rate=0.03), network=network)
    rows = list(ppo.learn(Budget(steps=30 * 256)))
    assert rows[0]["steps"] == 2 * (64 + 32 + 32) and rows[0]["length"] == 2
    assert rows[0]["reward"] < 1.3 and rows[-1]["reward"] > 1.9


def test_a_draw_of_zero_takes_no_masked_option():
    network = ActorCritic(OBSERVATIONS, ACTIONS)
    observation = {"seat": np.zeros((1, 1)), "action_mask": np.array([[0, 0, 1, 0, 0, 1]], np.uint8)}
    distribution, _ = network(network.to_inputs(observation))
    assert [distribution.sample(torch.full((1, 2), u)).tolist() for u in (0, 0.99999994)] == [[[2, 1]]] * 2
    assert distribution.entropy().item() == 0


def test_a_seat_whose_mask_is_empty_does_not_disturb_the_others():
    policy, (observations, _) = NetworkPolicy(ActorCritic(OBSERVATIONS, ACTIONS)), Doors().reset()
    everyone, _ = policy.act(observations, policy.initial_state(64), np.ones(64, bool))
    observations["action_mask"][::2] = 0
    some, _ = policy.act(observations, policy.initial_state(64), np.ones(64, bool))
    assert (some["door"][1::2] == everyone["door"][1::2]).all() and not some["door"][::2].any()


def test_whole_teams_are_played_by_an_earlier_network_and_not_learned_from():
    envs = Doors()
    ppo, stepper = (
        PPO(envs, PPOConfig(rollout_steps=4, opponent_share=0.5, opponent_pool=1)),
        Stepper(envs, 0),
    )
    bias = ppo.network.actor.linear.bias.data
    bias[1] = 50  # door 1 is always open
    ppo._collect(stepper)
    bias[:4] = torch.tensor([50, 0, 50, 50])
    rollout = ppo._collect(stepper)
    first_step, taken = rollout.active[rollout.active < 64].tolist(), ~envs.learning
    assert first_step == np.flatnonzero(envs.learning).tolist() and len(rollout.episodes) == len(first_step)
    assert 16 <= taken.sum() <= 48 and (taken[::2] == taken[1::2]).all()
    assert (envs.chosen[3][taken] == 1).all() and (envs.chosen[3][~taken] != 1).mean() > 0.6


def test_mistakes():
    with pytest.raises(InputError, match="an entry for each of the 3 options"):
        ActorCritic(OBSERVATIONS, spaces.Discrete(3))
    alone = Doors()
    alone.players = 1
    with pytest.raises(InputError, match="several players"):
        PPO(alone, PPOConfig(opponent_share=0.5))
