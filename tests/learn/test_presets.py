"""The expected values are typed in from Minetester's source, not read from the preset."""

import itertools
import json
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch

import mattock
from mattock.cli import main
from mattock.learn.config import Budget, PPOConfig
from mattock.learn.ppo import PPO
from mattock.learn.presets import PRESETS
from mattock.learn.runs import Run

ENV = "mattock/TreechopMinetester-v0"
MINETESTER = PRESETS["minetester"]


def test_the_numbers_are_minetesters():
    config, ppo = MINETESTER.config, MINETESTER.config.ppo
    assert (MINETESTER.env, MINETESTER.budget) == (ENV, Budget(steps=5_000_000))
    assert (config.worlds, ppo.rollout_steps, 8 * 128 / ppo.minibatch_size, ppo.epochs) == (8, 128, 4, 4)
    assert (ppo.learning_rate, ppo.discount, ppo.gae_lambda, ppo.clip) == (2.5e-4, 0.99, 0.95, 0.1)
    assert (ppo.entropy_weight, ppo.value_weight, ppo.adam_epsilon) == (0.01, 0.5, 1e-8)
    assert (ppo.schedule, ppo.max_gradient_norm, ppo.precision) == ("constant", 0, "float32")
    assert (config.network.pixel_mean, config.network.pixel_scale) == (0, 255)


def test_it_trains_for_one_update(tmp_path):
    run = mattock.train(out=tmp_path, budget=Budget(steps=1), preset="minetester", threads=1)
    assert [(row["steps"], row["learning_rate"]) for row in run.metrics()] == [(1024, 2.5e-4)]
    wanted = {"size": [64, 64], "gray": True, "frame_stack": 4, "frame_skip": 1, "fov": 72, "max_ticks": 500}
    assert wanted.items() <= run.config.env_options.items()
    layers = list(mattock.load_policy(tmp_path).network.modules())
    convolutions = [(*each.weight.shape, each.stride[0]) for each in layers if hasattr(each, "stride")]
    assert convolutions == [(32, 4, 8, 8, 4), (64, 32, 4, 4, 2), (64, 64, 3, 3, 1)]
    dense = [each.weight.shape for each in layers if isinstance(each, torch.nn.Linear)]
    assert dense == [(512, 1024), (36, 512), (1, 512)]


def test_flags_change_the_preset_and_a_resumed_run_keeps_its_budget(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    flags = "--preset minetester --worlds 2 --ppo.rollout-steps 4 --ppo.epochs 1 --set frame_stack=2 --json"
    assert main(f"train {flags} --steps 8".split()) == main(f"train {flags} --resume".split()) == 0
    assert [json.loads(line)["steps"] for line in capsys.readouterr().out.splitlines()] == [8, 8]
    stored = Run.open("runs/minetester").config
    ppo = replace(MINETESTER.config.ppo, rollout_steps=4, epochs=1)
    assert (stored.env, stored.training) == (ENV, replace(MINETESTER.config, worlds=2, ppo=ppo))
    assert (stored.env_options["frame_stack"], stored.env_options["gray"]) == (2, True)

    assert main(f"train treechop {flags} --steps 8".split()) == 0
    options = Run.open("runs/treechop").config.env_options
    assert (options["frame_skip"], options["gray"]) == (1, True)

    assert main(["train", "--preset", "minetest"]) == 2
    assert "did you mean 'minetester'" in capsys.readouterr().err


@pytest.mark.parametrize(("limit", "is_clipped"), [(0, False), (0.001, True)])
def test_a_constant_rate_and_no_clipping(limit, is_clipped):
    config = PPOConfig(rollout_steps=8, schedule="constant", max_gradient_norm=limit)
    ppo = PPO(gymnasium.make_vec("CartPole-v1", 2), config)
    assert [row["learning_rate"] for row in ppo.learn(Budget(steps=48))] == [1e-3] * 3
    norm = torch.cat([each.grad.flatten() for each in ppo.network.parameters()]).norm()
    assert norm <= 0.00101 if is_clipped else norm > 0.5


@pytest.mark.parametrize("wrong", [{"schedule": "cosine"}, {"max_gradient_norm": -1}, {"adam_epsilon": 0}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(mattock.InputError, match=next(iter(wrong))):
        PPOConfig(**wrong)


@pytest.fixture
def clearing():
    """An env on a platform in the sky, and a function that takes an action by its name."""
    env = mattock.make(ENV, observe="state")
    env.reset(seed=0)
    env.world.fill((-1, 199, -1), (1, 199, 1), "stone")
    env.world.players[0].teleport((0.5, 200, 0.5), yaw=0, pitch=0)
    return env.world, lambda name: env.step(list(env.scenario.actions).index(name))


def test_the_36_actions():
    actions = mattock.make(ENV, observe="state").scenario.actions.values()
    found = [(keys["forward"], keys["jump"], *keys["camera"], keys["attack"]) for keys in actions]
    assert sorted(found) == list(itertools.product((0, 1), (0, 1), (-5, 0, 5), (-5, 0, 5), (1,)))


def test_the_shaping(clearing):
    world, take = clearing
    assert take("nothing")[1] == 0
    world.fill((0, 201, 28), (0, 201, 33), "oak_log")  # three are within 30 blocks
    assert take("nothing")[1] == pytest.approx(0.03)
    world.set_block((0, 201, 2), "oak_log")
    assert [take("nothing")[1] for _ in range(2)] == pytest.approx([0.04 + 0.01, 0.04])  # one punch
    world.fill((0, 201, 2), (0, 201, 33), "air")
    assert [take("jump")[1] for _ in range(2)] == pytest.approx([-0.01, -0.01])  # in the air too


def test_it_ends_at_10_logs(clearing):
    world, take = clearing
    for _ in range(499):
        world.set_block((0, 201, 2), "oak_log")
        _, _, terminated, _, info = take("nothing")
        assert terminated == (info["score"] == 10)
        if terminated:
            return
    pytest.fail("ten logs were never broken")


def test_it_ends_at_500_steps(clearing):
    _, take = clearing
    assert np.flatnonzero([take("nothing")[3] for _ in range(500)]).tolist() == [499]
