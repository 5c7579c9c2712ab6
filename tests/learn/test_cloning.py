import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector import SyncVectorEnv

from mattock.errors import StateError
from mattock.learn.actions import ActionHead, as_action_rows
from mattock.learn.cloning import Cloning
from mattock.learn.config import Budget, CloningConfig, NetworkConfig, PPOConfig
from mattock.learn.networks import ActorCritic
from mattock.learn.ppo import PPO
from mattock.learn.stepping import Stepper
from mattock.recording import RecordEpisodes

KEYS = spaces.Dict({"camera": spaces.Box(-180, 180, (2,)), "jump": spaces.Discrete(2)})


class Signs(gymnasium.Env):
    """Shows one of three signs at each step, and pays for naming it, or with `recall`, the one before."""

    observation_space = spaces.Box(0, 1, (3,))

    def __init__(self, length=10, recall=False, action_space=None):
        self.length, self.recall, self.action_space = length, recall, action_space or spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.signs = [0]
        return self._show(), {}

    @property
    def answer(self):
        return self.signs[-2 if self.recall else -1]

    def step(self, action):
        reward = float(action == self.answer)
        return self._show(), reward, len(self.signs) > self.length + 1, False, {}

    def _show(self):
        self.signs.append(int(self.np_random.integers(3)))
        return np.eye(3, dtype=np.float32)[self.signs[-1]]


def demonstrate(folder, choose=lambda env: env.answer, episodes=6, controller="agent", **options):
    with RecordEpisodes(Signs(**options), folder, controller=controller) as env:
        for seed in range(episodes):
            env.reset(seed=seed)
            while not env.step(choose(env.unwrapped))[2]:
                pass
    return folder


def network_for(env, recurrent=False, seed=0):
    config = NetworkConfig(hidden=32, recurrent=recurrent)
    return ActorCritic(env.observation_space, env.action_space, config, seed)


def clone(folder, env=Signs, recurrent=False, updates=128, **settings):
    config = CloningConfig(**{"batch_size": 64, "learning_rate": 0.02, "play_steps": 11} | settings)
    cloning = Cloning(SyncVectorEnv([env] * 8), folder, config, network=network_for(env(), recurrent))
    return cloning, list(cloning.learn(Budget(steps=updates * config.batch_size)))


@torch.no_grad()
def chances(network):
    """Of each action, after each sign."""
    return network([torch.eye(3)])[0].log_probabilities.exp()[:, 0].numpy()


def test_a_clone_plays_as_well_as_its_demonstrator_and_knows_its_worth(tmp_path):
    cloning, rows = clone(demonstrate(tmp_path), discount=0.5, value_weight=1)
    assert rows[-1]["score"] > 9.8 and rows[-1]["held_out_accuracy"] == 1
    assert rows[-1]["held_out_loss"] < 0.02
    assert cloning.network([torch.eye(3)])[1].tolist() == pytest.approx([1.8] * 3, abs=0.15)


def test_a_seed_fixes_the_clone(tmp_path):
    demonstrate(tmp_path)
    first, second = (clone(tmp_path, updates=5)[0].network for _ in range(2))
    np.testing.assert_array_equal(chances(first), chances(second))


def test_only_a_clone_with_a_memory_recalls(tmp_path):
    demonstrate(tmp_path, recall=True, episodes=20)
    scores = [
        clone(tmp_path, lambda: Signs(recall=True), recurrent, sequence_length=8)[1][-1]["score"]
        for recurrent in (False, True)
    ]
    assert scores[0] < 5.5 and scores[1] > 8.5


def test_balance_keeps_a_rare_action_from_being_lost(tmp_path):
    """Action 1 follows a third of one sign, and no other."""
    demonstrate(tmp_path, lambda env: int(env.answer == 1 and env.np_random.random() < 1 / 3), length=100)
    (plain, plain_rows), (balanced, balanced_rows) = (clone(tmp_path, balance=each) for each in (0, 1))
    assert chances(plain.network)[1, 1] == pytest.approx(1 / 3, abs=0.1)
    assert chances(balanced.network)[1, 1] > 0.7
    assert plain_rows[-1]["held_out_balanced_accuracy"] == 0.5 < 0.8 < plain_rows[-1]["held_out_accuracy"]
    assert balanced_rows[-1]["held_out_balanced_accuracy"] > 0.8


def test_it_can_learn_from_the_person_alone(tmp_path):
    demonstrate(tmp_path, controller="human", episodes=3)
    demonstrate(tmp_path, lambda env: (env.answer + 1) % 3, episodes=9)
    assert clone(tmp_path, updates=64)[1][-1]["score"] < 5
    assert clone(tmp_path, updates=64, controller="human")[1][-1]["score"] > 9.5


def test_a_camera_is_cloned_in_degrees(tmp_path):
    turns = np.array([[0, -40], [0, 0], [0, 3]], np.float32)
    demonstrate(
        tmp_path, lambda env: {"camera": turns[env.answer], "jump": env.answer % 2}, action_space=KEYS
    )
    network = clone(tmp_path, lambda: Signs(action_space=KEYS), updates=250, play_steps=0)[0].network
    with torch.no_grad():
        usual = network.actor.to_env(network([torch.eye(3)])[0].sample(torch.full((3, 3), 0.5)))
    np.testing.assert_allclose(usual["camera"], turns, rtol=0.1, atol=0.1)
    assert usual["jump"].tolist() == [0, 1, 0] and network.actor.log_std.exp().min() > 0.099


def test_action_rows_invert_the_head():
    odd = spaces.Box(np.float32([0, -np.inf, 2]), np.float32([0.5, np.inf, 2]))
    space = spaces.Tuple(
        [KEYS, odd, spaces.MultiDiscrete([3, 4], start=[1, -2]), spaces.MultiBinary(2)], seed=0
    )
    batches = gymnasium.vector.utils.batch_space(space, 20)
    actions = batches.sample()
    again = ActionHead(1, space).to_env(torch.from_numpy(as_action_rows(space, actions)))
    np.testing.assert_allclose(*(spaces.flatten(batches, each) for each in (again, actions)), atol=1e-3)


def test_a_nan_stops_cloning_before_it_spoils_the_weights(tmp_path):
    cloning, _ = clone(demonstrate(tmp_path), updates=1)
    cloning.network.critic.register_forward_hook(lambda *arguments: arguments[-1] * torch.nan)
    with pytest.raises(StateError, match="not finite"):
        list(cloning.learn(Budget(steps=1000)))
    assert all(parameter.isfinite().all() for parameter in cloning.network.parameters())


def test_the_divergence_is_pytorchs():
    torch.manual_seed(0)
    heads = [ActionHead(4, KEYS) for _ in range(2)]
    heads[0].log_std.data += torch.tensor([0.5, -1])
    first, second = (head(torch.randn(5, 4)) for head in heads)
    kinds = torch.distributions
    keys = kinds.kl_divergence(
        *(kinds.Categorical(logits=each.log_probabilities) for each in (first, second))
    )
    camera = kinds.kl_divergence(*(kinds.Normal(each.mean, each.log_std.exp()) for each in (first, second)))
    torch.testing.assert_close(first.divergence_from(second), keys.sum(-1) + camera.sum(-1))


def test_the_penalty_holds_the_policy_until_it_decays():
    def fine_tune(**penalty):
        config = PPOConfig(rollout_steps=11, minibatch_size=40, learning_rate=0.01, discount=0, **penalty)
        networks = {role: network_for(Signs()) for role in ("network", "anchor")}
        return list(PPO(SyncVectorEnv([Signs] * 8), config, **networks).learn(Budget(steps=2000)))[-1]

    held, released = fine_tune(init_kl_weight=10), fine_tune(init_kl_weight=10, init_kl_half_life=50)
    assert held["init_kl"] < 0.05 and held["score"] < 5
    assert released["init_kl"] > 1 and released["score"] > 9 and released["init_kl_weight"] < 1e-6


def test_a_recurrent_anchor_remembers_for_itself():
    envs = SyncVectorEnv([lambda length=length: Signs(length) for length in (3, 4, 9)])
    networks = {role: network_for(Signs(), recurrent=True) for role in ("network", "anchor")}
    for network in networks.values():
        network.actor.linear.weight.data[:, 32:] *= 5000  # so that a wrong memory changes the probabilities
    ppo = PPO(envs, PPOConfig(rollout_steps=6, minibatch_size=4, precision="float32"), **networks)
    stepper = Stepper(envs, seed=0)
    for _ in range(3):
        assert ppo._update(ppo._collect(stepper), learning_rate=0)["init_kl"] == pytest.approx(0, abs=1e-5)
    ppo.anchor.network.memory.cell.weight_hh.data.zero_()
    assert ppo._update(ppo._collect(stepper), learning_rate=0)["init_kl"] > 0.01
