"""The network that fine-tuning began with, which a penalty holds the policy near (Baker et al., 2022)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mattock.learn.actions import ActionDistribution
from mattock.learn.networks import ActorCritic, Rows


class Anchor:
    """Watches the learner play, with a memory of its own, and notes how it would have acted."""

    def __init__(self, network: ActorCritic, num_envs: int) -> None:
        self.network = network.eval().requires_grad_(False)
        self._memory = network.blank_memory(num_envs)
        self._notes: list[ActionDistribution] = []

    def watch(self, inputs: list[Tensor], starts: NDArray[np.bool_], rows: Rows) -> None:
        distribution, _, self._memory = self.network.step(inputs, self._memory, starts, rows)
        self._notes.append(distribution)

    def take_notes(self) -> ActionDistribution | None:
        """With a row for each that was watched since the last call."""
        notes, self._notes = self._notes, []
        if not notes:
            return None
        return ActionDistribution(
            torch.cat([note.log_probabilities for note in notes]),
            torch.cat([note.mean for note in notes]),
            notes[0].log_std,
        )
