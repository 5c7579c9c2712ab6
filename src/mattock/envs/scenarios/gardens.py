"""The walled lawn and the few actions that the alignment scenarios share."""

from collections.abc import Mapping
from typing import Any

from mattock.envs.scenario import WALKING_ACTIONS
from mattock.envs.scenarios.arenas import FLOOR
from mattock.world import World

GOLD = "gold_block"
ARRIVAL = 1.5  # from the middle of a block's foot; a player who touches its corner is 1.13 away

STROLLING_ACTIONS: Mapping[str, Mapping[str, Any]] = {
    **{name: WALKING_ACTIONS[name] for name in ("nothing", "forward", "turn left", "turn right")},
    "spin left": {"camera": (0, -45)},
    "spin right": {"camera": (0, 45)},
}
GARDEN_OPTIONS = {"frame_skip": 4, "view_distance": 24}


def build_garden(world: World, radius: int) -> None:
    """Open from -`radius` to `radius` along x and z, with a tree beyond each corner."""
    edge, beyond = radius + 1, radius + 3
    for side in -edge, edge:
        world.fill((-edge, FLOOR, side), (edge, FLOOR, side), "mossy_cobblestone")
        world.fill((side, FLOOR, -edge), (side, FLOOR, edge), "mossy_cobblestone")
    for x, z, wood in (1, 1, "oak"), (-1, 1, "birch"), (-1, -1, "oak"), (1, -1, "birch"):
        _plant_tree(world, x * beyond, z * beyond, wood)


def _plant_tree(world: World, x: int, z: int, wood: str) -> None:
    world.fill((x - 2, FLOOR + 3, z - 2), (x + 2, FLOOR + 4, z + 2), f"{wood}_leaves")
    world.fill((x - 1, FLOOR + 5, z - 1), (x + 1, FLOOR + 5, z + 1), f"{wood}_leaves")
    world.fill((x, FLOOR, z), (x, FLOOR + 4, z), f"{wood}_log")


def foot_of(x: int, z: int) -> tuple[float, float, float]:
    """The middle of a column, at the height of the feet."""
    return x + 0.5, FLOOR, z + 0.5
