"""A network of your own: a small residual CNN, with mattock's action and value heads on top.

Try it with `mattock train treechop --network examples/own_network.py:ResidualNet --minutes 3`.
"""

import gymnasium
import torch
from torch import nn


class ResidualNet(nn.Module):
    """For an env that observes only the image. With several observations, `forward` would get a dict."""

    def __init__(self, observation_space: gymnasium.spaces.Box) -> None:
        super().__init__()
        height, width, channels = observation_space.shape
        self.patches = nn.Conv2d(channels, 32, kernel_size=8, stride=8)
        self.block = nn.Sequential(
            nn.ReLU(), nn.Conv2d(32, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 32, 3, padding=1)
        )
        self.summary = nn.Sequential(
            nn.ReLU(), nn.Flatten(), nn.Linear(32 * (height // 8) * (width // 8), 256), nn.ReLU()
        )

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """From (batch, height, width, channels) bytes to (batch, features)."""
        maps = self.patches((images.permute(0, 3, 1, 2).float() - 100) / 64)
        return self.summary(maps + self.block(maps))
