"""Plans a chunk's surface, and then generates any of its sections, from the seed alone."""

from typing import Annotated

from mattock.content.landscape import Landscape
from mattock.content.rules import AIR
from mattock.engine.cache import Column
from mattock.engine.caves import HIGHEST_BEDROCK, Hollows, carve, find_hollows, plan_roofs
from mattock.engine.climate import SEA_LEVEL
from mattock.engine.noise import stir
from mattock.engine.ores import lay_ores
from mattock.engine.state import Terrain, WorldState
from mattock.engine.survey import Survey, survey_column
from mattock.engine.wild_plants import build_plants, plan_plants
from mattock.engine.wild_trees import build_trees, plan_trees
from mattock.jit import Array, Struct, kernel, u16
from mattock.jit.random import hash_position
from mattock.jit.simd import bits, ints, lane_numbers, load_ints, maximum, select, store

GENERATOR_VERSION = 1  # a saved world holds only its edits, so any change to the land must raise this

_FLAT_GROUND = 3
_FILLER_DEPTH, _BASE_DEPTH = 3, 6


class _SoilRow(Struct):
    """The soils of 16 columns, laid out for vectors."""

    surface: Annotated[Array[u16], 16]
    filler: Annotated[Array[u16], 16]
    base: Annotated[Array[u16], 16]
    water_top: Annotated[Array[u16], 16]


@kernel
def plan_column(world: WorldState, column: Column) -> None:
    """Fill in the maps and the trees of the chunk at `column.x, column.z`."""
    column.tree_count = 0
    if world.core.terrain != Terrain.DEFAULT:
        column.section_count = world.core.terrain == Terrain.FLAT
        for at in range(256):
            column.ground[at] = _FLAT_GROUND * column.section_count
            column.biomes[at] = len(world.landscape.biomes) - 1
        return
    survey = Survey()
    survey_column(world, column, survey)
    plan_roofs(world.landscape, column, survey)
    tree_top = plan_trees(world, column, survey)
    top = max(SEA_LEVEL, column.highest_ground, tree_top, plan_plants(world, column, survey))
    column.section_count = (top >> 4) + 1


@kernel
def _lay_flat(world: WorldState, bottom: int, states: Array[u16]) -> None:
    landscape = world.landscape
    for row in range(256):
        y, block = bottom + (row >> 4), AIR
        if world.core.terrain == Terrain.FLAT and y <= _FLAT_GROUND:
            block = landscape.bedrock if y == 0 else landscape.grass if y == _FLAT_GROUND else landscape.dirt
        store(states, row << 4, ints(block))


@kernel
def _lay_rock(world: WorldState, column: Column, bottom: int, states: Array[u16]) -> None:
    """Bare stone, the sea and the bedrock."""
    stone, water = ints(world.landscape.stone), world.landscape.water
    for y in range(bottom, bottom + 16):
        above_ground = water if y <= SEA_LEVEL else AIR
        for z in range(16):
            blocks = select(load_ints(column.ground, z << 4) >= y, stone, above_ground)
            store(states, (y - bottom) << 8 | z << 4, blocks)
    for row in range(16 * (HIGHEST_BEDROCK + 1 - bottom)):
        salt = hash_position(world.core.seed, column.x, row >> 4, 16 * column.z + (row & 15))
        reach = (stir(lane_numbers() + salt) >> 16) * (HIGHEST_BEDROCK + 1) >> 16
        store(states, row << 4, select(reach >= row >> 4, world.landscape.bedrock, stone))


@kernel
def _lay_soil(landscape: Landscape, column: Column, bottom: int, states: Array[u16]) -> None:
    layers = _SoilRow()
    for z in range(16):
        ground = load_ints(column.ground, z << 4)
        if not bits((maximum(ground, SEA_LEVEL) >= bottom) & (ground < bottom + 16 + _BASE_DEPTH)):
            continue
        for x in range(16):
            soil = landscape.soils[column.soils[z << 4 | x]]
            layers.surface[x], layers.filler[x], layers.base[x] = soil.surface, soil.filler, soil.base
            layers.water_top[x] = soil.water_top
        surface, filler = load_ints(layers.surface, 0), load_ints(layers.filler, 0)
        base, water_top = load_ints(layers.base, 0), load_ints(layers.water_top, 0)
        for y in range(bottom, bottom + 16):
            depth, at = ground - y, (y - bottom) << 8 | z << 4
            soils = select(depth == 0, surface, select(depth <= _FILLER_DEPTH, filler, base))
            blocks = select(
                (depth >= 0) & (depth <= _BASE_DEPTH) & (soils != AIR), soils, load_ints(states, at)
            )
            store(states, at, select(depth < 0, water_top, blocks) if y == SEA_LEVEL else blocks)


@kernel
def generate_section(world: WorldState, column: Column, section: int, states: Array[u16]) -> None:
    landscape, bottom, hollows = world.landscape, 16 * section, Hollows()
    if world.core.terrain != Terrain.DEFAULT:
        _lay_flat(world, bottom, states)
        return
    _lay_rock(world, column, bottom, states)
    if bottom <= max(column.highest_ground, SEA_LEVEL):
        lay_ores(world, column, bottom, states)
        _lay_soil(landscape, column, bottom, states)
    if bottom <= column.highest_roof:
        find_hollows(world.core.seed, column, bottom, hollows)
        carve(landscape, hollows, bottom, states)
    build_plants(landscape, column, hollows, bottom, states)
    build_trees(landscape, column, bottom, states)
