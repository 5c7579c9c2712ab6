"""Questions about a whole batch, for rewards: its events, and the blocks that each seat sees or is near."""

import math

from mattock.engine.aiming import Ray, advance_ray, start_ray
from mattock.engine.chunks import column_at, get_block, section_of
from mattock.engine.seats import seat_of
from mattock.engine.state import Event, Player, WorldState
from mattock.jit import Array, kernel
from mattock.jit.simd import lowest_bit


@kernel
def logged_kinds(worlds: Array[WorldState]) -> int:
    """A bit for each kind of event in any world."""
    kinds = 0
    for world in worlds:
        for event in world.events[: world.event_count]:
            kinds |= 1 << event.kind
    return kinds


@kernel
def collect_events(worlds: Array[WorldState], events: Array[Event]) -> int:
    """As many as fit. Returns how many there are."""
    count = 0
    for world in worlds:
        for event in world.events[: world.event_count]:
            if count < len(events):
                events[count] = event
            count += 1
    return count


@kernel
def _count_in_line(world: WorldState, player: Player, wanted: Array[bool], reach: float) -> int:
    ray, count = Ray(), 0
    start_ray(player.body, player.eye_height, ray)
    while advance_ray(ray) <= reach:
        state = get_block(world, ray.cell[0], ray.cell[1], ray.cell[2])
        if wanted[state]:
            count += 1
        elif world.rules.blocks[state].opaque:
            break
    return count


@kernel
def count_in_line(worlds: Array[WorldState], wanted: Array[bool], reach: float, counts: Array[float]) -> None:
    """The wanted blocks on each line of sight, up to the first other block that is opaque."""
    for world in worlds:
        for player in world.players:
            counts[seat_of(world, player)] = _count_in_line(world, player, wanted, reach)


@kernel
def _nearest_squared(world: WorldState, player: Player, wanted: Array[bool], reach: float) -> float:
    at, best = player.body.position, reach * reach
    x, y, z = at.x - 0.5, at.y + player.eye_height - 0.5, at.z - 0.5  # so that distances are to centres
    for chunk_z in range(math.ceil(z - reach) >> 4, (math.floor(z + reach) >> 4) + 1):
        for chunk_x in range(math.ceil(x - reach) >> 4, (math.floor(x + reach) >> 4) + 1):
            column = column_at(world, chunk_x, chunk_z)
            west, east = (
                max(math.ceil(x - reach) - 16 * chunk_x, 0),
                min(math.floor(x + reach) - 16 * chunk_x, 15),
            )
            for block_y in range(math.ceil(y - reach), math.floor(y + reach) + 1):
                blocks = section_of(world, column, block_y >> 4)
                for row_z in range(16):
                    across, row = (
                        (block_y - y) ** 2 + (16 * chunk_z + row_z - z) ** 2,
                        (block_y & 15) << 4 | row_z,
                    )
                    left = blocks.filled[row] & (2 << east) - (1 << west) if across < best else 0
                    while left:
                        row_x, left = lowest_bit(left), left & left - 1
                        if wanted[blocks.states[row << 4 | row_x]]:
                            best = min(best, across + (16 * chunk_x + row_x - x) ** 2)
    return best


@kernel
def distance_to_nearest(
    worlds: Array[WorldState], wanted: Array[bool], reach: float, out: Array[float]
) -> None:
    """From the eyes to the centre of a wanted block; `reach` if none is nearer."""
    for world in worlds:
        for player in world.players:
            out[seat_of(world, player)] = math.sqrt(_nearest_squared(world, player, wanted, reach))
