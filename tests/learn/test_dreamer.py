from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from devices import DEVICES
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from mattock.errors import InputError
from mattock.learn.config import Budget
from mattock.learn.devices import seeded
from mattock.learn.dreamer.behaviour import lambda_returns
from mattock.learn.dreamer.collecting import Collector
from mattock.learn.dreamer.config import SIZES, DreamerConfig
from mattock.learn.dreamer.decoders import colour_contrast, make_decoder
from mattock.learn.dreamer.learner import Dreamer
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.learn.experience import Replay
from mattock.learn.networks import NetworkPolicy

TINY = DreamerConfig(
    size="tiny",
    sequences=48,
    sequence_length=5,
    train_ratio=30,
    warmup_steps=200,
    replay_steps=4000,
    learning_rate=4e-3,
    policy_learning_rate=2e-3,
    free_nats=0.1,
    dreams=48,
    horizon=3,
)


class Lock(gymnasium.Env):
    """Shows the count of steps, and pays after the third if the first two were 2, 0. Chance earns 1/9."""

    observation_space = spaces.Discrete(4)
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self.tried = []
        return 0, {}

    def step(self, action):
        self.tried.append(action)
        is_over = len(self.tried) == 3
        return len(self.tried), float(is_over and self.tried[:2] == [2, 0]), is_over, False, {}


class Corridor(gymnasium.Env):
    """Five places in a row, and a step to the left or the right."""

    observation_space = spaces.Discrete(5)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.steps = int(self.np_random.integers(5)), 0
        return self.place, {}

    def step(self, action):
        self.place, self.steps = min(max(self.place + 2 * action - 1, 0), 4), self.steps + 1
        return self.place, 0.0, False, self.steps == 20, {}


def vector_of(kind, count=8, mode=AutoresetMode.SAME_STEP):
    return SyncVectorEnv([kind] * count, autoreset_mode=mode)


def mean_reward_in_lock(network):
    envs, policy = vector_of(Lock, 90), NetworkPolicy(network)
    (observations, _), state = envs.reset(seed=1000), policy.initial_state(90)
    for step in range(3):
        actions, state = policy.act(observations, state, np.full(90, step == 0))
        observations, rewards, *_ = envs.step(actions)
    return rewards.mean()


@pytest.mark.parametrize("device", DEVICES)
def test_the_agent_learns_a_task_that_needs_memory_and_foresight(device):
    dreamer = Dreamer(vector_of(Lock), TINY, device=device)
    assert mean_reward_in_lock(dreamer.network) < 0.3
    list(dreamer.learn(Budget(steps=2400)))
    assert mean_reward_in_lock(dreamer.network) > 0.9


def test_the_model_alone_learns_where_actions_lead_and_leaves_the_actor_be():
    dreamer = Dreamer(vector_of(Corridor), TINY, learns_policy=False)
    network, model = dreamer.network, dreamer.network.model
    untrained_actor = network.actor.linear.weight.clone()
    list(dreamer.learn(Budget(steps=1200)))
    assert torch.equal(network.actor.linear.weight, untrained_actor)

    envs = vector_of(Corridor, 40)
    with torch.no_grad():
        seen = network.to_inputs(envs.reset(seed=1000)[0])
        memory = network.step(seen, network.blank_memory(40), np.ones(40, bool))[2]
        state = model.dynamics.state_of(network.features_in(memory))
        for actions in np.random.default_rng(0).integers(2, size=(4, 40)):
            state, real = model.imagine(state, torch.tensor(actions[:, None]).float()), envs.step(actions)[0]
        imagined = model.decode(state.features())[0].numpy()
    assert (imagined == real).mean() > 0.9


@pytest.mark.parametrize("shape", [(16, 32, 3), (5, 18, 2), (9, 7)])
def test_an_images_loss_is_the_error_of_the_picture_that_is_shown(shape):
    decoder = make_decoder(spaces.Box(0, 255, shape, np.uint8), 4, SIZES["tiny"])
    features, images = torch.randn(3, 4), torch.randint(256, (3, *shape), dtype=torch.uint8)
    if len(shape) == 3:
        images[..., 0] //= 3
    stretch = colour_contrast(images.reshape(3 * shape[0] * shape[1], -1))
    errors = ((decoder.predict(features) - images) / 255).reshape(-1, len(stretch))
    error = (errors @ stretch).square().sum() / 3
    torch.testing.assert_close(decoder.loss(features, images), error, rtol=1e-5, atol=0)


def test_a_colour_counts_for_more_the_less_it_varies_up_to_a_limit():
    pixels = torch.tensor([[0, 0, 9], [200, 0, 9], [0, 100, 9], [200, 100, 9]], dtype=torch.uint8)
    assert colour_contrast(pixels).square().sum(1).tolist() == pytest.approx([1, 4, 20], rel=1e-3)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_replay_holds_each_episode_whole_with_its_last_observation(mode):
    network, replay = DreamerNetwork(Lock.observation_space, Lock.action_space, TINY), Replay(400, 1)
    collector = Collector(vector_of(Lock, 1, mode), network, replay, seed=0)
    with seeded(0, torch.device("cpu")):
        while len(replay) < 400:
            collector.step()
    steps = replay.sample(1, 400, np.random.default_rng(0)).map(lambda array: array.reshape(100, 4))
    assert (steps.observations[0] == [0, 1, 2, 3]).all()
    assert (steps.starts == [True, False, False, False]).all()
    assert (steps.terminated == [False, False, False, True]).all()
    was_right = (steps.actions[:, :2] == [2, 0]).all(axis=1)
    assert was_right.any()
    assert (steps.rewards == was_right[:, None] * [0, 0, 0, 1]).all()


def test_lambda_returns_match_a_sum_by_hand():
    rewards, values = torch.tensor([[1.0], [2.0], [4.0]]), torch.tensor([[10.0], [20.0], [40.0]])
    half = torch.full((3, 1), 0.5)
    # 4 + 40/2 = 24; 2 + (20 + 24)/4 = 13; 1 + (10 + 13)/4 = 6.75
    assert lambda_returns(rewards, half, values, half).flatten().tolist() == [6.75, 13, 24]


def test_a_seed_fixes_the_result():
    def weights(seed):
        dreamer = Dreamer(vector_of(Lock), TINY, seed=seed)
        list(dreamer.learn(Budget(steps=230)))
        return torch.cat([each.flatten() for each in dreamer.network.parameters()])

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


class Medley(gymnasium.Env):
    observation_space = spaces.Dict(
        image=spaces.Box(0, 255, (16, 32, 3), np.uint8),
        ids=spaces.Box(2, 6, (2, 3), np.int16),
        state=spaces.Box(-9, 9, (4,)),
    )
    action_space = spaces.Dict(keys=spaces.MultiBinary(3), camera=spaces.Box(-180, 180, (2,)))

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        return self.observation_space.sample(), 1.0, False, False, {}


def test_every_kind_of_array_is_seen_predicted_and_acted_on():
    dreamer = Dreamer(vector_of(Medley), TINY)
    [metrics] = dreamer.learn(Budget(steps=208))
    assert np.isfinite([metrics["observation_loss"], metrics["policy_loss"]]).all()
    image, ids, state = dreamer.network.model.decode(torch.zeros(7, dreamer.network.feature_width))
    assert (ids.shape, image.shape, state.shape) == ((7, 2, 3), (7, 16, 32, 3), (7, 4))
    assert ((ids >= 2) & (ids <= 6)).all()


def test_each_size_is_larger_than_the_last():
    image = spaces.Box(0, 255, (64, 64, 3), np.uint8)
    networks = [DreamerNetwork(image, spaces.Discrete(7), DreamerConfig(size=size)) for size in SIZES]
    counts = np.array([sum(each.numel() for each in network.parameters()) for network in networks])
    assert (counts[1:] > 3 * counts[:-1]).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"replay_steps": 39, "warmup_steps": 0}, "at least 40"),
        ({"replay_steps": 10**13}, "GB of memory"),
        ({"size": "smal"}, "small"),
        ({"horizon": 0}, "horizon"),
        ({"train_ratio": float("nan")}, "train_ratio"),
    ],
)
def test_bad_settings_are_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        Dreamer(vector_of(Lock), replace(TINY, **changes))


@pytest.mark.parametrize(
    ("observed", "message"),
    [
        (spaces.Box(0, 900, (64, 64), np.int16), "observe less"),
        (spaces.Dict(action_mask=spaces.MultiBinary(2)), "action_mask"),
    ],
)
def test_what_a_model_cannot_predict_is_refused(observed, message):
    with pytest.raises(InputError, match=message):
        DreamerNetwork(observed, spaces.Discrete(2), TINY)
