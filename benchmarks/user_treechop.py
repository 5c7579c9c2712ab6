"""Treechop as a user would write it, outside the package, to show that this costs no speed."""

import numpy as np

import mattock
from mattock.tasks import Broke


class MyTreechop(mattock.Scenario):
    biome = "forest"
    pitch_range = (-60, 30)
    actions = {name: {**keys, "attack": 1} for name, keys in mattock.Scenario.actions.items()}
    reward = Broke("#logs[placed=false]")

    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180))
        player.give("iron_axe")
