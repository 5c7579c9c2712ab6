from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from mattock.experiments.evaluation import evaluate
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.networks import ActorCritic, NetworkPolicy
from mattock.learn.ppo import PPO
from mattock.learn.stepping import Stepper
from mattock.learn.training import train

RECALL = f"{Path(__file__).parents[2]}/examples/memory_task.py:Recall"
RECURRENT = NetworkConfig(hidden=16, recurrent=True)


class Count(gymnasium.Env):
    """Observes 0, 1, 2 and so on, pays nothing, and is cut short after `length` steps."""

    observation_space = spaces.Box(0, 99, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, length):
        self.length = length

    def reset(self, *, seed=None, options=None):
        self.count = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.count += 1
        return np.array([self.count], np.float32), 0.0, False, self.count == self.length, {}


def counting_ppo(mode, **settings):
    envs = SyncVectorEnv([lambda length=length: Count(length) for length in (3, 4, 7)], autoreset_mode=mode)
    network = ActorCritic(Count.observation_space, Count.action_space, RECURRENT)
    config = PPOConfig(rollout_steps=5, precision="float32", **settings)
    return PPO(envs, config, network=network), Stepper(envs, seed=0)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_value_follows_from_its_whole_episode_and_nothing_else(mode):
    ppo, stepper = counting_ppo(mode, discount=1, gae_lambda=0)
    with torch.no_grad():
        episode, no_start = torch.arange(8.0).view(8, 1), torch.zeros(8, 1, dtype=torch.bool)
        _, expected, _ = ppo.network.unroll([episode], ppo.network.blank_memory(1), no_start)
        assert not torch.allclose(expected, ppo.network([episode])[1], atol=0.01)  # The past matters.
    for _ in range(4):
        rollout = ppo._collect(stepper)
        counts = rollout.inputs[0][:, 0].long()
        returns, advantages = rollout.returns[rollout.active], rollout.advantages[rollout.active]
        torch.testing.assert_close(returns - advantages, expected[counts])
        # With these settings a return is the next value, also past a truncation or the rollout's end.
        torch.testing.assert_close(returns, expected[counts + 1])


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("minibatch_size", [1, 100])
def test_an_update_replays_the_memories_that_were_played_with(mode, minibatch_size):
    ppo, stepper = counting_ppo(mode, minibatch_size=minibatch_size)
    ppo.network.actor.linear.weight.data *= 300  # so that a wrong memory changes the probabilities
    ppo._collect(stepper)
    rollout = ppo._collect(stepper)
    metrics = ppo._update(rollout, learning_rate=0)
    assert metrics["kl"] == pytest.approx(0, abs=1e-6)
    if minibatch_size == 100:
        squared_errors = rollout.advantages[rollout.active].square()
        assert metrics["value_loss"] == pytest.approx(squared_errors.mean().item() / 2, rel=1e-4)


def test_a_policy_forgets_only_where_it_is_reset():
    policy = NetworkPolicy(ActorCritic(Count.observation_space, Count.action_space, RECURRENT))
    seen = np.ones((2, 1), np.float32)
    _, first = policy.act(seen, policy.initial_state(2), np.ones(2, bool))
    _, second = policy.act(seen, first, np.array([True, False]))
    assert torch.equal(second.memory[0], first.memory[0])
    assert not torch.allclose(second.memory[1], first.memory[1], atol=0.01)


@pytest.mark.parametrize(("recurrent", "least", "most"), [(True, 0.95, 1), (False, 0.35, 0.65)])
def test_only_a_recurrent_policy_recalls_the_cue(tmp_path, recurrent, least, most):
    # Episodes straddle the rollouts, whose length they do not divide.
    ppo = PPOConfig(rollout_steps=16, minibatch_size=64, epochs=2, learning_rate=5e-3)
    config = TrainConfig(worlds=16, ppo=ppo, network=NetworkConfig(hidden=32, recurrent=recurrent))
    train(RECALL, tmp_path, Budget(steps=6000), config, threads=1)
    assert least <= evaluate(tmp_path, episodes=128, threads=1).score <= most
