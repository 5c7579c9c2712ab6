"""A scenario of your own: find the gold in a random room.

Try it with `mattock train examples/gold_room.py:GoldRoom --minutes 1`.
"""

import numpy as np

import mattock
from mattock.tasks import DistanceTo, Step


class GoldRoom(mattock.Scenario):
    """Walk to the gold block. The size of the room, its walls and the gold's place vary."""

    terrain = "flat"
    max_ticks = 300
    pitch_range = (-30, 30)
    memory = {"gold": (0.0, 0.0, 0.0), "closest": 0.0}
    training_options = {"frame_skip": 4}

    distance = DistanceTo("gold")
    terminated = score = distance < 1.8

    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        size = int(rng.integers(4, 8))
        walls = rng.choice(["stone_bricks", "bricks", "spruce_planks"])
        world.fill((-size - 1, 3, -size - 1), (size + 1, 6, size + 1), walls)
        world.fill((-size, 4, -size), (size, 6, size), "air")
        x, z = rng.choice([-1, 1], 2) * rng.integers(2, size + 1, 2)
        world.fill((x, 4, z), (x, 5, z), "gold_block")
        world.players[0].teleport((0.5, 4, 0.5), yaw=rng.uniform(-180, 180))
        world.memory["gold"] = x + 0.5, 4, z + 0.5
        world.memory["closest"] = np.hypot(x, z)

    def reward(self, step: Step) -> np.ndarray:
        """Pays for each new record of closeness, so that walking to and fro earns nothing."""
        progress = np.maximum(step.memory["closest"] - self.distance(step), 0)
        step.memory["closest"] -= progress
        return 0.1 * progress + self.score(step)
