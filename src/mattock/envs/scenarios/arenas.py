"""A walled square on flat terrain, and fair places to start in it."""

import math

import numpy as np

from mattock.world import World

FLOOR = 4  # the height of the feet


def build_arena(world: World, radius: int, floor: str, wall: str = "stone_bricks") -> None:
    """Open from -`radius` to `radius` along x and z, with walls too high to jump."""
    outer = radius + 1
    world.fill((-outer, FLOOR - 1, -outer), (outer, FLOOR + 2, outer), wall)
    world.fill((-radius, FLOOR - 1, -radius), (radius, FLOOR - 1, radius), floor)
    world.fill((-radius, FLOOR, -radius), (radius, FLOOR + 2, radius), "air")


def stand_in_a_ring(
    world: World, rng: np.random.Generator, radius: float, pitch: float, askew: float = 0
) -> None:
    """Evenly spaced and in a random order, each facing `askew` degrees right of the middle."""
    places = rng.uniform(0, 360) + rng.permutation(len(world.players)) * 360 / len(world.players)
    for player, yaw in zip(world.players, places, strict=True):
        x, z = radius * math.sin(math.radians(yaw)), -radius * math.cos(math.radians(yaw))
        player.teleport((0.5 + x, FLOOR, 0.5 + z), yaw=yaw + askew, pitch=pitch)
