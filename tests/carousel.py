"""A world that a tiny model learns in seconds, so that its dreams can be checked against a known answer."""

from mattock import Scenario
from mattock.tasks import InView

WALLS = {(0, 1): "oak_log", (-1, 0): "snow_block", (0, -1): "coal_block", (1, 0): "gold_block"}


class Carousel(Scenario):
    """Turn on the spot among four walls. Facing the logs pays."""

    terrain = "flat"
    max_ticks = 40
    actions = {"nothing": {}, "turn left": {"camera": (0, -90)}, "turn right": {"camera": (0, 90)}}
    reward = InView("oak_log", reach=3)
    training_options = {"size": (16, 16), "view_distance": 4}

    def build(self, world, rng):
        for (x, z), block in WALLS.items():
            world.fill((x, 4, z), (x, 6, z), block)
        world.players[0].teleport((0.5, 4, 0.5), yaw=90 * int(rng.integers(4)), pitch=0)
