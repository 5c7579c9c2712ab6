"""Scatters veins of ore, and pockets of earth and other rock, through the stone."""

import math

from mattock.content.landscape import Ore
from mattock.engine.cache import Column
from mattock.engine.state import WorldState
from mattock.jit import Array, inline, kernel, u16
from mattock.jit.random import hash_position, scramble
from mattock.jit.simd import floats, ints, lane_numbers, load_ints, select, store

_FIRST_LAYER = -16  # heights that no block has, to keep these hashes apart
_REACH = 1.7  # no vein goes further from its middle than this many of its ore's radii


@inline
def _share(random: int, byte: int) -> float:
    return ((random >> 8 * byte & 255) + 0.5) / 256


@kernel
def _lay_vein(
    ore: Ore, column: Column, middle: tuple[float, float, float], shape: int, stone: int, layer: Array[u16]
) -> None:
    """One layer of a leaning ellipsoid. `middle` is relative to the layer's corner."""
    x, y, z = middle
    stretch, lean = 0.8 + 0.45 * _share(shape, 0), _share(shape, 1) - 0.5
    spare = ore.radius * ore.radius - y * y
    if spare <= 0:
        return
    reach = math.sqrt(spare) * stretch
    for row in range(max(math.ceil(z - reach), 0), min(math.floor(z + reach), 15) + 1):
        dz = (row - z) / stretch
        dx = (floats(lane_numbers()) - (x + lean * (y + dz))) * stretch
        blocks, belongs = load_ints(layer, row << 4), ints(ore.biomes) >> load_ints(column.biomes, row << 4)
        inside = (dx * dx < spare - dz * dz) & (blocks == stone) & (belongs & 1 == 1)
        store(layer, row << 4, select(inside, ore.block, blocks))


@kernel
def lay_ores(world: WorldState, column: Column, bottom: int, states: Array[u16]) -> None:
    """A chunk's veins are shifted east and south by their reach, so only four chunks have a say in each."""
    for index in range(len(world.landscape.ores)):
        ore = world.landscape.ores[index]
        low, high = max(ore.lowest, bottom), min(ore.highest, bottom + 15, column.highest_ground)
        reach, span = _REACH * ore.radius, ore.highest - ore.lowest + 1
        for chunk in range(4 * (low <= high)):
            west, north = chunk & 1, chunk >> 1
            salt = hash_position(world.core.seed, column.x - west, _FIRST_LAYER - index, column.z - north)
            for vein in range(ore.veins):
                random = scramble(salt + vein)
                x = 16 * (_share(random, 0) - west) + reach
                z = 16 * (_share(random, 1) - north) + reach
                share = (_share(random, 2) + _share(random, 3 if ore.peaked else 2)) / 2
                y = ore.lowest - 1 + span * share + _share(random, 4)
                if (min(x, z) < -reach) | (y + ore.radius < low) | (y - ore.radius > high):
                    continue
                for at in range(max(math.ceil(y - ore.radius), low), min(int(y + ore.radius), high) + 1):
                    layer = states[at - bottom << 8 :]
                    _lay_vein(ore, column, (x, y - at, z), random >> 40, world.landscape.stone, layer)
