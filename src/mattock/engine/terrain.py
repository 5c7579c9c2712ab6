"""Plans a chunk's surface, and then generates any of its sections, from the seed alone."""

from mattock.content.landscape import Landscape
from mattock.content.rules import AIR
from mattock.engine.cache import Column
from mattock.engine.caves import HIGHEST_BEDROCK, Hollows, carve, find_hollows, plan_roofs, stir
from mattock.engine.climate import SEA_LEVEL
from mattock.engine.ores import lay_ores
from mattock.engine.state import Terrain, WorldState
from mattock.engine.survey import Survey, survey_column
from mattock.engine.wild_plants import build_plants, plan_plants
from mattock.engine.wild_trees import build_trees, plan_trees
from mattock.jit import Array, kernel, u16
from mattock.jit.random import hash_position
from mattock.jit.simd import ints, lane_numbers, load_ints, select, store

GENERATOR_VERSION = 1  # a saved world holds only its edits, so any change to the land must raise this

_FLAT_GROUND = 3
_FILLER_DEPTH, _BASE_DEPTH = 3, 6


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
    landscape = world.landscape
    for row in range(256):
        y, ground = bottom + (row >> 4), load_ints(column.ground, (row & 15) << 4)
        blocks = select(ground >= y, ints(landscape.stone), landscape.water if y <= SEA_LEVEL else AIR)
        if y <= HIGHEST_BEDROCK:
            salt = hash_position(world.core.seed, column.x, y, 16 * column.z + (row & 15))
            reach = (stir(lane_numbers() + salt) >> 16) * (HIGHEST_BEDROCK + 1) >> 16
            blocks = select(reach >= y, landscape.bedrock, blocks)
        store(states, row << 4, blocks)


@kernel
def _lay_soil(landscape: Landscape, column: Column, bottom: int, states: Array[u16]) -> None:
    for at in range(256):
        ground, soil = column.ground[at], landscape.soils[column.soils[at]]
        deepest = ground - (_FILLER_DEPTH if soil.base == AIR else _BASE_DEPTH)
        for y in range(max(deepest, bottom), min(ground, bottom + 15) + 1):
            states[(y - bottom) << 8 | at] = (
                soil.surface if y == ground else soil.filler if y >= ground - _FILLER_DEPTH else soil.base
            )
        if ground < SEA_LEVEL and bottom <= SEA_LEVEL < bottom + 16:
            states[(SEA_LEVEL - bottom) << 8 | at] = soil.water_top


@kernel
def generate_section(world: WorldState, column: Column, section: int, states: Array[u16]) -> None:
    landscape, bottom, hollows = world.landscape, 16 * section, Hollows()
    if world.core.terrain != Terrain.DEFAULT:
        _lay_flat(world, bottom, states)
        return
    _lay_rock(world, column, bottom, states)
    lay_ores(world, column, bottom, states)
    _lay_soil(landscape, column, bottom, states)
    if bottom <= column.highest_roof:
        find_hollows(world.core.seed, column, bottom, hollows)
        carve(landscape, hollows, bottom, states)
    build_plants(landscape, column, hollows, bottom, states)
    build_trees(landscape, column, bottom, states)
