"""Overlap on the CPU, and everything on a GPU where there is one."""

import threading
from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch
from devices import DEVICES
from gymnasium import spaces

from mattock.errors import InputError
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.devices import find_device, upload
from mattock.learn.networks import ActorCritic
from mattock.learn.overlap import collect_ahead
from mattock.learn.ppo import PPO
from mattock.learn.trained import TrainedPolicy
from mattock.learn.training import train


def cartpole(device="cpu", envs=4, **settings):
    envs = gymnasium.make_vec("CartPole-v1", envs)
    network = ActorCritic(envs.single_observation_space, envs.single_action_space, NetworkConfig(hidden=64))
    return PPO(envs, PPOConfig(**settings), network=network, device=device)


@pytest.mark.parametrize("device", DEVICES)
def test_it_learns_cartpole_on_a_gpu_or_with_overlap(device):
    overlap = "on" if device == "cpu" else "auto"
    ppo = cartpole(
        device, 32, epochs=4, learning_rate=3e-3, gae_lambda=0.95, entropy_weight=0, overlap=overlap
    )
    scores = [row["score"] for row in ppo.learn(Budget(steps=100_000)) if "score" in row]
    assert scores[0] < 30
    assert np.mean(scores[-5:]) > 150


@pytest.mark.parametrize("device", DEVICES)
def test_a_recurrent_run_with_large_images_and_a_camera_resumes_and_loads_on_the_cpu(tmp_path, device):
    ppo = PPOConfig(rollout_steps=4, overlap="on" if device == "cpu" else "auto")
    config = TrainConfig(worlds=2, ppo=ppo, network=NetworkConfig(hidden=16, recurrent=True))
    options = {"size": (160, 40), "max_ticks": 12, "actions": "keyboard", "observe": ["image", "labels"]}
    train("treechop", tmp_path, Budget(steps=16), config, env_options=options, device=device)
    run = train("treechop", tmp_path, Budget(steps=32), resume=True, device=device)
    before, after = (TrainedPolicy(run.checkpoint_path(steps)).network for steps in (16, 32))
    assert not torch.equal(before.memory.cell.weight_hh, after.memory.cell.weight_hh)


@pytest.mark.parametrize("device", DEVICES)
def test_an_upload_is_a_copy_without_float64(device):
    array = np.ones(3)
    tensor = upload(array, find_device(device))
    array[:] = 2
    assert (tensor.tolist(), tensor.dtype, tensor.device.type) == ([1, 1, 1], torch.float32, device)


def test_the_next_rollout_is_played_during_the_update_with_the_weights_from_before_it():
    network = ActorCritic(spaces.Discrete(2), spaces.Discrete(2), NetworkConfig(hidden=4))
    meeting, played = threading.Barrier(2, timeout=20), []

    def collect(player):
        if played:
            meeting.wait()  # Only an update that runs at the same time can get here too.
        played.append(player.critic.bias.item())
        return played[-1]

    received = []
    with closing(collect_ahead(collect, network)) as rollouts:
        for _ in range(4):
            received.append(next(rollouts))
            network.critic.bias.data += 1
            meeting.wait()
    assert received == [0, 0, 1, 2]


def test_a_seed_fixes_the_weights_with_overlap_too():
    def weights(overlap):
        ppo = cartpole(overlap=overlap, minibatch_size=16)
        list(ppo.learn(Budget(steps=1024)))
        return ppo.network.critic.weight.tolist()

    assert weights("on") == weights("on") != weights("off") == weights("auto")


def test_an_error_in_the_thread_reaches_the_caller_and_ends_the_thread():
    ppo = cartpole(overlap="on")
    rounds = ppo.learn(Budget(steps=10_000))
    next(rounds)
    ppo.envs.step = lambda actions: 1 / 0
    with pytest.raises(ZeroDivisionError):
        list(rounds)
    assert not any(thread.name.startswith("rollouts") for thread in threading.enumerate())


def test_mps_is_accepted_only_where_pytorch_has_it(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert find_device("mps").type == "mps"
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(InputError, match="there is no 'mps'"):
        find_device("mps")
