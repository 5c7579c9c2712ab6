"""Maps a chunk's ground, biomes and soils, by sampling the climate every fourth block and blending."""

import math
from typing import Annotated

from mattock.content.landscape import Climate, Trait
from mattock.engine.cache import TREE_CELLS, Column
from mattock.engine.climate import choose_biome, choose_soil, sample_climate
from mattock.engine.noise import blend
from mattock.engine.state import WorldState
from mattock.jit import Array, Struct, f32, inline, kernel, u8
from mattock.jit.simd import lane_numbers, load_floats, select, store

_LATTICE = TREE_CELLS + 1
_BORDERED = 18


class Survey(Struct):
    """What planning a chunk needs to know, of it and of the land around it."""

    points: Annotated[Array[Climate], _LATTICE**2]  # from 4 blocks before the chunk to 4 after it
    ground: Annotated[Array[u8], _BORDERED**2]  # from 1 before to 1 after
    openings: Annotated[Array[f32], 256]


@inline
def climate_at(survey: Survey, x: int, z: int, climate: Climate) -> None:
    """At chunk coordinates from -4 to 19."""
    first, east, south = ((z >> 2) + 1) * _LATTICE + (x >> 2) + 1, (x & 3) / 4, (z & 3) / 4
    a, b = survey.points[first].traits, survey.points[first + 1].traits
    c, d = survey.points[first + _LATTICE].traits, survey.points[first + _LATTICE + 1].traits
    near = blend(load_floats(a, 0), load_floats(b, 0), east)
    far = blend(load_floats(c, 0), load_floats(d, 0), east)
    twist = a[Trait.HEIGHT] - b[Trait.HEIGHT] - c[Trait.HEIGHT] + d[Trait.HEIGHT]
    rise_east = b[Trait.HEIGHT] - a[Trait.HEIGHT] + twist * south
    rise_south = c[Trait.HEIGHT] - a[Trait.HEIGHT] + twist * east
    slope = math.sqrt(rise_east * rise_east + rise_south * rise_south) / 4
    store(climate.traits, 0, select(lane_numbers() == Trait.SLOPE.value, slope, blend(near, far, south)))


@inline
def ground_beside(survey: Survey, at: int) -> tuple[int, int]:
    """The lowest and the highest ground of the four columns beside one."""
    middle, ground = ((at >> 4) + 1) * _BORDERED + (at & 15) + 1, survey.ground
    beside = ground[middle - 1], ground[middle + 1], ground[middle - _BORDERED], ground[middle + _BORDERED]
    return min(beside), max(beside)


@kernel
def survey_column(world: WorldState, column: Column, survey: Survey) -> None:
    landscape, climate = world.landscape, Climate()
    for point in range(_LATTICE**2):
        x, z = 16 * column.x + 4 * (point % _LATTICE - 1), 16 * column.z + 4 * (point // _LATTICE - 1)
        sample_climate(world.core.seed, x, z, survey.points[point])
    column.highest_ground = 0
    for z in range(-1, 17):
        for x in range(-1, 17):
            climate_at(survey, x, z, climate)
            ground = int(climate.traits[Trait.HEIGHT])
            survey.ground[(z + 1) * _BORDERED + x + 1] = ground
            if (x | z) & ~15:
                continue
            at, biome = z << 4 | x, choose_biome(landscape, climate)
            column.ground[at], column.biomes[at] = ground, biome
            column.soils[at] = choose_soil(landscape, landscape.biomes[biome], climate)
            column.highest_ground = max(column.highest_ground, ground)
            survey.openings[at] = climate.traits[Trait.OPENING]
