"""The blocks that an agent has seen. It holds 256×256 columns, and a far one gives way to a near one."""

import math
from typing import Annotated

from mattock.content.rules import Fluid, Rules
from mattock.engine.state import WORLD_HEIGHT, Cell
from mattock.jit import REFERENCE, Array, Pool, Struct, i32, inline, kernel, u8, u16

UNKNOWN = 0  # any other entry is a block state plus one
COLUMNS, SECTIONS, VOLUME = 16 * 16, WORLD_HEIGHT // 16, 16**3
MOST_SHUNNED = 64

# Rough ticks to get at a block.
_ACROSS, _UP_OR_DOWN, _BY_WATER, _SUBMERGED, _BY_LAVA = 5.0, 25.0, 250.0, 1500.0, 300.0
_REACH_ABOVE_FEET = 4


class Zone(Struct):
    middle: Cell
    radius: i32


class Chart(Struct):
    rules: Annotated[Rules, REFERENCE]
    entries: Pool[u16]  # [column, section, y, z, x]
    trodden: Pool[u8]  # likewise: where the agent has dug or been, as opposed to a cave
    owners: Pool[Cell]  # of each column: the chunk's x and z, and 1 as y once it is in use
    holds: Pool[u8]  # [block, column, section]: whether the block has been seen there
    sightings: Pool[i32]  # of each block
    shunned: Annotated[Array[Zone], MOST_SHUNNED]  # where it failed, or met monsters
    shunned_count: int


@inline
def _column_of(x: int, z: int) -> int:
    return (z >> 4 & 15) << 4 | x >> 4 & 15


@inline
def place_in_section(x: int, y: int, z: int) -> int:
    return (y & 15) << 8 | (z & 15) << 4 | x & 15


@inline
def entry_at(chart: Chart, x: int, y: int, z: int) -> int:
    column = _column_of(x, z)
    owner = chart.owners[column]
    if owner.x != x >> 4 or owner.z != z >> 4 or not 0 <= y < WORLD_HEIGHT:
        return UNKNOWN
    return chart.entries[(column * SECTIONS + (y >> 4)) * VOLUME + place_in_section(x, y, z)]


@kernel
def recall(chart: Chart, x: int, y: int, z: int) -> int:
    return entry_at(chart, x, y, z)


@kernel
def claim_section(chart: Chart, x: int, y: int, z: int) -> int:
    column = _column_of(x, z)
    owner = chart.owners[column]
    if owner.y and (owner.x != x >> 4 or owner.z != z >> 4):
        for at in range(column * SECTIONS * VOLUME, (column + 1) * SECTIONS * VOLUME):
            chart.entries[at], chart.trodden[at] = UNKNOWN, 0
    owner.x, owner.y, owner.z = x >> 4, 1, z >> 4
    return column * SECTIONS + (y >> 4)


@inline
def write_entry(chart: Chart, section: int, place: int, state: int) -> None:
    if chart.entries[section * VOLUME + place] != state + 1:
        block = chart.rules.blocks[state].block
        chart.entries[section * VOLUME + place] = state + 1
        chart.holds[block * COLUMNS * SECTIONS + section] = 1
        chart.sightings[block] += 1


@kernel
def note(chart: Chart, x: int, y: int, z: int, state: int) -> None:
    if 0 <= y < WORLD_HEIGHT:
        write_entry(chart, claim_section(chart, x, y, z), place_in_section(x, y, z), state)


@inline
def trodden_index(x: int, y: int, z: int) -> int:
    return (_column_of(x, z) * SECTIONS + (y >> 4 & SECTIONS - 1)) * VOLUME + place_in_section(x, y, z)


@kernel
def tread(chart: Chart, x: int, y: int, z: int) -> None:
    chart.trodden[trodden_index(x, y, z)] = 1


@kernel
def has_trodden(chart: Chart, x: int, y: int, z: int) -> bool:
    return entry_at(chart, x, y, z) != UNKNOWN and chart.trodden[trodden_index(x, y, z)] != 0


@inline
def fluid_at(chart: Chart, x: int, y: int, z: int) -> int:
    return chart.rules.blocks[max(entry_at(chart, x, y, z) - 1, 0)].fluid


@kernel
def fluid_beside(chart: Chart, x: int, y: int, z: int) -> int:
    """The worst that would flow in if the block were dug."""
    across = max(fluid_at(chart, x - 1, y, z), fluid_at(chart, x + 1, y, z))
    along = max(fluid_at(chart, x, y, z - 1), fluid_at(chart, x, y, z + 1))
    return max(across, along, fluid_at(chart, x, y + 1, z))


@inline
def _effort(across: float, rise: float) -> float:
    return _ACROSS * across + _UP_OR_DOWN * max(-rise, rise - _REACH_ABOVE_FEET, 0.0) + abs(rise)


@kernel
def _trouble(chart: Chart, x: int, y: int, z: int) -> float:
    for zone in chart.shunned[: min(chart.shunned_count, MOST_SHUNNED)]:
        if max(abs(zone.middle.x - x), abs(zone.middle.y - y), abs(zone.middle.z - z)) <= zone.radius:
            return math.inf
    if fluid_at(chart, x, y + 2, z) == Fluid.WATER:
        return _SUBMERGED
    fluid = fluid_beside(chart, x, y, z)
    return _BY_LAVA if fluid == Fluid.LAVA else _BY_WATER if fluid == Fluid.WATER else 0.0


@kernel
def _search_section(chart: Chart, section: int, block: int, feet: Cell, least: float, found: Cell) -> float:
    owner, is_there = chart.owners[section // SECTIONS], False
    for place in range(VOLUME):
        entry = chart.entries[section * VOLUME + place]
        if entry != UNKNOWN and chart.rules.blocks[entry - 1].block == block:
            is_there = True
            x, z = 16 * owner.x + (place & 15), 16 * owner.z + (place >> 4 & 15)
            y = 16 * (section % SECTIONS) + (place >> 8)
            effort = _effort(math.hypot(x - feet.x, z - feet.z), y - feet.y)
            if effort < least:
                effort += _trouble(chart, x, y, z)
                if effort < least:
                    least, found.x, found.y, found.z = effort, x, y, z
    chart.holds[block * COLUMNS * SECTIONS + section] = is_there
    return least


@inline
def _gap(low: int, at: int) -> int:
    """From a coordinate to a section, with its sign."""
    return min(max(at, low), low + 15) - at


@kernel
def find_nearest(chart: Chart, block: int, feet: Cell, found: Cell) -> float:
    """The ticks that it may take to get at the handiest such block; infinity if none is remembered."""
    least, done, holds = math.inf, -1.0, chart.holds[block * COLUMNS * SECTIONS :]
    for limit in (30.0, 150.0, 600.0, math.inf):  # the near sections first, which rule out the others
        for section in range(COLUMNS * SECTIONS if least > done else 0):
            if holds[section]:
                owner = chart.owners[section // SECTIONS]
                across = math.hypot(_gap(16 * owner.x, feet.x), _gap(16 * owner.z, feet.z))
                bound = _effort(across, _gap(16 * (section % SECTIONS), feet.y))
                if done < bound <= limit and bound < least:
                    least = _search_section(chart, section, block, feet, least, found)
        done = limit
    return least
