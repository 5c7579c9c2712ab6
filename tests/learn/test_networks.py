import msgspec
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from torch.distributions import Categorical, Normal

from mattock.errors import InputError
from mattock.learn.actions import ActionHead
from mattock.learn.config import NetworkConfig
from mattock.learn.encoders import FoldedConv2d
from mattock.learn.networks import ActorCritic, NetworkPolicy
from mattock.stored_spaces import build_space, describe_space

SPACES = [
    spaces.Discrete(5, start=-2),
    spaces.MultiDiscrete([2, 7, 3], start=[0, 1, -1]),
    spaces.MultiBinary(4),
    spaces.Box(np.array([-0.01, 0, -np.inf], np.float32), np.array([0.01, np.inf, np.inf], np.float32)),
    spaces.Box(0, 3, (2,), np.int64),
    spaces.Tuple([spaces.Discrete(2), spaces.Box(-1, 1, ())]),
    spaces.Dict([("jump", spaces.Discrete(2)), ("camera", spaces.Box(-180, 180, (2,)))]),
]
IMAGES = [spaces.Box(0, 255, shape, np.uint8) for shape in [(1, 1, 3), (7, 90, 4), (36, 36), (150, 200, 3)]]


@pytest.mark.parametrize(("seen", "done"), [*zip(SPACES + IMAGES, SPACES[::-1] * 2, strict=False)], ids=str)
def test_any_observation_gives_actions_inside_the_space(seen, done):
    policy = NetworkPolicy(ActorCritic(seen, done, NetworkConfig(hidden=16)))
    actions, _ = policy.act(batch_space(seen, 9).sample(), policy.initial_state(9), np.ones(9, bool))
    assert batch_space(done, 9).contains(actions)


@pytest.mark.parametrize("space", SPACES + IMAGES, ids=str)
def test_a_space_survives_json(space):
    restored = build_space(msgspec.json.decode(msgspec.json.encode(describe_space(space))))
    assert restored == space
    assert str(restored) == str(space)  # Equality ignores the order of keys, which the weights follow.


def test_the_distribution_agrees_with_torch():
    head = ActionHead(1, spaces.Tuple([spaces.MultiDiscrete([3, 2]), spaces.Box(-9, 9, (1,))]))
    with torch.no_grad():
        head.linear.bias.copy_(torch.tensor([0.5, -1, 2, 1, 0, 99, 0.3]))  # The 99 lands on padding.
        head.log_std.fill_(np.log(2))
        ours = head(torch.zeros(20_000, 1))
        actions = ours.sample(torch.rand(20_000, 3, generator=torch.Generator().manual_seed(0)))
        parts = [
            Categorical(logits=torch.tensor([0.5, -1, 2])),
            Categorical(logits=torch.tensor([1.0, 0])),
            Normal(0.3, 2.0),
        ]
        expected = sum(part.log_prob(column) for part, column in zip(parts, actions.T, strict=True))
        assert torch.allclose(ours.log_probability(actions), expected, atol=1e-5)
        assert torch.allclose(ours.entropy(), sum(part.entropy() for part in parts))
    for part, column in zip(parts[:2], actions.T, strict=False):
        assert torch.allclose(column.long().bincount() / 20_000, part.probs, atol=0.01)
    assert [actions[:, 2].mean(), actions[:, 2].std()] == pytest.approx([0.3, 2], abs=0.05)


def test_the_default_is_the_nature_cnn_at_half_width():
    network = ActorCritic(spaces.Box(0, 255, (64, 64, 3), np.uint8), spaces.Discrete(7))
    weights = [tuple(value.shape) for name, value in network.named_parameters() if name.endswith("weight")]
    assert weights == [(16, 3, 8, 8), (32, 16, 4, 4), (32, 32, 3, 3), (256, 512), (7, 256), (1, 256)]


@pytest.mark.parametrize("width", [64, 39])
def test_a_folded_convolution_equals_a_plain_one(width):
    folded, maps = FoldedConv2d(3, 5, 8, 4), torch.randn(2, 3, 41, width)
    expected = torch.nn.functional.conv2d(maps, folded.weight, folded.bias, stride=4)
    torch.testing.assert_close(folded(maps), expected)


def test_observations_of_the_wrong_shape_are_told_the_right_one():
    policy = NetworkPolicy(ActorCritic(spaces.Box(0, 1, (4,)), spaces.Discrete(2)))
    with pytest.raises(InputError, match=r"batch of shape \(4,\)"):
        policy.act(np.zeros(4), policy.initial_state(1), np.ones(1, bool))
    with pytest.raises(InputError, match="batch of 1, not of 2"):
        policy.act(np.zeros((2, 4)), policy.initial_state(1), np.ones(2, bool))


def test_a_space_without_a_fixed_shape_is_refused():
    with pytest.raises(InputError, match="Text"):
        ActorCritic(spaces.Text(5), spaces.Discrete(2))


@pytest.mark.parametrize("dtype", [np.float32, np.uint16])
@pytest.mark.parametrize(("shape", "is_picture"), [((8, 5), False), ((64, 5), False), ((16, 16), True)])
def test_tables_are_read_densely_and_pictures_by_convolution(shape, dtype, is_picture):
    space = spaces.Box(0, 9, shape, dtype)
    network = ActorCritic(space, spaces.Discrete(2))
    assert any(isinstance(layer, torch.nn.Conv2d) for layer in network.modules()) == is_picture
    assert network(network.to_inputs(batch_space(space, 3).sample()))[1].shape == (3,)
