import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from mattock.errors import InputError
from mattock.experiments.evaluation import evaluate
from mattock.experiments.video import record_video
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.networks import ActorCritic
from mattock.learn.trained import TrainedPolicy
from mattock.learn.training import train

TINY = TrainConfig(worlds=2, ppo=PPOConfig(rollout_steps=4))  # 8 steps and one minibatch a round
OPTIONS = {"size": (16, 16), "max_ticks": 12}
VECTOR = spaces.Box(-1, 1, (3,))

NOISY = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, space):
        super().__init__()
        self.first = nn.LazyLinear(7)
        self.norm, self.drop = nn.BatchNorm1d(7), nn.Dropout(0.5)
        self.second, self.tied, self.unused = (nn.Linear(7, 7) for _ in range(3))
        self.tied.weight = self.second.weight

    def forward(self, seen):
        assert self.training == torch.is_grad_enabled()
        both = torch.cat([seen["image"].flatten(1) / 255, seen["state"]], dim=1)
        return self.tied(self.second(self.drop(self.norm(self.first(both)))))
"""


def module_that(tmp_path, forward, init="super().__init__()", arguments="self, space"):
    lines = ["import torch", "class Net(torch.nn.Module):", f" def __init__({arguments}): {init}"]
    (tmp_path / "net.py").write_text("\n".join([*lines, f" def forward(self, x): {forward}"]))
    return NetworkConfig(source=f"{tmp_path}/net.py:Net")


@pytest.mark.parametrize("recurrent", [False, True])
def test_it_trains_resumes_and_plays_from_any_folder(tmp_path, monkeypatch, recurrent):
    (tmp_path / "noisy.py").write_text(NOISY)
    monkeypatch.chdir(tmp_path)
    network = NetworkConfig(source="noisy.py:Net", recurrent=recurrent, hidden=8)
    config, options = dataclasses.replace(TINY, network=network), OPTIONS | {"observe": ["image", "state"]}
    monkeypatch.chdir(tmp_path.parent)

    def weights(folder):
        train("treechop", folder, Budget(steps=16), config, env_options=options)
        train("treechop", folder, Budget(steps=24), resume=True)
        return TrainedPolicy(folder).network.state_dict()

    first = weights(tmp_path / "first")
    assert first["own.module.norm.num_batches_tracked"] == 3
    assert first["own.module.norm.running_mean"].any()
    torch.rand(1)  # Dropout follows the run's seed, and not the global one.
    torch.testing.assert_close(weights(tmp_path / "second"), first, rtol=0, atol=0)
    assert len(evaluate(tmp_path / "first", episodes=1).episodes) == 1
    record_video([tmp_path / "first"], tmp_path / "film.mp4", seconds=0.2, size=(96, 64))


def test_the_example_learns_in_every_layer(tmp_path):
    network = NetworkConfig(source=f"{Path(__file__).parents[2]}/examples/own_network.py:ResidualNet")
    config = dataclasses.replace(TINY, network=network)
    run = train("treechop", tmp_path, Budget(steps=8), config, env_options=OPTIONS)
    before, after = (list(TrainedPolicy(path).network.own.parameters()) for path in run.checkpoints())
    assert [torch.equal(old, new) for old, new in zip(before, after, strict=True)] == [False] * 8


def test_it_gets_copies_in_the_dtypes_that_layers_take(tmp_path):
    space = spaces.Dict(
        image=spaces.Box(0, 255, (2, 2, 3), np.uint8),
        labels=spaces.Box(0, 9, (2, 2), np.uint16),
        pair=spaces.Tuple([spaces.Discrete(3), spaces.Box(1, 2, (3,), np.float64)]),
    )
    config = module_that(tmp_path, "self.seen = x; return x['pair'][1].zero_()")
    network = ActorCritic(space, spaces.Discrete(2), config)
    network(inputs := network.to_inputs(batch_space(space, 4).sample()))
    seen = network.own.module.seen
    dtypes = [tensor.dtype for tensor in (seen["image"], seen["labels"], *seen["pair"])]
    assert dtypes == [torch.uint8, torch.int64, torch.int64, torch.float32]
    assert inputs[-1].min() >= 1


def test_its_own_initialisation_is_kept(tmp_path):
    init = "super().__init__(); self.layer = torch.nn.Linear(3, 2); self.layer.bias.data.fill_(4)"
    network = ActorCritic(VECTOR, spaces.Discrete(2), module_that(tmp_path, "return self.layer(x)", init))
    assert network.own.module.layer.bias.tolist() == [4, 4]


@pytest.mark.parametrize(
    ("result", "got"),
    [
        ("x[:, 0]", r"float32 of shape \(5,\)"),
        ("x.T", r"float32 of shape \(3, 5\)"),
        ("x.long()", r"int64 of shape \(5, 3\)"),
        ("x, x", r"\(float32 of shape \(5, 3\), float32"),
        ("None", "NoneType"),
    ],
)
def test_a_wrong_result_is_told_the_right_shape(tmp_path, result, got):
    with pytest.raises(InputError, match=rf"shape \(5, features\) for a batch of 5, not {got}"):
        ActorCritic(VECTOR, spaces.Discrete(2), module_that(tmp_path, f"return {result}"))


def test_a_width_that_changes_is_refused(tmp_path):
    network = ActorCritic(VECTOR, spaces.Discrete(2), module_that(tmp_path, "return x @ x.T"))
    with pytest.raises(InputError, match=r"shape \(2, 5\) for a batch of 2, not float32 of shape \(2, 2\)"):
        network([torch.zeros(2, 3)])


def test_an_error_in_forward_says_what_was_given(tmp_path):
    with pytest.raises(RuntimeError, match=r"was given float32 of shape \(5, 3\)"):
        ActorCritic(VECTOR, spaces.Discrete(2), module_that(tmp_path, "return x @ torch.ones(4, 4)"))


def test_a_wrong_constructor_is_told_the_right_one(tmp_path):
    with pytest.raises(InputError, match="self, observation_space"):
        ActorCritic(VECTOR, spaces.Discrete(2), module_that(tmp_path, "return x", arguments="self"))
    with pytest.raises(InputError, match=r"my_file\.py:Net"):
        NetworkConfig(source=torch.nn.Identity)


def test_a_broken_file_shows_its_own_traceback_and_leaves_no_run(tmp_path):
    (tmp_path / "broken.py").write_text("x = 1\n1 / 0\n")
    config = dataclasses.replace(TINY, network=NetworkConfig(source=f"{tmp_path}/broken.py:Net"))
    with pytest.raises(ZeroDivisionError) as caught:
        train("treechop", tmp_path / "run", Budget(steps=8), config, env_options=OPTIONS)
    assert caught.traceback[-1].path.name == "broken.py"
    assert not list((tmp_path / "run").glob("[!.]*"))
