import dataclasses
import json

import numba
import pytest

from mattock.errors import InputError, StateError
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.runs import Run
from mattock.learn.trained import TrainedPolicy
from mattock.learn.training import train

TINY = TrainConfig(worlds=2, ppo=PPOConfig(rollout_steps=4), network=NetworkConfig(hidden=16))  # 8 a round
OPTIONS = {"size": (16, 16), "max_ticks": 12}


def logged_steps(run):
    return [row["steps"] for row in run.metrics()]


def test_ctrl_c_loses_nothing_and_resume_finishes(tmp_path):
    def interrupt(stage, fraction, detail):
        if fraction >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("treechop", tmp_path, Budget(steps=32), TINY, env_options=OPTIONS, report=interrupt)
    assert [int(path.stem) for path in Run.open(tmp_path).checkpoints()] == [0, 8, 16]

    run = train("treechop", tmp_path, resume=True)
    assert logged_steps(run) == [8, 16, 24, 32]
    assert [row["learning_rate"] for row in run.metrics()] == pytest.approx([1e-3, 7.5e-4, 5e-4, 2.5e-4])
    assert logged_steps(train("treechop", tmp_path, Budget(steps=40), resume=True))[-2:] == [32, 40]


def test_a_run_is_never_overwritten_or_resumed_with_other_settings(tmp_path):
    train("treechop", tmp_path, Budget(steps=8), TINY, env_options=OPTIONS)
    before = (tmp_path / "config.json").read_bytes()
    with pytest.raises(InputError, match="already holds a run"):
        train("treechop", tmp_path, Budget(steps=8))
    with pytest.raises(InputError, match="in use"):
        train("treechop", tmp_path / "checkpoints", Budget(steps=8))
    with pytest.raises(InputError, match="has gray=False"):
        train("treechop", tmp_path, env_options={"gray": True}, resume=True)
    with pytest.raises(InputError, match="has worlds=2"):
        train("treechop", tmp_path, config=dataclasses.replace(TINY, worlds=3), resume=True)
    with pytest.raises(InputError, match="has env=mattock/Treechop-v0"):
        train("TreechopShaped-v0", tmp_path, resume=True)
    assert (tmp_path / "config.json").read_bytes() == before
    # The command that began a run also resumes it, as a scheduler would repeat it.
    run = train("treechop", tmp_path, Budget(steps=16), TINY, env_options=OPTIONS, resume=True)
    assert logged_steps(run) == [8, 16]


def test_a_run_has_one_writer(tmp_path):
    def train_again(stage, fraction, detail):
        train("treechop", tmp_path, resume=True)

    with pytest.raises(StateError, match="another process"):
        train("treechop", tmp_path, Budget(steps=8), TINY, env_options=OPTIONS, report=train_again)


def test_a_run_remembers_every_kind_of_observation_and_the_keyboard(tmp_path):
    observe = ["image", "depth", "labels", "state", "blocks", "inventory"]
    options = OPTIONS | {"observe": observe, "actions": "keyboard", "gray": True, "frame_stack": 2}
    train("treechop", tmp_path, Budget(steps=8), TINY, env_options=options)
    policy = TrainedPolicy(tmp_path)
    assert policy.env_options["frame_skip"] == 4
    assert policy.network.observation_space["image"].shape == (16, 16, 2)
    assert set(policy.network.observation_space) == set(observe)
    assert "camera" in policy.network.actor.space.keys()  # noqa: SIM118


def test_a_scenario_that_fails_at_once_does_not_use_up_the_folder(tmp_path):
    source = """
import mattock
class Typo(mattock.Scenario):
    def build(self, world, rng):
        world.set_block((0, 9, 0), "stoen")
"""
    (tmp_path / "typo.py").write_text(source)
    with pytest.raises(InputError, match="stoen"):
        train(f"{tmp_path}/typo.py:Typo", tmp_path / "run", Budget(steps=8), TINY, env_options=OPTIONS)
    assert logged_steps(train("treechop", tmp_path / "run", Budget(steps=8), TINY, env_options=OPTIONS)) == [
        8
    ]


def test_a_later_failure_keeps_the_run(tmp_path):
    def fail(stage, fraction, detail):
        raise OSError

    with pytest.raises(OSError):
        train("treechop", tmp_path, Budget(steps=16), TINY, env_options=OPTIONS, report=fail)
    assert logged_steps(Run.open(tmp_path)) == [8]


def test_a_run_keeps_ten_checkpoints_and_the_system_of_each_start(tmp_path):
    run = train("treechop", tmp_path, Budget(steps=160), TINY, env_options=OPTIONS, threads=1)
    assert [int(path.stem) for path in run.checkpoints()] == list(range(0, 161, 16))
    train("treechop", tmp_path, Budget(steps=320), resume=True)
    assert [int(path.stem) for path in run.checkpoints()] == list(range(0, 321, 32))

    first, second = map(json.loads, run._system_path.read_text().splitlines())
    assert (first["steps"], second["steps"], first["threads"]) == (0, 160, 1)
    assert set(first["versions"]) == {"mattock", "python", "numpy", "numba", "torch", "gymnasium"}
    assert first["versions"]["numba"] == numba.__version__
    assert first["hardware"]["cpu"]
