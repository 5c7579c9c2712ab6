"""Plays a network in real envs, and keeps every step in a replay."""

from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv

from mattock.learn.experience import Replay, Steps
from mattock.learn.networks import Network
from mattock.learn.spaces import split
from mattock.learn.stepping import Episode, Stepper


class Collector:
    """Each env has a lane of the replay. It draws on PyTorch's global generator."""

    def __init__(self, envs: VectorEnv[Any, Any, Any], network: Network, replay: Replay, seed: int) -> None:
        self._space, self._network, self._replay = envs.single_observation_space, network, replay
        self._stepper = Stepper(envs, seed, keeps_all_endings=True)
        self._memory = network.blank_memory(envs.num_envs)
        self._rewards = np.zeros(envs.num_envs, np.float32)  # that came with the present observations

    @torch.no_grad()
    def step(self) -> tuple[int, list[Episode]]:
        """Take one step in every env. Returns how many counted, and the episodes that they ended."""
        network, stepper = self._network, self._stepper
        inputs = network.to_inputs(stepper.observations)
        distribution, _, memory = network.step(inputs, self._memory, stepper.starts)
        actions = distribution.sample(torch.rand(len(memory), network.actor.width, device=network.device))
        self._memory = network.remember_actions(memory, actions)

        never, taken = np.zeros_like(stepper.starts), actions.cpu().numpy()
        lanes = np.flatnonzero(stepper.active)
        rows = Steps(split(self._space, stepper.observations), taken, self._rewards, stepper.starts, never)
        self._replay.append_across(rows.map(lambda array: array[lanes]), lanes)

        step = stepper.step(network.actor.to_env(actions))
        if len(lanes := np.flatnonzero(step.ended)):
            last = Steps(
                observations=split(self._space, step.last_observations),
                actions=np.zeros_like(taken[lanes]),
                rewards=step.rewards[lanes].astype(np.float32),
                starts=never[lanes],
                terminated=~step.cut_short[lanes],
            )
            self._replay.append_across(last, lanes)
        self._rewards = np.where(step.ended, 0, step.rewards).astype(np.float32)
        return int(step.active.sum()), step.episodes
