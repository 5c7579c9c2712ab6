"""Finds a far place that can be reached on foot, by walking there."""

import functools
import heapq
import math
from typing import NamedTuple

from mattock.world import World

_SAFE_DROP = 3
_HEADROOM = 2
_HEADINGS = 8
_HARMFUL = ("lava", "cactus")


class _Place(NamedTuple):
    height: int
    ceiling: int  # the lowest leaves overhead
    ground: str


def end_of_trail(world: World, heading: float, distance: float) -> tuple[int, int, int]:
    """A dry place `distance` from the player, as near the `heading` (in radians) as the land allows.

    A player gets there without digging or harm. If they are shut in, it is the furthest place within reach.
    """
    names = world.label_names

    @functools.cache
    def place_at(x: int, z: int) -> _Place:
        y = world.surface_height(x, z)
        ground, *above = world.blocks((x, y - 1, z), (x, y + _SAFE_DROP + 1, z)).ravel().tolist()
        free = next((up for up, block in enumerate(above) if names[block].endswith("_leaves")), len(above))
        return _Place(y, y + free, names[ground])

    start_x, start_y, start_z = map(math.floor, world.players[0].position)
    for turn in range(_HEADINGS):  # a search that set out to sea would take long to give up
        angle = heading + 2 * math.pi * turn / _HEADINGS
        east, south = round(distance * math.cos(angle)), round(distance * math.sin(angle))
        if place_at(start_x + east, start_z + south).ground != "water":
            break
    aim = start_x + 1.2 * east, start_z + 1.2 * south
    furthest, reached = (0.0, (start_x, start_y, start_z)), set()
    frontier = [(0.0, (start_x, start_z), (start_x, start_z))]
    while frontier and furthest[0] < distance:
        _, (x, z), source = heapq.heappop(frontier)
        if (x, z) in reached or not _can_step(before := place_at(*source), here := place_at(x, z)):
            continue
        reached.add((x, z))
        away = math.hypot(x - start_x, z - start_z)
        if here.ground != "water" and abs(here.height - before.height) <= 1:
            furthest = max(furthest, (away, (x, here.height, z)))
        if away < distance:
            for beside in (x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1):
                heapq.heappush(frontier, (math.dist(beside, aim), beside, (x, z)))
    return furthest[1]


def _can_step(here: _Place, there: _Place) -> bool:
    highest_rise = 0 if here.ground == "water" else 1
    has_headroom = min(here.ceiling, there.ceiling) - max(here.height, there.height) >= _HEADROOM
    is_in_stride = -_SAFE_DROP <= there.height - here.height <= highest_rise
    return is_in_stride and has_headroom and there.ground not in _HARMFUL
