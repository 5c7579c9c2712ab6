"""Sky light and block light, worked out from the blocks whenever they are needed.

Light is never stored or patched, so it cannot depend on the order in which things were loaded or edited.
It reaches 14 blocks, so a section's 26 neighbours decide it. Their 48 blocks along x fit one integer, and
one step of a breadth-first search is then a few shifts for a whole row.
"""

from typing import Annotated

from mattock.engine.cache import LIGHT_MEMOS, Column
from mattock.engine.chunks import column_at, section_of
from mattock.engine.geometry import section_gap
from mattock.engine.state import WORLD_HEIGHT, WorldState
from mattock.jit import Array, Struct, inline, kernel, u8
from mattock.jit.random import hash_position
from mattock.jit.simd import bits, floats, load_ints, lowest_bit, smallest

FULL_LIGHT = 15
LIGHT_REACH = FULL_LIGHT - 1
_SIDE = 48
_ROW = (1 << _SIDE) - 1
_BORDERED = 18


class LightField(Struct):
    """A section and its neighbours, as rows along x indexed by `y * 48 + z`."""

    clear: Annotated[Array[int], _SIDE**2]  # where light can go
    lit: Annotated[Array[int], _SIDE**2]
    spare: Annotated[Array[int], _SIDE**2]
    shade: Annotated[
        Array[u8], _BORDERED**3
    ]  # (15 - sky light) | block light << 4, so that zeros mean daylight


@inline
def levels_in(field: LightField, x: int, y: int, z: int) -> int:
    """Sky light | block light << 4, at section coordinates from -1 to 16."""
    return field.shade[((y + 1) * _BORDERED + z + 1) * _BORDERED + x + 1] ^ FULL_LIGHT


@inline
def opaque_row(field: LightField, y: int, z: int) -> int:
    """Bit 16 + x is set where the block at section coordinates x, y, z is opaque."""
    return field.clear[(y + 16) * _SIDE + z + 16] ^ _ROW


@kernel
def find_sky_floor(world: WorldState, column: Column) -> None:
    for z in range(16):
        unknown, y = 0xFFFF, 16 * column.section_count - 1
        for x in range(16):
            column.sky_floor[z << 4 | x] = 0
        while unknown and y >= 0:
            blocks, row = section_of(world, column, y >> 4), (y & 15) << 4 | z
            candidates = blocks.filled[row] & unknown
            while candidates:
                x, candidates = lowest_bit(candidates), candidates & candidates - 1
                if world.rules.blocks[blocks.states[row << 4 | x]].shades:
                    column.sky_floor[z << 4 | x] = y + 1
                    unknown ^= 1 << x
            y -= 1
    column.sky_known = True


@inline
def column_with_sky(world: WorldState, x: int, z: int) -> Column:
    column = column_at(world, x, z)
    if not column.sky_known:
        find_sky_floor(world, column)
    return column


@kernel
def _spread(lit: Array[int], clear: Array[int], wider: Array[int], low_y: int, high_y: int) -> bool:
    """One step of the search. A row's end touches the next one's start, but too far out to matter."""
    changed = 0
    for at in range(max(low_y, 1) * _SIDE, min(high_y + 1, _SIDE - 1) * _SIDE):
        row = lit[at]
        reached = (
            row << 1 | row >> 1 | lit[at - 1] | lit[at + 1] | lit[at - _SIDE] | lit[at + _SIDE]
        ) & clear[at]
        wider[at] = row | reached
        changed |= reached & ~row
    return changed != 0


@kernel
def _record(
    field: LightField, now: Array[int], before: Array[int], heights: tuple[int, int], flip: int
) -> None:
    """Flip bits of `shade` in the bordered section wherever `now` is set and `before` is not."""
    for y in range(heights[0], heights[1] + 1):
        for z in range(_BORDERED):
            fresh = (now[y * _SIDE + z + 15] & ~before[y * _SIDE + z + 15]) >> 15 & (1 << _BORDERED) - 1
            while fresh:
                field.shade[((y - 15) * _BORDERED + z) * _BORDERED + lowest_bit(fresh)] ^= flip
                fresh &= fresh - 1


@kernel
def _gather(world: WorldState, x: int, section: int, z: int, field: LightField) -> bool:
    """Fill `clear`, and `lit` with direct sky light. True if anything near may glow."""
    may_glow = False
    for neighbour in range(9):
        east, south = neighbour % 3, neighbour // 3
        column = column_with_sky(world, x + east - 1, z + south - 1)
        for level in range(3):
            blocks = section_of(world, column, section + level - 1)
            may_glow |= blocks.may_glow
            for y in range(16):
                first = (16 * level + y) * _SIDE + 16 * south
                for row in range(16):
                    field.clear[first + row] |= (blocks.opaque[y << 4 | row] ^ 0xFFFF) << 16 * east
        for row in range(16):
            floors = load_ints(column.sky_floor, row << 4) - 16 * (section - 1)
            y, lit = max(int(smallest(floats(floors))), 0), 0
            while y < _SIDE and lit != 0xFFFF:
                lit = bits(floors <= y)
                field.lit[y * _SIDE + 16 * south + row] |= lit << 16 * east
                y += 1
            for above in range(y, _SIDE):
                field.lit[above * _SIDE + 16 * south + row] |= 0xFFFF << 16 * east
    return may_glow


@kernel
def _add_emitters(world: WorldState, x: int, section: int, z: int, level: int, lit: Array[int]) -> int:
    """Light the blocks that emit `level`. Returns the next lower level that any block emits."""
    next_level = 0
    for neighbour in range(27):
        east, south, up = neighbour % 3, neighbour // 3 % 3, neighbour // 9
        blocks = section_of(world, column_at(world, x + east - 1, z + south - 1), section + up - 1)
        for row in range(256 * blocks.may_glow):
            glowing = blocks.glowing[row]
            while glowing:
                bit, glowing = lowest_bit(glowing), glowing & glowing - 1
                emission = world.rules.blocks[blocks.states[row << 4 | bit]].emission
                if emission == level:
                    lit[(16 * up + (row >> 4)) * _SIDE + 16 * south + (row & 15)] |= 1 << 16 * east + bit
                elif emission < level:
                    next_level = max(next_level, emission)
    return next_level


@kernel
def light_section(
    world: WorldState, x: int, section: int, z: int, layers: tuple[int, int], field: LightField
) -> None:
    """Fill a new `field` for a section, between two of its heights (from -1 to 16)."""
    may_glow = _gather(world, x, section, z, field)
    low, high = layers[0] + 16, layers[1] + 16
    lit, spare = field.lit, field.spare
    _record(field, field.clear, lit, (low, high), FULL_LIGHT)
    for level in range(LIGHT_REACH, 0, -1):
        if not _spread(lit, field.clear, spare, low - level + 1, high + level - 1):
            break
        _record(field, spare, lit, (low, high), level)
        lit, spare = spare, lit
    if not may_glow:
        return
    for at in range(_SIDE**2):
        lit[at], spare[at] = 0, 0
    emitted = FULL_LIGHT
    for level in range(FULL_LIGHT, 0, -1):
        _spread(lit, field.clear, spare, low - level + 1, high + level - 1)
        if level == emitted:
            emitted = _add_emitters(world, x, section, z, level, spare)
        _record(field, spare, lit, (low, high), level << 4)
        lit, spare = spare, lit


@kernel
def may_glow_near(world: WorldState, x: int, y: int, z: int) -> bool:
    """False only if no block light reaches a block. Far cheaper than finding out how much does."""
    for chunk_z in range((z - LIGHT_REACH) >> 4, ((z + LIGHT_REACH) >> 4) + 1):
        for chunk_x in range((x - LIGHT_REACH) >> 4, ((x + LIGHT_REACH) >> 4) + 1):
            left = LIGHT_REACH - section_gap(x, x, chunk_x) - section_gap(z, z, chunk_z)
            for section in range((y - left) >> 4, ((y + left) >> 4) + (left >= 0)):
                if section_of(world, column_at(world, chunk_x, chunk_z), section).may_glow:
                    return True
    return False


@kernel
def is_under_sky(world: WorldState, x: int, y: int, z: int) -> bool:
    return y >= column_with_sky(world, x >> 4, z >> 4).sky_floor[(z & 15) << 4 | x & 15]


@kernel
def _measure_light(world: WorldState, x: int, y: int, z: int) -> int:
    if is_under_sky(world, x, y, z) and not may_glow_near(world, x, y, z):
        return FULL_LIGHT
    field = LightField()
    light_section(world, x >> 4, y >> 4, z >> 4, (y & 15, y & 15), field)
    return levels_in(field, x & 15, y & 15, z & 15)


@kernel
def light_at(world: WorldState, x: int, y: int, z: int) -> int:
    """Sky light | block light << 4 in a block that is not opaque."""
    y = min(max(y, 0), WORLD_HEIGHT)
    key = (x & 0x3FFFFFF) << 35 | (z & 0x3FFFFFF) << 9 | y
    memo = world.cache.light_memos[hash_position(0, x, y, z) & LIGHT_MEMOS - 1]
    if memo.key != key or memo.revision != world.cache.revision:
        memo.key, memo.revision, memo.levels = key, world.cache.revision, _measure_light(world, x, y, z)
    return memo.levels
