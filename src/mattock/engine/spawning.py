"""Finds somewhere for a player to start."""

import math

from mattock.content.landscape import Climate
from mattock.content.rules import Fluid, Layer
from mattock.engine.chunks import column_at, rule_at
from mattock.engine.climate import SEA_LEVEL, choose_biome, sample_climate
from mattock.engine.geometry import is_solid, set_vector
from mattock.engine.state import Terrain, WorldState
from mattock.jit import Array, inline, kernel

# A margin, and the points tried with it: 4,000 reach about 900 blocks. Rivers and beaches need the second.
_SEARCHES = (12, 4000), (2, 200_000)
_VOID_HEIGHT = 64.0


@kernel
def surface_height(world: WorldState, x: int, z: int) -> int:
    """One above the highest block that is fluid, or solid and not leaves."""
    for y in range(16 * column_at(world, x >> 4, z >> 4).section_count, 0, -1):
        rule = rule_at(world, x, y - 1, z)
        if rule.fluid != Fluid.NONE or (is_solid(rule) and rule.layer != Layer.FOLIAGE):
            return y
    return 0


@kernel
def biome_at(world: WorldState, x: int, z: int) -> int:
    return column_at(world, x >> 4, z >> 4).biomes[(z & 15) << 4 | x & 15]


@inline
def _spiral(index: int, spacing: float) -> tuple[int, int]:
    """Points that cover the plane evenly, from the origin outwards."""
    radius, angle = spacing * math.sqrt(index), index * 2.399963229728653
    return int(radius * math.cos(angle)), int(radius * math.sin(angle))


@kernel
def _biome_fits(world: WorldState, x: int, z: int, wanted: Array[bool], margin: int) -> bool:
    """On a grid of 5×5 points, which a river cannot easily slip through."""
    climate = Climate()
    for point in range(25):
        east, south = (point % 5 - 2) * margin // 2, (point // 5 - 2) * margin // 2
        sample_climate(world.core.seed, x + east, z + south, climate)
        if not wanted[choose_biome(world.landscape, climate)]:
            return False
    return True


@kernel
def _search(world: WorldState, wanted: Array[bool], may_swim: bool, points: int, margin: int) -> bool:
    for index in range(points):
        x, z = _spiral(index, 14.0)
        if not _biome_fits(world, x, z, wanted, margin):
            continue
        column, y = column_at(world, x >> 4, z >> 4), surface_height(world, x, z)
        ground = column.ground[(z & 15) << 4 | x & 15]
        on_land = ground >= SEA_LEVEL or may_swim
        has_room = not is_solid(rule_at(world, x, y, z)) and not is_solid(rule_at(world, x, y + 1, z))
        if on_land and has_room and y == max(ground, SEA_LEVEL) + 1 and wanted[biome_at(world, x, z)]:
            set_vector(world.core.spawn, x + 0.5, y, z + 0.5)
            return True
    return False


@kernel
def find_spawn(world: WorldState, wanted: Array[bool], may_swim: bool) -> bool:
    """Set the spawn point to open ground, near the origin and well inside one of the wanted biomes."""
    if world.core.terrain != Terrain.DEFAULT:
        is_void = world.core.terrain == Terrain.VOID
        set_vector(world.core.spawn, 0.5, _VOID_HEIGHT if is_void else surface_height(world, 0, 0), 0.5)
        return True
    for margin, points in _SEARCHES:
        if _search(world, wanted, may_swim, points, margin):
            return True
    return False
