"""Scatters veins of ore, and pockets of earth and other rock, through the stone."""

import math
from typing import Annotated

from mattock.content.landscape import Ore
from mattock.engine.cache import Column
from mattock.engine.hash_layers import FIRST_ORE_LAYER
from mattock.engine.noise import stir
from mattock.engine.state import WorldState
from mattock.jit import Array, Struct, f32, inline, kernel, u16
from mattock.jit.random import hash_position
from mattock.jit.simd import (
    LANES,
    Floats,
    Ints,
    bits,
    floats,
    ints,
    lane_numbers,
    load_ints,
    lowest_bit,
    minimum,
    select,
    store,
)

_REACH = 1.5  # no vein goes further sideways from its middle than this many of its ore's radii


class _Veins(Struct):
    """Leaning ellipsoids, one in each lane. Their middles are relative to the chunk."""

    x: Annotated[Array[f32], LANES]
    y: Annotated[Array[f32], LANES]
    z: Annotated[Array[f32], LANES]
    stretch: Annotated[Array[f32], LANES]  # along z, at the cost of x
    lean: Annotated[Array[f32], LANES]


@inline
def _share(random: Ints, byte: int) -> Floats:
    return (floats(random >> 8 * byte & 255) + 0.5) * (1 / 256)


@inline
def _draw_veins(ore: Ore, salt: int, corner: tuple[int, int], heights: tuple[int, int], veins: _Veins) -> int:
    """A bit for each of 16 random veins that may reach the chunk between two heights."""
    place, shape = stir(lane_numbers() + salt), stir(lane_numbers() + (salt >> 32))
    reach, span = _REACH * ore.radius, ore.highest - ore.lowest + 1
    x, z = _share(place, 3) * 16 + (corner[0] + reach), _share(place, 2) * 16 + (corner[1] + reach)
    share = (_share(place, 1) + _share(shape if ore.peaked else place, 1)) * 0.5
    y = share * span + _share(place, 0) + (ore.lowest - 1)
    store(veins.x, 0, x)
    store(veins.y, 0, y)
    store(veins.z, 0, z)
    store(veins.stretch, 0, _share(shape, 3) * 0.45 + 0.8)
    store(veins.lean, 0, _share(shape, 2) - 0.5)
    return bits((minimum(x, z) > -reach) & (y > heights[0] - ore.radius) & (y < heights[1] + ore.radius))


@kernel
def _lay_vein(
    ore: Ore,
    veins: _Veins,
    lane: int,
    column: Column,
    heights: tuple[int, int],
    stone: int,
    states: Array[u16],
) -> None:
    x, y, z = veins.x[lane], veins.y[lane], veins.z[lane]
    stretch, lean = veins.stretch[lane], veins.lean[lane]
    radius, block, across = ore.radius, ore.block, (floats(lane_numbers()) - x) * stretch
    low, high = max(math.ceil(y - radius), heights[0]), min(math.floor(y + radius), heights[1])
    for row in range(max(math.ceil(z - radius * stretch), 0), min(math.floor(z + radius * stretch), 15) + 1):
        dz = (row - z) / stretch
        belongs = ints(ore.biomes) >> load_ints(column.biomes, row << 4) & 1 == 1
        for layer in range(low, high + 1):
            dy, at = layer - y, (layer & 15) << 8 | row << 4
            dx, blocks = across - lean * stretch * (dy + dz), load_ints(states, at)
            inside = dx * dx < radius * radius - dy * dy - dz * dz
            store(states, at, select(inside & belongs & (blocks == stone), block, blocks))


@kernel
def lay_ores(world: WorldState, column: Column, bottom: int, states: Array[u16]) -> None:
    """A chunk's veins are shifted east and south by their reach, so only four chunks have a say in each."""
    veins = _Veins()
    for index, ore in enumerate(world.landscape.ores):
        heights = max(ore.lowest, bottom), min(ore.highest, bottom + 15, column.highest_ground)
        for chunk in range(4 * (heights[0] <= heights[1])):
            west, north = chunk & 1, chunk >> 1
            for first in range(0, ore.veins, LANES):
                layer = FIRST_ORE_LAYER - (index << 8 | first)
                salt = hash_position(world.core.seed, column.x - west, layer, column.z - north)
                left = _draw_veins(ore, salt, (-16 * west, -16 * north), heights, veins)
                left &= (1 << min(ore.veins - first, LANES)) - 1
                while left:
                    lane, left = lowest_bit(left), left & left - 1
                    _lay_vein(ore, veins, lane, column, heights, world.landscape.stone, states)
