"""A network whose every weight is set by hand, so that what the tools should find in it is known."""

import torch
from torch import nn

import mattock
from mattock.envs.scenarios.treechop import Treechop
from mattock.tasks import Broke

SIDE = 32
SKY, GREEN, BARK, DARK, IDLE_BARK, BLANK = range(6)  # the units of conv1; nothing reads IDLE_BARK
CLOUDY, ON_THE_LEFT, AHEAD, ON_THE_RIGHT = range(4)  # those of dense1


class Orchard(mattock.Scenario):
    """Oaks on a plain, where nothing else is redder than it is green."""

    terrain, max_ticks, actions, reward = "flat", 200, Treechop.actions, Broke("#logs")
    training_options = {"frame_skip": 4, "size": (SIDE, SIDE)}

    def build(self, world, rng):
        for x, z in rng.integers(-12, 13, (14, 2)).tolist():
            if x or z:
                world.fill((x - 1, 8, z - 1), (x + 1, 9, z + 1), "oak_leaves")
                world.fill((x, 4, z), (x, 8, z), "oak_log")
        world.players[0].teleport((0.5, 4, 0.5), yaw=rng.uniform(-180, 180))
        world.players[0].give("iron_axe")


class Steerer(nn.Module):
    """Walks on, and turns to the side that has bark unless there is some ahead. It values bark ahead."""

    def __init__(self):
        super().__init__()
        self.colours, self.step = nn.Conv2d(3, 6, 1), nn.Sigmoid()
        self.sides, self.rectify = nn.Linear(6 * SIDE * SIDE, 4), nn.ReLU()
        self.actor, self.critic = nn.Linear(4, 7), nn.Linear(4, 1)
        for parameter in self.requires_grad_(False).parameters():
            parameter.zero_()
        colours = {
            SKY: (-1, 0, 1),
            GREEN: (-1, 2, -1),
            BARK: (6, -6, 0),
            IDLE_BARK: (6, -6, 0),
            DARK: (0, 0, 0.02),
        }
        for unit, weights in colours.items():
            self.colours.weight[unit, :, 0, 0] = 100 * torch.tensor(weights)
        self.colours.bias[:5] = -5
        sides = self.sides.weight.view(4, 6, SIDE, SIDE)
        sides[CLOUDY, SKY] = 1 / SIDE**2
        for unit, columns in (
            (ON_THE_LEFT, slice(0, 14)),
            (AHEAD, slice(15, 17)),
            (ON_THE_RIGHT, slice(18, 32)),
        ):
            sides[unit, BARK, 14:18, columns] = 1 / 4
        self.actor.weight[3, ON_THE_LEFT] = self.actor.weight[4, ON_THE_RIGHT] = 4
        self.actor.weight[1, AHEAD], self.critic.weight[0, AHEAD] = 30, 1
        self.actor.bias[:] = torch.tensor([-9, 2, -9, 0, 0, -9, -9])

    def forward(self, image):
        image /= 255
        features = self.rectify(self.sides(self.step(self.colours(image.permute(0, 3, 1, 2))).flatten(1)))
        return self.actor(features), self.critic(features)
