"""Writes blocks. Every edit goes to the world's own copy of the section, so eviction loses nothing."""

from mattock.engine.cache import EMPTY_SLOT, SECTIONS, Blocks, Column
from mattock.engine.chunks import (
    bucket_of,
    column_at,
    copy_states,
    find_column,
    get_block,
    section_of,
    update_masks,
)
from mattock.engine.geometry import section_gap
from mattock.engine.light import LIGHT_REACH, column_with_sky
from mattock.engine.state import WORLD_HEIGHT, Cell, WorldState
from mattock.jit import Array, inline, kernel, u16


@kernel
def _editable(world: WorldState, column: Column, section: int) -> Blocks:
    """A section that has its own slot and its own entry among the edits."""
    if not column.edits[section]:
        edit, buckets = world.edits[world.core.edit_count], world.cache.edit_buckets
        copy_states(section_of(world, column, section).states, edit.blocks)
        edit.key.x, edit.key.y, edit.key.z = column.x, section, column.z
        bucket = bucket_of(buckets, column.x, section, column.z)
        world.core.edit_count += 1
        edit.next, buckets[bucket] = buckets[bucket], world.core.edit_count
        column.edits[section] = world.core.edit_count
        column.section_count = max(column.section_count, section + 1)
        if column.slots[section] == EMPTY_SLOT:
            column.slots[section] = 0
    return section_of(world, column, section)


@kernel
def _outdate_meshes(world: WorldState, x: int, low_y: int, high_y: int, z: int, reach: int) -> None:
    for chunk_z in range((z - reach - 1) >> 4, ((z + reach + 1) >> 4) + 1):
        for chunk_x in range((x - reach - 1) >> 4, ((x + reach + 1) >> 4) + 1):
            index = find_column(world, chunk_x, chunk_z)
            if index < 0:
                continue
            left = reach - section_gap(x, x, chunk_x) - section_gap(z, z, chunk_z)
            for section in range(SECTIONS):
                if section_gap(low_y, high_y, section) <= left:
                    world.cache.columns[index].meshes[section].current = False


@kernel
def write_block(world: WorldState, x: int, y: int, z: int, state: int) -> None:
    """Change one block, without telling its neighbours."""
    old_state = get_block(world, x, y, z)
    if old_state == state or not 0 <= y < WORLD_HEIGHT:
        return
    column, at = column_with_sky(world, x >> 4, z >> 4), (z & 15) << 4 | x & 15
    blocks, row = _editable(world, column, y >> 4), (y & 15) << 4 | z & 15
    blocks.states[row << 4 | x & 15] = state
    world.edits[column.edits[y >> 4] - 1].blocks[row << 4 | x & 15] = state
    update_masks(world, blocks, row, row + 1)
    world.core.changes += 1

    old, new = world.rules.blocks[old_state], world.rules.blocks[state]
    old_floor = column.sky_floor[at]
    floor = max(old_floor, y + 1)
    while floor > 0 and not world.rules.blocks[get_block(world, x, floor - 1, z)].shades:
        floor -= 1
    column.sky_floor[at] = floor
    relit = floor != old_floor or old.opaque != new.opaque or old.emission != new.emission
    world.cache.revision += relit
    lowest = min(y, floor, old_floor) if floor != old_floor else y
    _outdate_meshes(world, x, lowest, y, z, LIGHT_REACH if relit else 0)


@inline
def _fill_layer(states: Array[u16], y: int, corners: tuple[int, int, int, int], state: int) -> None:
    west, east, north, south = corners
    for z in range(max(north, 0), min(south, 15) + 1):
        for x in range(max(west, 0), min(east, 15) + 1):
            states[(y & 15) << 8 | z << 4 | x] = state


@kernel
def fill_blocks(world: WorldState, low: Cell, high: Cell, state: int) -> None:
    """Set a box that lies within the world's height, corners included, without telling its neighbours."""
    for chunk_z in range(low.z >> 4, (high.z >> 4) + 1):
        for chunk_x in range(low.x >> 4, (high.x >> 4) + 1):
            column, x, z = column_at(world, chunk_x, chunk_z), 16 * chunk_x, 16 * chunk_z
            corners = low.x - x, high.x - x, low.z - z, high.z - z
            for section in range(low.y >> 4, (high.y >> 4) + 1):
                blocks = _editable(world, column, section)
                first, last = max(low.y, 16 * section), min(high.y, 16 * section + 15)
                for y in range(first, last + 1):
                    _fill_layer(blocks.states, y, corners, state)
                    _fill_layer(world.edits[column.edits[section] - 1].blocks, y, corners, state)
                update_masks(world, blocks, (first & 15) << 4, ((last & 15) + 1) << 4)
            column.sky_known = False
    world.core.changes += 1
    world.cache.revision += 1
    for chunk_z in range((low.z >> 4) - 1, (high.z >> 4) + 2):
        for chunk_x in range((low.x >> 4) - 1, (high.x >> 4) + 2):
            _outdate_meshes(world, 16 * chunk_x + 8, 0, WORLD_HEIGHT, 16 * chunk_z + 8, 0)
