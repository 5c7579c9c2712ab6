"""A trained world model behind NumPy arrays: show it steps, or let it go on by itself."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mattock.errors import InputError
from mattock.learn.actions import as_action_rows
from mattock.learn.config import WITH_WORLD_MODEL
from mattock.learn.devices import upload
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.learn.runs import Run
from mattock.learn.spaces import Leaf, bounds, join, leaf_spaces
from mattock.learn.trained import TrainedPolicy


def load_world_model(run: str | Path, device: str = "cpu") -> tuple[TrainedPolicy, DreamerNetwork]:
    """From a run folder or a checkpoint."""
    if not isinstance(run, str | Path) or not str(run):
        raise InputError(f"name a run folder or a checkpoint that has a world model, not {run!r}")
    if (algo := Run.around(Path(run)).config.training.algo) not in WITH_WORLD_MODEL:
        raise InputError(
            f"{run} has no world model, as it was trained with --algo {algo}; "
            "train one with --algo dreamer or --algo world-model"
        )
    policy = TrainedPolicy(run, device)
    assert isinstance(policy.network, DreamerNetwork)
    return policy, policy.network


def has_trained_actor(policy: object) -> bool:
    return not isinstance(policy, TrainedPolicy) or policy.run.config.training.algo != "world-model"


class Imagination:
    """The model's state in a batch of episodes, which begin with these `observations`.

    Actions and observations are batches as an env has them. Latents are drawn, as in training.
    With no `seed` they are the likeliest, as when the policy plays.
    """

    def __init__(self, network: DreamerNetwork, observations: Any, seed: int | None = None) -> None:
        self._network, self._model = network, network.model
        self._generator = None if seed is None else torch.Generator(network.device).manual_seed(seed % 2**63)
        inputs = network.to_inputs(observations)
        self._size = len(inputs[0])
        self.state = self._model.blank_state(self._size)
        no_actions = torch.zeros(self._size, network.actor.width, device=network.device)
        self._observe(no_actions, inputs, np.ones(self._size, np.bool_))

    def watch(self, actions: Any, observations: Any, starts: NDArray[np.bool_] | None = None) -> None:
        """One step, in which it sees what the actions led to. Where an episode `starts`, it forgets."""
        starts = np.zeros(self._size, np.bool_) if starts is None else starts
        self._observe(self._rows(actions), self._network.to_inputs(observations), starts)

    @torch.no_grad()
    def imagine(self, actions: Any) -> None:
        """One step, with nothing seen."""
        self.state = self._model.imagine(self.state, self._rows(actions), self._noise())

    @torch.no_grad()
    def observations(self) -> Any:
        space = self._network.observation_space
        decoded = zip(leaf_spaces(space), self._model.decode(self.state.features()), strict=True)
        return join(space, (_within(leaf, values.cpu().numpy()) for leaf, values in decoded))

    @torch.no_grad()
    def rewards(self) -> NDArray[np.float32]:
        """For the last step."""
        return self._model.reward.predict(self.state.features()).cpu().numpy()

    @torch.no_grad()
    def chances_to_go_on(self) -> NDArray[np.float32]:
        return self._model.chance_to_go_on(self.state.features()).cpu().numpy()

    @torch.no_grad()
    def _observe(self, actions: Tensor, inputs: list[Tensor], starts: NDArray[np.bool_]) -> None:
        begins = upload(starts[None], self._network.device)
        states, _ = self._model.observe(self.state, actions[None], inputs, begins, self._noise()[None])
        self.state = self._model.dynamics.state_of(states.features()[0])

    def _rows(self, actions: Any) -> Tensor:
        return upload(as_action_rows(self._network.actor.space, actions), self._network.device)

    def _noise(self) -> Tensor:
        if self._generator is None:
            return torch.zeros_like(self.state.latents)
        return self._model.dynamics.noise(self._size, generator=self._generator)


def _within(leaf: Leaf, values: NDArray[Any]) -> NDArray[Any]:
    is_whole = not np.issubdtype(leaf.dtype, np.floating)
    return np.asarray(np.clip(np.rint(values) if is_whole else values, *bounds(leaf)), leaf.dtype)
