"""What a recurrent network remembers from one step to the next."""

import torch
from torch import Tensor, nn


class Memory(nn.Module):
    """A GRU that forgets at the start of each episode.

    Its output stands beside the features, so what is in plain sight need not pass through the gates.
    """

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.cell = nn.GRUCell(features, width)
        for weight in self.cell.weight_ih, self.cell.weight_hh:
            nn.init.orthogonal_(weight)
        for bias in self.cell.bias_ih, self.cell.bias_hh:
            nn.init.zeros_(bias)

    def forward(self, features: Tensor, state: Tensor, starts: Tensor) -> tuple[Tensor, Tensor]:
        """`starts` is (steps, envs), and `features` has a row for each of its entries."""
        states = []
        for seen, start in zip(torch.unflatten(features, 0, starts.shape), starts, strict=True):
            state = self.cell(seen, torch.where(start.unsqueeze(-1), 0.0, state))
            states.append(state)
        return torch.cat([features, torch.cat(states)], dim=-1), state
