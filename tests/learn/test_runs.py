import dataclasses
import json
import shutil
from pathlib import Path

import gymnasium
import msgspec
import numpy as np
import pytest
import torch
from gymnasium import spaces
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mattock.errors import FormatError, InputError
from mattock.learn import DreamerConfig, PPOConfig, TrainConfig
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.config import Budget
from mattock.learn.metrics import metrics_log
from mattock.learn.ppo import PPO
from mattock.learn.runs import Run
from mattock.learn.trained import TrainedPolicy

# A tiny network for 8×8 images and three actions, whose action biases were set to (-50, -50, 50).
FORMAT_1 = Path(__file__).parent / "data" / "run_format_1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "run")


def test_a_run_of_format_1_still_loads():
    policy = TrainedPolicy(FORMAT_1)
    actions, _ = policy.act(np.zeros((4, 8, 8, 3), np.uint8), policy.initial_state(4), np.ones(4, bool))
    assert actions.tolist() == [2, 2, 2, 2]
    assert (policy.env, policy.env_options) == ("mattock/Treechop-v0", {"size": [8, 8]})


def test_other_spaces_are_refused():
    with pytest.raises(InputError, match=r"trained on the observations Box\(0, 255, \(8, 8, 3\)"):
        TrainedPolicy(FORMAT_1)(gymnasium.make_vec("CartPole-v1"))


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: data[:-100], lambda data: b""],
    ids=["one bit", "cut short", "empty"],
)
def test_a_damaged_checkpoint_is_refused(folder, damage):
    [path] = Run.open(folder).checkpoints()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FormatError, match=f"{path.name} is damaged"):
        TrainedPolicy(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "env": None}, "has format 2"),
        ({"env": None}, r"damaged.*\$\.env"),
        ({"training": {"worlds": 0}}, "damaged.*worlds must be above 0"),
        ({"action_space": {"type": "Discrete"}}, "damaged.*a space is malformed"),
        ({"action_space": {"type": "Graph"}}, "damaged.*unknown kind of space"),
        ({"training": {}}, "does not fit"),
    ],
)
def test_a_newer_or_damaged_config_is_refused(folder, change, message):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(FormatError, match=message):
        TrainedPolicy(folder)


def test_restoring_a_checkpoint_equals_never_stopping(tmp_path):
    def new_ppo():
        picture = spaces.Box(0, 255, (6, 6, 2), np.uint8)

        def draw(env):
            return gymnasium.wrappers.TransformObservation(
                env, lambda state: np.resize(state * 500 % 255, picture.shape).astype(np.uint8), picture
            )

        return PPO(gymnasium.make_vec("CartPole-v1", 4, "sync", wrappers=[draw]))

    original, restored = new_ppo(), new_ppo()
    list(original.learn(Budget(steps=256)))
    Checkpoint.capture(original).write(tmp_path / "saved.safetensors")
    Checkpoint.read(tmp_path / "saved.safetensors").restore(restored)
    assert (restored.steps, restored.seconds) == (256, original.seconds)
    for ppo in (original, restored):
        list(ppo.learn(Budget(steps=512)))
    torch.testing.assert_close(restored.network.state_dict(), original.network.state_dict(), rtol=0, atol=0)


def test_metrics_after_the_checkpoint_and_a_torn_line_are_dropped(folder):
    run = Run.open(folder)
    run._metrics_path.write_text('{"steps":1,"score":1}\n{"steps":2,"score":2}\n{"steps":3,"sco')
    with metrics_log(run, steps=1) as log:
        log({"steps": 2, "score": 5.5})
    assert run.metrics() == [{"steps": 1, "score": 1}, {"steps": 2, "score": 5.5}]
    events = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("score")
    assert [(event.step, event.value) for event in events] == [(2, 5.5)]


@pytest.mark.parametrize(
    ("budget", "spread"),
    [
        (Budget(steps=100), [0, 12, 20, 32, 40, 52, 60, 72, 80]),
        (Budget(minutes=1), [0, 32, 48, 56, 64, 72, 80, 84]),
    ],
)
def test_a_checkpoint_for_each_tenth_of_the_budget_and_the_newest_are_kept(folder, budget, spread):
    run = Run.open(folder)
    run = dataclasses.replace(run, config=msgspec.structs.replace(run.config, budget=budget))
    for steps in range(4, 101, 4):
        # This run slows down, so its tenths by the clock are not its tenths by steps.
        Checkpoint({"seconds": torch.tensor(60 * (steps / 100) ** 2)}).write(run.checkpoint_path(steps))
        run._prune_checkpoints()
    assert [int(path.stem) for path in run.checkpoints()] == [*spread, 92, 96, 100]


def test_settings_as_python_users_write_them_can_be_read_back(folder):
    ppo = PPOConfig(epochs=np.int64(2), learning_rate=np.logspace(-4, -3, 2)[1], schedule="Constant")
    training = TrainConfig(ppo=ppo, dreamer=DreamerConfig(replay_steps=1e5))
    config = msgspec.structs.replace(Run.open(folder).config, budget=Budget(steps=1e6), training=training)
    Run(folder, config)._write_config()
    assert Run.open(folder).config == config
    assert (config.budget.steps, ppo.epochs, ppo.schedule) == (1_000_000, 2, "constant")
