"""Finds the table, furnace or chest that a player means."""

import math

from mattock.content.rules import Station
from mattock.engine.aiming import Hit, aim
from mattock.engine.chunks import rule_at
from mattock.engine.geometry import block_position, set_cell
from mattock.engine.state import Cell, Player, WorldState
from mattock.jit import kernel


@kernel
def find_station(world: WorldState, player: Player, first: int, last: int, cell: Cell) -> int:
    """The one under the aim, or else the nearest, of the kinds from `first` to `last`. Returns its kind."""
    hit = Hit()
    aim(world, player.body, player.eye_height, world.rules.physics.reach, hit)
    found = world.rules.blocks[hit.state].station
    if first <= found <= last:
        set_cell(cell, hit.cell.x, hit.cell.y, hit.cell.z)
        return found
    at = player.body.position
    eye_x, eye_y, eye_z = block_position(player.body, player.eye_height)
    reach = world.rules.physics.reach + 0.5  # from the eyes to its centre
    found, nearest, span = Station.NONE.value, reach**2, math.ceil(reach)
    for y in range(eye_y - span, eye_y + span + 1):
        for z in range(eye_z - span, eye_z + span + 1):
            for x in range(eye_x - span, eye_x + span + 1):
                squared = (
                    (x + 0.5 - at.x) ** 2 + (y + 0.5 - at.y - player.eye_height) ** 2 + (z + 0.5 - at.z) ** 2
                )
                if squared < nearest and first <= rule_at(world, x, y, z).station <= last:
                    found, nearest = rule_at(world, x, y, z).station, squared
                    set_cell(cell, x, y, z)
    return found
