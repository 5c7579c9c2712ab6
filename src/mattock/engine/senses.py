"""Questions about a whole batch of worlds, for observations and rewards. Each asks about one player."""

import math
from typing import Annotated

from mattock.content.rules import AIR, Fluid
from mattock.engine.aiming import Ray, advance_ray, start_ray
from mattock.engine.chunks import column_at, get_block, section_of
from mattock.engine.daylight import daylight
from mattock.engine.geometry import block_position, set_cell
from mattock.engine.hazards import BREATH
from mattock.engine.melee import attack_charge
from mattock.engine.state import MAX_FOOD, MAX_HEALTH, Body, Cell, EntityKind, Event, Player, WorldState
from mattock.jit import Array, Struct, f32, inline, kernel, u16
from mattock.jit.simd import Ints, bits, ints, load_ints, lowest_bit, select, store

STATE_FEATURES = (
    "yaw_sine",
    "yaw_cosine",
    "pitch",
    "x_in_block",
    "y_in_block",
    "z_in_block",
    "altitude",
    "speed_forward",
    "speed_right",
    "speed_up",
    "on_ground",
    "in_fluid",
    "dig_progress",
    "health",
    "food",
    "breath",
    "burning",
    "attack_charge",
    "daylight",
)
NEAREST_ENTITIES, ENTITY_FEATURES = 8, 5
BLOCKS_RADIUS, BLOCKS_HALF_HEIGHT = 8, 6
_NEARBY_SIDE, _NEARBY_LAYERS = 2 * BLOCKS_RADIUS + 1, 2 * BLOCKS_HALF_HEIGHT + 1


@kernel
def collect_events(worlds: Array[WorldState], events: Array[Event]) -> None:
    count = 0
    for world in worlds:
        for event in world.events[: world.event_count]:
            events[count] = event
            count += 1


@kernel
def count_in_line(worlds: Array[WorldState], wanted: Array[bool], reach: float, counts: Array[float]) -> None:
    """The wanted blocks on each line of sight, up to the first other block that is opaque."""
    for world in worlds:
        ray, player, count = Ray(), world.players[0], 0
        start_ray(player.body, player.eye_height, ray)
        while advance_ray(ray) <= reach:
            state = get_block(world, ray.cell[0], ray.cell[1], ray.cell[2])
            if wanted[state]:
                count += 1
            elif world.rules.blocks[state].opaque:
                break
        counts[world.index] = count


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
        out[world.index] = math.sqrt(_nearest_squared(world, world.players[0], wanted, reach))


class Vantage(Struct):
    """Where and when nearby blocks were last read."""

    cell: Cell
    changes: int
    revision: int  # of the cache, which a reset or a restore also raises


class _Slab(Struct):
    """The block ids of two chunks side by side, as rows of 32 indexed by `y * 17 + z`."""

    ids: Annotated[Array[u16], _NEARBY_LAYERS * _NEARBY_SIDE * 32]


@inline
def _block_ids(world: WorldState, states: Array[u16], row: int) -> Ints:
    lanes, ids = load_ints(states, row << 4), ints(AIR)
    left = bits(lanes != AIR)
    while left:  # once for each different block in the row
        state = states[row << 4 | lowest_bit(left)]
        ids = select(lanes == state, world.rules.blocks[state].block, ids)
        left &= ~bits(lanes == state)
    return ids


@kernel
def read_surroundings(world: WorldState, player: Player, last: Vantage, out: Array[u16]) -> None:
    """The ids of the blocks around a player's feet, as [y, z, x]. They always lie in four chunks."""
    x, y, z = block_position(player.body, 0.0)
    is_unchanged = last.changes == world.core.changes and last.revision == world.cache.revision
    if is_unchanged and (last.cell.x, last.cell.y, last.cell.z) == (x, y, z):
        return
    set_cell(last.cell, x, y, z)
    slab, last.changes, last.revision = _Slab(), world.core.changes, world.cache.revision
    west, bottom, north = x - BLOCKS_RADIUS, y - BLOCKS_HALF_HEIGHT, z - BLOCKS_RADIUS
    for corner in range(4):
        column = column_at(world, (west >> 4) + (corner & 1), (north >> 4) + (corner >> 1))
        first, end = (16 - (north & 15), _NEARBY_SIDE) if corner >> 1 else (0, 16 - (north & 15))
        for layer in range(_NEARBY_LAYERS):
            states = section_of(world, column, (bottom + layer) >> 4).states
            for south in range(first, end):
                ids = _block_ids(world, states, ((bottom + layer) & 15) << 4 | (north + south) & 15)
                store(slab.ids, 32 * (layer * _NEARBY_SIDE + south) + 16 * (corner & 1), ids)
    for row in range(_NEARBY_LAYERS * _NEARBY_SIDE):
        start = 32 * row + (west & 15)
        store(out, row * _NEARBY_SIDE, load_ints(slab.ids, start))
        out[row * _NEARBY_SIDE + 16] = slab.ids[start + 16]


@kernel
def describe_players(worlds: Array[WorldState], out: Array[f32]) -> None:
    """The `STATE_FEATURES`, each from -1 to 1."""
    for world in worlds:
        player = world.players[0]
        body, at = player.body, player.body.position
        sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
        features = (
            sine,
            cosine,
            body.pitch / 90,
            at.x % 1,
            at.y % 1,
            at.z % 1,
            (at.y - 64) / 64,
            4 * (body.velocity.z * cosine - body.velocity.x * sine),
            -4 * (body.velocity.x * cosine + body.velocity.z * sine),
            body.velocity.y,
            1.0 * body.on_ground,
            1.0 * (body.fluid != Fluid.NONE),
            player.digging.progress,
            player.vitals.health / MAX_HEALTH,
            player.hunger.food / MAX_FOOD,
            1 - player.vitals.breath_held / BREATH,
            1.0 * (player.vitals.burning > 0),
            attack_charge(world, player),
            daylight(world),
        )
        for feature in range(len(features)):
            out[world.index * len(features) + feature] = min(max(features[feature], -1.0), 1.0)


@kernel
def count_items(worlds: Array[WorldState], counts: Array[f32]) -> None:
    """Add each inventory to its row of `counts`."""
    for world in worlds:
        for stack in world.players[0].inventory:
            counts[world.index * len(world.rules.items) + stack.item] += stack.count


@kernel
def _list_nearest(world: WorldState, body: Body, kind: int, rows: Array[f32]) -> None:
    sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
    for entity in world.entities[: world.core.entity_count]:
        at = entity.body.position
        x, y, z = at.x - body.position.x, at.y - body.position.y, at.z - body.position.z
        squared, row = x * x + y * y + z * z, NEAREST_ENTITIES
        if entity.kind != kind or squared > world.core.simulation_distance**2:
            continue
        while row > 0:  # an insertion sort, in which empty rows come last
            above = rows[(row - 1) * ENTITY_FEATURES :]
            if above[0] and above[1] ** 2 + above[2] ** 2 + above[3] ** 2 <= squared:
                break
            for feature in range(ENTITY_FEATURES * (row < NEAREST_ENTITIES)):
                above[ENTITY_FEATURES + feature] = above[feature]
            row -= 1
        if row < NEAREST_ENTITIES:
            out, is_mob = rows[row * ENTITY_FEATURES :], kind == EntityKind.MOB
            out[0] = entity.species + 1 if is_mob else entity.stack.item
            out[1], out[2], out[3] = z * cosine - x * sine, -x * cosine - z * sine, y
            out[4] = entity.vitals.health if is_mob else entity.stack.count


@kernel
def describe_entities(worlds: Array[WorldState], kind: int, out: Array[f32]) -> None:
    """Zeroed rows get the nearest mobs or items: id, distance ahead, right and up, health or count."""
    for world in worlds:
        _list_nearest(
            world, world.players[0].body, kind, out[world.index * NEAREST_ENTITIES * ENTITY_FEATURES :]
        )
