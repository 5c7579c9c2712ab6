"""Answers an action's `voxels` and `mobs` keys: what is in a box around the player."""

import math
from typing import Any

import numpy as np

from mattock import checks
from mattock.engine.state import EntityKind
from mattock.simulator.names import mob_aliases
from mattock.world import World

Box = tuple[tuple[int, int, int], tuple[int, int, int]]  # the lowest offsets, and those just past the highest

_REACHES = {"voxels": 50, "mobs": 1000}


def read_box(query: str, bounds: Any) -> Box | None:
    """None if it is empty."""
    if bounds is None:
        return None
    reach, ends = _REACHES[query], checks.parts(query, bounds, "x0, x1, y0, y1, z0, z1")
    if not any(ends):
        return None
    x0, x1, y0, y1, z0, z1 = (checks.integer(f"a bound of {query}", end, -reach, reach) for end in ends)
    return ((x0, y0, z0), (x1, y1, z1)) if x0 < x1 and y0 < y1 and z0 < z1 else None


def voxels_in(world: World, box: Box | None) -> list[dict[str, Any]]:
    """All but air, at offsets from the block of the player's feet."""
    if box is None:
        return []
    feet, (low, high) = np.array([math.floor(value) for value in world.players[0].position]), box
    blocks = world.blocks((feet + low).tolist(), (feet + high - 1).tolist())
    filled = blocks != world.label_names.index("air")
    found = blocks[filled].tolist()
    types = {block: f"minecraft:{world.label_names[block]}" for block in set(found)}
    offsets = (np.argwhere(filled) + low).T.tolist()
    return [
        {"x": x, "y": y, "z": z, "type": types[block]} for x, y, z, block in zip(*offsets, found, strict=True)
    ]


def mobs_in(world: World, box: Box | None) -> list[dict[str, Any]]:
    """Oldest first, at their positions in the world."""
    if box is None:
        return []
    rows = world._state.entities.array[: world._state.core.entity_count]
    rows, names = rows[rows["kind"] == EntityKind.MOB], list(mob_aliases(world._batch.content).values())
    (x0, y0, z0), (x1, y1, z1) = (np.add(corner, world.players[0].position).tolist() for corner in box)
    return [
        {"name": names[species], "x": x, "y": y, "z": z}
        for species, (x, y, z) in zip(
            rows["species"].tolist(), rows["body"]["position"].tolist(), strict=True
        )
        if x0 <= x < x1 and y0 <= y < y1 and z0 <= z < z1
    ]
