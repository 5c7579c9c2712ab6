"""Leaves that are more than six steps from a log wither, each in its own time."""

from typing import Annotated

from mattock.content.rules import AIR, Layer
from mattock.engine.chunks import column_at, get_block, section_of
from mattock.engine.digging import report_broken
from mattock.engine.edits import write_block
from mattock.engine.schedule import is_living_leaves, schedule_update, wake_around
from mattock.engine.state import NOBODY, Cell, WorldState
from mattock.jit import Array, Struct, i32, inline, kernel
from mattock.jit.random import hash_position
from mattock.jit.simd import lowest_bit

_REACH = 6
SURVEYED_CELLS = 377  # within that many steps of a block
_CENTRE = 2 * _REACH + 1
_SIDE = 2 * _CENTRE + 1  # with an empty border
_LONGEST_WAIT = 1200


class _Grove(Struct):
    """The blocks around one, as rows of bits along x, indexed by `y * _SIDE + z`."""

    leaves: Annotated[Array[i32], _SIDE**2]
    living: Annotated[Array[i32], _SIDE**2]
    fed: Annotated[Array[i32], _SIDE**2]
    spare: Annotated[Array[i32], _SIDE**2]


@kernel
def _read_row(world: WorldState, cell: Cell, dy: int, dz: int, radius: int, grove: _Grove) -> None:
    y, z, row = cell.y + dy, cell.z + dz, (_CENTRE + dy) * _SIDE + _CENTRE + dz
    for chunk_x in range((cell.x - radius) >> 4, ((cell.x + radius) >> 4) + 1):
        blocks, at = section_of(world, column_at(world, chunk_x, z >> 4), y >> 4), (y & 15) << 4 | z & 15
        west, east = max(cell.x - radius - 16 * chunk_x, 0), min(cell.x + radius - 16 * chunk_x, 15)
        left = blocks.filled[at] & (2 << east) - (1 << west)
        while left:
            x, left = lowest_bit(left), left & left - 1
            rule, bit = world.rules.blocks[blocks.states[at << 4 | x]], 16 * chunk_x + x - cell.x + _CENTRE
            grove.leaves[row] |= (rule.layer == Layer.FOLIAGE) << bit
            grove.living[row] |= is_living_leaves(rule) << bit
            grove.fed[row] |= rule.sustains_leaves << bit


@kernel
def _feed(world: WorldState, cell: Cell, radius: int, grove: _Grove) -> None:
    """Fill a new `grove`. It is right for the leaves within `radius` steps."""
    extent = radius + _REACH
    for dy in range(-extent, extent + 1):
        for dz in range(abs(dy) - extent, extent - abs(dy) + 1):
            _read_row(world, cell, dy, dz, extent - abs(dy) - abs(dz), grove)
    fed, wider = grove.fed, grove.spare
    for _ in range(_REACH):  # an even number, so the result ends in `grove.fed`
        for row in range((_CENTRE - extent) * _SIDE, (_CENTRE + extent + 1) * _SIDE):
            beside = (
                fed[row] << 1
                | fed[row] >> 1
                | fed[row - 1]
                | fed[row + 1]
                | fed[row - _SIDE]
                | fed[row + _SIDE]
            )
            wider[row] = fed[row] | beside & grove.leaves[row]
        fed, wider = wider, fed


@inline
def _starving(grove: _Grove, dy: int, dz: int) -> int:
    row = (_CENTRE + dy) * _SIDE + _CENTRE + dz
    return grove.living[row] & ~grove.fed[row]


@kernel
def survey_leaves(world: WorldState, cell: Cell) -> None:
    """After a log or leaves are gone, queue the leaves that depended on them."""
    grove = _Grove()
    _feed(world, cell, _REACH, grove)
    for dy in range(-_REACH, _REACH + 1):
        for dz in range(abs(dy) - _REACH, _REACH - abs(dy) + 1):
            radius = _REACH - abs(dy) - abs(dz)
            for dx in range(-radius, radius + 1):
                if _starving(grove, dy, dz) >> _CENTRE + dx & 1:
                    x, y, z = cell.x + dx, cell.y + dy, cell.z + dz
                    # The same tick whichever survey finds it, so that repeats fall together.
                    wait = ((hash_position(world.core.seed, x, y, z) >> 8) - world.core.tick) % _LONGEST_WAIT
                    schedule_update(world, x, y, z, wait + 1, False)


@kernel
def decay_leaves(world: WorldState, cell: Cell) -> None:
    grove, state = _Grove(), get_block(world, cell.x, cell.y, cell.z)
    _feed(world, cell, 0, grove)
    if _starving(grove, 0, 0) >> _CENTRE & 1:
        write_block(world, cell.x, cell.y, cell.z, AIR)  # without a survey, since it fed nothing
        wake_around(world, cell.x, cell.y, cell.z)
        report_broken(world, cell, state, NOBODY, True)
