"""A world that a tiny model learns in seconds, so that its dreams can be checked against a known answer."""

from mattock import Scenario
from mattock.tasks import InView


class Nodding(Scenario):
    """Look up at snow, which pays, or down at coal."""

    terrain = "flat"
    max_ticks = 40
    actions = {"nothing": {}, "look down": {"camera": (180, 0)}, "look up": {"camera": (-180, 0)}}
    reward = InView("snow_block", reach=3)
    training_options = {"size": (16, 16), "view_distance": 4}

    def build(self, world, rng):
        world.fill((-2, 3, -2), (2, 3, 2), "coal_block")
        world.fill((-2, 6, -2), (2, 6, 2), "snow_block")
        world.players[0].teleport((0.5, 4, 0.5), pitch=rng.choice((-90, 90)))
