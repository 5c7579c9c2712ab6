"""The blocks around a player, as an observation."""

from typing import Annotated

from mattock.engine.chunks import column_at, section_of
from mattock.engine.geometry import block_position, set_cell
from mattock.engine.state import Cell, Player, WorldState
from mattock.jit import Array, Struct, inline, kernel, u16

BLOCKS_RADIUS, BLOCKS_HALF_HEIGHT = 8, 6
_SIDE, _LAYERS = 2 * BLOCKS_RADIUS + 1, 2 * BLOCKS_HALF_HEIGHT + 1
_VOLUME = _LAYERS * _SIDE**2

Span = tuple[int, int]  # start and stop


class Vantage(Struct):
    """Where and when nearby blocks were last read."""

    cell: Cell
    changes: int
    revision: int  # of the cache, which a reset or a restore also raises


class _Box(Struct):
    ids: Annotated[Array[u16], _VOLUME]


@kernel
def _read_part(world: WorldState, middle: Cell, xs: Span, ys: Span, zs: Span, out: Array[u16]) -> None:
    """The spans count from the lowest corner of the whole box."""
    x, y, z = middle.x - BLOCKS_RADIUS, middle.y - BLOCKS_HALF_HEIGHT, middle.z - BLOCKS_RADIUS
    rules = world.rules.blocks[: len(world.rules.blocks)]
    for chunk_z in range((z + zs[0]) >> 4, (z + zs[1] + 15) >> 4):
        north, south = max(zs[0], 16 * chunk_z - z), min(zs[1], 16 * chunk_z + 16 - z)
        for chunk_x in range((x + xs[0]) >> 4, (x + xs[1] + 15) >> 4):
            west, east = max(xs[0], 16 * chunk_x - x), min(xs[1], 16 * chunk_x + 16 - x)
            column = column_at(world, chunk_x, chunk_z)
            for layer in range(ys[0], ys[1]):
                states = section_of(world, column, (y + layer) >> 4).states
                for row in range(north, south):
                    source = (((y + layer) & 15) << 8 | ((z + row) & 15) << 4) + x - 16 * chunk_x
                    for at in range(west, east):
                        out[(layer * _SIDE + row) * _SIDE + at] = rules[states[source + at]].block


@kernel
def _slide(ids: Array[u16], offset: int) -> None:
    before = _Box()  # an overlapping copy would not be vectorised
    for at in range(_VOLUME):
        before.ids[at] = ids[at]
    for at in range(max(-offset, 0), min(_VOLUME - offset, _VOLUME)):
        ids[at] = before.ids[at + offset]


@inline
def _uncovered(move: int, size: int) -> Span:
    return (size - move, size) if move > 0 else (0, -move)


@kernel
def read_surroundings(world: WorldState, player: Player, last: Vantage, out: Array[u16]) -> None:
    """Update the ids of the blocks around a player's feet, as [y, z, x]. A short move reads only the edge."""
    x, y, z = block_position(player.body, 0.0)
    east, up, south = x - last.cell.x, y - last.cell.y, z - last.cell.z
    is_unchanged = last.changes == world.core.changes and last.revision == world.cache.revision
    set_cell(last.cell, x, y, z)
    last.changes, last.revision = world.core.changes, world.cache.revision
    side, layers = (0, _SIDE), (0, _LAYERS)
    if not is_unchanged or abs(east) + abs(up) + abs(south) >= _LAYERS:
        _read_part(world, last.cell, side, layers, side, out)
        return
    if east or up or south:
        _slide(out, (up * _SIDE + south) * _SIDE + east)
    if east:
        _read_part(world, last.cell, _uncovered(east, _SIDE), layers, side, out)
    if up:
        _read_part(world, last.cell, side, _uncovered(up, _LAYERS), side, out)
    if south:
        _read_part(world, last.cell, side, layers, _uncovered(south, _SIDE), out)
