"""The blocks around a player, as an observation."""

from typing import Annotated

from mattock.content.rules import AIR
from mattock.engine.chunks import column_at, section_of
from mattock.engine.geometry import block_position, set_cell
from mattock.engine.state import Cell, Player, WorldState
from mattock.jit import Array, Struct, inline, kernel, u16
from mattock.jit.simd import Ints, bits, ints, load_ints, lowest_bit, select, store

BLOCKS_RADIUS, BLOCKS_HALF_HEIGHT = 8, 6
_NEARBY_SIDE, _NEARBY_LAYERS = 2 * BLOCKS_RADIUS + 1, 2 * BLOCKS_HALF_HEIGHT + 1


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
