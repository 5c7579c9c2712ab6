"""Your own features, network and reward for the tile game. Each can be used without the others.

mattock train mmo --set features=examples/own_mmo_agent.py:WithTiles \\
    --network examples/own_mmo_agent.py:Net --set reward=examples/own_mmo_agent.py:reward
"""

import numpy as np
import torch
from gymnasium import spaces
from torch import nn

from mattock.learn import TileNetwork
from mattock.mmo.competition import Features
from mattock.mmo.measures import Column, Happened, TaskReward
from mattock.tasks import Change

reward = TaskReward() + 0.002 * Change(Column("health")) + 0.01 * Happened("HARVEST_ITEM")


class WithTiles(Features):
    """The default features, and the material of every tile in sight."""

    def __init__(self, config, worlds):
        super().__init__(config, worlds)
        self.observation_space["materials"] = spaces.Box(0, 15, (15, 15), np.uint8)

    def observe(self, observations, seats):
        materials = observations["Tile"][..., 2].reshape(-1, 15, 15).astype(np.uint8)
        return super().observe(observations, seats) | {"materials": materials}


class Net(nn.Module):
    """The default network, beside a convolution over the materials, if it is shown them."""

    def __init__(self, observation_space, action_space):
        super().__init__()
        usual = {key: space for key, space in observation_space.items() if key != "materials"}
        self.usual = TileNetwork(spaces.Dict(usual), action_space)
        self.materials = nn.Embedding(16, 4)
        self.convolution = nn.Sequential(nn.Conv2d(4, 4, 3, stride=3), nn.ReLU(), nn.Flatten())

    def forward(self, observations):
        features, scores = self.usual(observations)
        if "materials" in observations:
            planes = self.materials(observations["materials"].long()).permute(0, 3, 1, 2)
            features = torch.cat([features, self.convolution(planes)], dim=1)
        return features, scores
