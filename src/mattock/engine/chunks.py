"""Reads blocks, generating chunks and sections on demand and evicting those least recently used.

Anything just returned stays loaded until dozens of other chunks or sections have been asked for.
"""

from mattock.content.rules import AIR, BlockRule
from mattock.engine.cache import EMPTY_SLOT, SECTION_VOLUME, SECTIONS, Blocks, Column
from mattock.engine.state import WORLD_HEIGHT, WorldState
from mattock.engine.terrain import generate_section, plan_column
from mattock.jit import Array, i32, inline, kernel, u16
from mattock.jit.simd import bits, load_ints, lowest_bit, store


@inline
def bucket_of(buckets: Array[i32], x: int, y: int, z: int) -> int:
    return (x * 0x9E3779B1 + y * 0x7FEB352D + z * 0x85EBCA6B) >> 12 & len(buckets) - 1


@inline
def find_column(world: WorldState, x: int, z: int) -> int:
    """The index of a loaded chunk, or -1."""
    cache = world.cache
    index = cache.column_buckets[bucket_of(cache.column_buckets, x, 0, z)] - 1
    while index >= 0 and (cache.columns[index].x != x or cache.columns[index].z != z):
        index = cache.columns[index].next - 1
    return index


@inline
def _find_edit(world: WorldState, x: int, section: int, z: int) -> int:
    """The index of an edited section plus one, or 0."""
    link = world.cache.edit_buckets[bucket_of(world.cache.edit_buckets, x, section, z)]
    while link:
        key = world.edits[link - 1].key
        if key.x == x and key.y == section and key.z == z:
            break
        link = world.edits[link - 1].next
    return link


@inline
def _evict_column(world: WorldState, index: int) -> None:
    cache, column = world.cache, world.cache.columns[index]
    for slot in column.slots:
        if slot > EMPTY_SLOT:
            cache.slot_uses[slot].last_used = 0
    bucket = bucket_of(cache.column_buckets, column.x, 0, column.z)
    if cache.column_buckets[bucket] == index + 1:
        cache.column_buckets[bucket] = column.next
        return
    earlier = cache.columns[cache.column_buckets[bucket] - 1]
    while earlier.next != index + 1:
        earlier = cache.columns[earlier.next - 1]
    earlier.next = column.next


@kernel
def _load_column(world: WorldState, x: int, z: int) -> int:
    cache, index = world.cache, 0
    for other in range(len(cache.columns)):
        if cache.columns[other].last_used < cache.columns[index].last_used:
            index = other
        if cache.columns[index].last_used == 0:
            break
    column = cache.columns[index]
    if column.last_used:
        _evict_column(world, index)
    bucket = bucket_of(cache.column_buckets, x, 0, z)
    column.x, column.z, column.next, column.sky_known = x, z, cache.column_buckets[bucket], False
    cache.column_buckets[bucket] = index + 1
    plan_column(world, column)
    for section in range(SECTIONS):
        column.edits[section] = _find_edit(world, x, section, z)
        column.meshes[section].current = False
        is_air = section >= column.section_count and not column.edits[section]
        column.slots[section] = EMPTY_SLOT if is_air else 0
    for section in range(SECTIONS):
        if column.edits[section]:
            column.section_count = max(column.section_count, section + 1)
    return index


@inline
def column_at(world: WorldState, x: int, z: int) -> Column:
    """By chunk coordinates."""
    index = find_column(world, x, z)
    column = world.cache.columns[index if index >= 0 else _load_column(world, x, z)]
    world.cache.clock += 1
    column.last_used = world.cache.clock
    return column


@inline
def copy_states(source: Array[u16], target: Array[u16]) -> None:
    for at in range(0, SECTION_VOLUME, 16):
        store(target, at, load_ints(source, at))


@kernel
def update_masks(world: WorldState, blocks: Blocks, first_row: int, end_row: int) -> None:
    rules = world.rules.blocks
    for row in range(first_row, end_row):
        states = load_ints(blocks.states, row << 4)
        filled = bits(states != AIR)
        left, opaque, glowing = filled, 0, 0
        while left:  # once for each different block in the row
            state = blocks.states[row << 4 | lowest_bit(left)]
            same = bits(states == state)
            opaque |= same * rules[state].opaque
            glowing |= same * (rules[state].emission > 0)
            left &= ~same
        blocks.filled[row], blocks.opaque[row], blocks.glowing[row] = filled, opaque, glowing
        blocks.may_glow |= glowing != 0


@kernel
def _load_section(world: WorldState, column: Column, section: int) -> int:
    cache, slot = world.cache, EMPTY_SLOT + 1
    for other in range(slot, len(cache.slot_uses)):
        if cache.slot_uses[other].last_used < cache.slot_uses[slot].last_used:
            slot = other
    use, blocks = cache.slot_uses[slot], cache.slots[slot]
    if use.last_used:
        cache.columns[use.column].slots[use.section] = 0
    use.column, use.section, column.slots[section] = find_column(world, column.x, column.z), section, slot
    if column.edits[section]:
        copy_states(world.edits[column.edits[section] - 1].blocks, blocks.states)
    else:
        generate_section(world, column, section, blocks.states)
    blocks.may_glow = False
    update_masks(world, blocks, 0, 256)
    return slot


@inline
def section_of(world: WorldState, column: Column, section: int) -> Blocks:
    """Sections above and below the world are air."""
    slot = column.slots[section] if 0 <= section < SECTIONS else EMPTY_SLOT
    if slot == 0:
        slot = _load_section(world, column, section)
    world.cache.slot_uses[slot].last_used = world.cache.clock
    return world.cache.slots[slot]


@kernel
def get_block(world: WorldState, x: int, y: int, z: int) -> int:
    if not 0 <= y < WORLD_HEIGHT:
        return AIR
    blocks = section_of(world, column_at(world, x >> 4, z >> 4), y >> 4)
    return blocks.states[(y & 15) << 8 | (z & 15) << 4 | x & 15]


@inline
def rule_at(world: WorldState, x: int, y: int, z: int) -> BlockRule:
    return world.rules.blocks[get_block(world, x, y, z)]


@kernel
def read_blocks(
    world: WorldState, x: int, y: int, z: int, size: tuple[int, int, int], out: Array[u16]
) -> None:
    """The states of a box from its lowest corner, laid out as [y, z, x]."""
    size_x, size_y, size_z = size
    for chunk_z in range(z >> 4, (z + size_z + 15) >> 4):
        for chunk_x in range(x >> 4, (x + size_x + 15) >> 4):
            column = column_at(world, chunk_x, chunk_z)
            west, east = max(x, 16 * chunk_x), min(x + size_x, 16 * chunk_x + 16)
            for at_y in range(y, y + size_y):
                states = section_of(world, column, at_y >> 4).states
                for at_z in range(max(z, 16 * chunk_z), min(z + size_z, 16 * chunk_z + 16)):
                    source = ((at_y & 15) << 8 | (at_z & 15) << 4) - 16 * chunk_x
                    target = ((at_y - y) * size_z + at_z - z) * size_x - x
                    for at_x in range(west, east):
                        out[target + at_x] = states[source + at_x]


@kernel
def clear_cache(world: WorldState) -> None:
    """Forget all that was derived, and index the edits afresh."""
    cache = world.cache
    cache.revision += 1
    cache.faces_written, cache.has_dyes = 0, False
    for column in cache.columns:
        if column.last_used:  # writing to the rest would cost memory
            column.last_used = 0
    for use in cache.slot_uses:
        use.last_used = 0
    for bucket in range(len(cache.column_buckets)):
        cache.column_buckets[bucket] = 0
    index_edits(world)


@kernel
def index_edits(world: WorldState) -> None:
    buckets = world.cache.edit_buckets
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for index in range(world.core.edit_count):
        edit = world.edits[index]
        bucket = bucket_of(buckets, edit.key.x, edit.key.y, edit.key.z)
        edit.next, buckets[bucket] = buckets[bucket], index + 1
