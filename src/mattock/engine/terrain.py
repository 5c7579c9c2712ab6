"""Generates a chunk's surface, and then any of its sections, from the seed alone."""

from typing import Annotated

from mattock.content.landscape import Choice, Climate, Crown, Species
from mattock.content.rules import AIR
from mattock.engine.cache import TREE_CELLS, Column, Tree
from mattock.engine.climate import SEA_LEVEL, blend_climates, choose_biome, sample_climate
from mattock.engine.state import Terrain, WorldState
from mattock.jit import Array, Struct, inline, kernel, u16
from mattock.jit.random import hash_position, unit_interval
from mattock.jit.simd import ints, lane_numbers, load_ints, select, store

_LATTICE = TREE_CELLS + 1
_TREE_LAYER, _PLANT_LAYER = -1, -2  # heights that no block has, to keep these hashes apart
_FLAT_GROUND = 3
_WIDEST_CROWN = 3


class _ClimateLattice(Struct):
    """The climate at every fourth block, from 4 before a chunk to 4 after it."""

    points: Annotated[Array[Climate], _LATTICE**2]


@kernel
def _interpolate(lattice: _ClimateLattice, x: int, z: int, climate: Climate) -> None:
    first = ((z >> 2) + 1) * _LATTICE + (x >> 2) + 1
    points, far = lattice.points, Climate()
    blend_climates(points[first], points[first + 1], (x & 3) / 4, climate)
    blend_climates(points[first + _LATTICE], points[first + _LATTICE + 1], (x & 3) / 4, far)
    blend_climates(climate, far, (z & 3) / 4, climate)


@inline
def _choose(choices: Array[Choice], bits: int) -> int:
    """The chosen value, or -1."""
    roll = unit_interval(bits)
    for choice in choices:
        if roll < choice.threshold:
            return choice.value
    return -1


@kernel
def _plan_trees(world: WorldState, column: Column, lattice: _ClimateLattice) -> int:
    """List the trees that reach into a chunk, and return the height of the tallest."""
    climate, top = Climate(), 0
    for cell in range(TREE_CELLS**2):
        x, z = 4 * (cell % TREE_CELLS - 1), 4 * (cell // TREE_CELLS - 1)
        shape = hash_position(world.core.seed, 16 * column.x + x, _TREE_LAYER, 16 * column.z + z)
        x, z = x + (shape & 15) % 3, z + (shape >> 4 & 15) % 3  # never 3, so trunks do not touch
        if min(x, z) < -_WIDEST_CROWN or max(x, z) > 15 + _WIDEST_CROWN:
            continue
        _interpolate(lattice, x, z, climate)
        row = _choose(world.landscape.biomes[choose_biome(world.landscape, climate)].trees, shape)
        if row < 0 or climate.height < SEA_LEVEL:
            continue
        tree, species = column.trees[column.tree_count], world.landscape.species[row]
        column.tree_count += 1
        tree.x, tree.y, tree.z, tree.species, tree.shape = x, int(climate.height) + 1, z, row, shape >> 16
        tree.trunk = species.shortest + (shape >> 8 & 255) % (species.tallest - species.shortest + 1)
        top = max(top, tree.y + tree.trunk)
    return top


@kernel
def plan_column(world: WorldState, column: Column) -> None:
    """Fill in the ground heights, biomes and trees of the chunk at `column.x, column.z`."""
    column.tree_count = 0
    if world.core.terrain != Terrain.DEFAULT:
        column.section_count = world.core.terrain == Terrain.FLAT
        for at in range(256):
            column.ground[at] = _FLAT_GROUND * column.section_count
            column.biomes[at] = len(world.landscape.biomes) - 1
        return
    lattice, climate = _ClimateLattice(), Climate()
    for point in range(_LATTICE**2):
        x, z = 16 * column.x + 4 * (point % _LATTICE - 1), 16 * column.z + 4 * (point // _LATTICE - 1)
        sample_climate(world.core.seed, x, z, lattice.points[point])
    top = max(SEA_LEVEL + 1, _plan_trees(world, column, lattice))
    for at in range(256):
        _interpolate(lattice, at & 15, at >> 4, climate)
        column.ground[at], column.biomes[at] = int(climate.height), choose_biome(world.landscape, climate)
        top = max(top, column.ground[at] + 3)  # room for a plant
    column.section_count = (top >> 4) + 1


@inline
def _crown_radius(species: Species, depth: int, trunk: int) -> int:
    """Of the layer `depth` blocks under the topmost leaves; -1 where there are none."""
    if species.crown == Crown.CONE:
        if depth > trunk - 2:
            return -1
        return 0 if depth == 0 else 1 + (depth > 2 and depth % 2 == 1)
    if depth > 3:
        return -1
    return 1 + (depth >> 1) + (species.crown == Crown.BROAD)


@kernel
def _grow_tree(tree: Tree, species: Species, bottom: int, states: Array[u16]) -> None:
    top = tree.y + tree.trunk
    for y in range(max(tree.y, bottom), min(top, bottom + 15) + 1):
        radius = _crown_radius(species, top - y, tree.trunk)
        for z in range(max(tree.z - radius, 0), min(tree.z + radius, 15) + 1):
            for x in range(max(tree.x - radius, 0), min(tree.x + radius, 15) + 1):
                if radius > 0 and abs(x - tree.x) == radius and abs(z - tree.z) == radius:
                    corner = 4 * (top - y) + 2 * (x > tree.x) + (z > tree.z)
                    if y == top or species.crown == Crown.CONE or tree.shape >> (corner & 31) & 1:
                        continue
                at = (y - bottom) << 8 | z << 4 | x
                if states[at] == AIR:
                    states[at] = species.leaves
        if y < top and 0 <= tree.x < 16 and 0 <= tree.z < 16:
            states[(y - bottom) << 8 | tree.z << 4 | tree.x] = species.log


@kernel
def _cover_ground(world: WorldState, column: Column, bottom: int, states: Array[u16]) -> None:
    """Lay soil, ice and plants over the bare stone and water."""
    for at in range(256):
        ground, biome = column.ground[at], world.landscape.biomes[column.biomes[at]]
        flooded = ground < SEA_LEVEL
        for y in range(max(ground - 3, bottom), min(ground, bottom + 15) + 1):
            states[(y - bottom) << 8 | at] = (
                biome.bed if flooded else biome.filler if y < ground else biome.surface
            )
        if flooded and bottom <= SEA_LEVEL < bottom + 16:
            states[(SEA_LEVEL - bottom) << 8 | at] = biome.water_top
        if not flooded and bottom <= ground + 1 < bottom + 16:
            x, z = 16 * column.x + (at & 15), 16 * column.z + (at >> 4)
            plant = _choose(biome.plants, hash_position(world.core.seed, x, _PLANT_LAYER, z))
            states[(ground + 1 - bottom) << 8 | at] = max(plant, AIR)


@kernel
def generate_section(world: WorldState, column: Column, section: int, states: Array[u16]) -> None:
    landscape, bottom = world.landscape, 16 * section
    for row in range(256):
        y, ground = bottom + (row >> 4), load_ints(column.ground, (row & 15) << 4)
        if world.core.terrain == Terrain.DEFAULT:
            blocks = select(ground >= y, ints(landscape.stone), landscape.water if y <= SEA_LEVEL else AIR)
        elif world.core.terrain == Terrain.FLAT and y <= _FLAT_GROUND:
            blocks = ints(landscape.grass if y == _FLAT_GROUND else landscape.dirt)
        else:
            blocks = ints(AIR)
        is_floor = y == 0 and world.core.terrain != Terrain.VOID
        store(states, row << 4, select(lane_numbers() < 16 * is_floor, landscape.bedrock, blocks))
    if world.core.terrain == Terrain.DEFAULT:
        _cover_ground(world, column, bottom, states)
        for tree in column.trees[: column.tree_count]:
            _grow_tree(tree, landscape.species[tree.species], bottom, states)
