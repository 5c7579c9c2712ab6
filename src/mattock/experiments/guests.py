"""Adds players to a scene that was set for fewer."""

import dataclasses
import math
from collections import deque

import numpy as np

from mattock.content.rules import Fluid
from mattock.engine.chunks import get_block
from mattock.world import Snapshot, World

Cell = tuple[int, int, int]
_CELLS_TRIED = 80
_IN_THE_WAY = 3  # a place in line with the first player's gaze counts as this much farther


def seat_guests(world: World, scene: Snapshot, originals: int | None = None) -> None:
    """Restore the scene. Players beyond its `originals` are copies of the first, and stand beside it."""
    rows, players = scene.pools["players"][:originals], len(world.players)
    seated = np.frombuffer(bytearray(rows.tobytes() + rows[:1].tobytes() * (players - len(rows))), rows.dtype)
    seated["index"] = np.arange(players)
    world.restore(dataclasses.replace(scene, pools=scene.pools | {"players": seated}))
    if guests := world.players[len(rows) :]:
        taken = {_cell_of(player.position) for player in world.players}
        free = (cell for cell in _places_near(world) if cell not in taken)
        for guest, (x, y, z) in zip(guests, free, strict=False):  # with no room, they stay where the first is
            guest.teleport((x + 0.5, y, z + 0.5))


def _cell_of(position: tuple[float, float, float]) -> Cell:
    x, y, z = map(math.floor, position)
    return x, y, z


def _places_near(world: World) -> list[Cell]:
    """Those that can be walked to, so that nobody starts beyond a wall. The best come first."""
    start, yaw = _cell_of(world.players[0].position), math.radians(world.players[0].yaw)
    found, frontier = {start: 0}, deque([start])
    while frontier and len(found) < _CELLS_TRIED:
        x, y, z = here = frontier.popleft()
        for east, south in (1, 0), (-1, 0), (0, 1), (0, -1):
            for cell in ((x + east, y + up, z + south) for up in (0, 1, -1)):
                if cell not in found and _is_safe(world, cell):
                    found[cell] = found[here] + 1
                    frontier.append(cell)

    def cost(cell: Cell) -> float:
        east, south = cell[0] - start[0], cell[2] - start[2]
        ahead = (south * math.cos(yaw) - east * math.sin(yaw)) / max(math.hypot(east, south), 1)
        return found[cell] + _IN_THE_WAY * abs(ahead)

    return sorted(found, key=cost)


def _is_safe(world: World, cell: Cell) -> bool:
    (x, y, z), blocks = cell, world._batch.content.rules.blocks
    with world._batch.lock:
        column = [blocks[get_block(world._state, x, y + up, z)] for up in (-1, 0, 1)]
    is_harmless = not any(rule.fluid != Fluid.NONE or rule.ignites or rule.contact_damage for rule in column)
    is_solid = [rule.collision.start != rule.collision.stop for rule in column]
    return is_harmless and column[0].cube and is_solid == [True, False, False]
