"""Hollows out caves.

Three fields of 3D noise decide them. The first is zero on gently sloping sheets, and the other two on upright
walls. A tunnel follows each line where a sheet meets a wall, so the tunnels of a sheet cross one another.
Caverns are stretches where a tunnel swells. The fields are sampled for whole rows along x, at every fourth
y and z, and blended in between.
"""

from typing import Annotated

from mattock.content.landscape import Landscape
from mattock.content.rules import AIR
from mattock.engine.cache import Column
from mattock.engine.climate import SEA_LEVEL
from mattock.engine.hash_layers import CAVE_LAYER
from mattock.engine.noise import PLANE_ROWS, blend, solid_noise
from mattock.engine.survey import Survey, ground_beside
from mattock.jit import Array, Struct, f32, inline, kernel, u8, u16
from mattock.jit.random import hash_position
from mattock.jit.simd import (
    LANES,
    Floats,
    bits,
    floats,
    ints,
    lane_numbers,
    load_floats,
    load_ints,
    maximum,
    minimum,
    select,
    store,
)

LAVA_LEVEL = 10
HIGHEST_BEDROCK = 4
_CRUST = 12  # of rock and soil over the caves, away from openings; it keeps their faces out of most frames
_SEAL = 4  # the least that is left under water or loose soil
_TAPER = 3  # a cave narrows to nothing over this many blocks, under its roof and over the bedrock
_TUNNEL_RADIUS, _CAVERN_RADIUS = 0.095, 0.36  # in units of noise
_PLANE = PLANE_ROWS * LANES
_FIELD = 6 * _PLANE  # a section's top layer reads a sixth plane, and gives it no weight


class _Lattice(Struct):
    """Rows of each field, by y and then z. Planes lie where y + 1 is a multiple of 4."""

    sheet: Annotated[Array[f32], _FIELD]
    wall: Annotated[Array[f32], _FIELD]
    other_wall: Annotated[Array[f32], _FIELD]


class _OpenSky(Struct):
    roofs: Annotated[Array[u8], 256]


class Hollows(Struct):
    """Bit x of row `y + 1 << 4 | z` is set in a cave. It starts a layer under its section."""

    rows: Annotated[Array[u16], 20 * 16]  # whole groups of four layers, of which 17 count


@kernel
def _sample_fields(seed: int, corner: tuple[int, int, int], planes: int, lattice: _Lattice) -> None:
    solid_noise(hash_position(seed, 0, CAVE_LAYER, 0), corner, planes, (14, 13), lattice.sheet)
    for at in range(0, planes * _PLANE, LANES):
        roughness = load_floats(lattice.sheet, at) * 0.11
        store(lattice.sheet, at, roughness)
        store(lattice.wall, at, roughness)
        store(lattice.other_wall, at, roughness)
    solid_noise(hash_position(seed, 1, CAVE_LAYER, 0), corner, planes, (80, 32), lattice.sheet)
    solid_noise(hash_position(seed, 2, CAVE_LAYER, 0), corner, planes, (56, 70), lattice.wall)
    solid_noise(hash_position(seed, 3, CAVE_LAYER, 0), corner, planes, (64, 50), lattice.other_wall)


@inline
def _row_of(field: Array[f32], plane: int, z: int) -> Floats:
    first = plane * _PLANE + (z >> 2) * LANES
    return blend(load_floats(field, first), load_floats(field, first + LANES), (z & 3) * 0.25)


@kernel
def _hollow_out(lattice: _Lattice, roofs: Array[u8], bottom: int, layers: int, hollows: Hollows) -> None:
    for z in range(16):
        roof = floats(load_ints(roofs, z << 4))
        for plane in range(layers + 3 >> 2):
            sheets = _row_of(lattice.sheet, plane, z), _row_of(lattice.sheet, plane + 1, z)
            walls = _row_of(lattice.wall, plane, z), _row_of(lattice.wall, plane + 1, z)
            others = _row_of(lattice.other_wall, plane, z), _row_of(lattice.other_wall, plane + 1, z)
            for step in range(4):
                layer, up = 4 * plane + step, step * 0.25
                sheet = blend(sheets[0], sheets[1], up)
                wall, other = blend(walls[0], walls[1], up) * 1.5, blend(others[0], others[1], up) * 1.7
                y = bottom - 1 + layer
                scale = maximum(minimum(roof - y, min(y - HIGHEST_BEDROCK, _TAPER)), 0) * (1 / _TAPER)
                wide = scale * minimum(maximum(other * 0.8 - 0.5, _TUNNEL_RADIUS), _CAVERN_RADIUS)
                narrow, height = scale * _TUNNEL_RADIUS, sheet * sheet
                hollows.rows[layer << 4 | z] = bits(
                    (height + wall * wall < wide * wide) | (height + other * other < narrow * narrow)
                )


@inline
def natural_roof(ground: int, opening: float) -> int:
    """Caves stay below this height."""
    return ground - _CRUST + int((_CRUST + _TAPER + 1) * opening)


@kernel
def may_be_cave(seed: int, x: int, y: int, z: int) -> bool:
    """Whether a block would be hollow if there were no roof."""
    lattice, hollows, sky, bottom = _Lattice(), Hollows(), _OpenSky(), y + 1 & ~3
    sky.roofs[(z & 15) << 4 | x & 15] = 255
    _sample_fields(seed, (x & ~15, bottom - 1, z & ~15), 2, lattice)
    _hollow_out(lattice, sky.roofs, bottom, 4, hollows)
    return hollows.rows[y + 1 - bottom << 4 | z & 15] >> (x & 15) & 1 == 1


@kernel
def plan_roofs(landscape: Landscape, column: Column, survey: Survey) -> None:
    column.highest_roof = 0
    for at in range(256):
        ground = column.ground[at]
        roof, lowest = natural_roof(ground, survey.openings[at]), min(ground, ground_beside(survey, at)[0])
        if lowest < SEA_LEVEL or landscape.soils[column.soils[at]].sealed:
            roof = min(roof, lowest - _SEAL)
        column.roofs[at], column.highest_roof = roof, max(column.highest_roof, roof)


@kernel
def find_hollows(seed: int, column: Column, bottom: int, hollows: Hollows) -> None:
    lattice, layers = _Lattice(), min(column.highest_roof - bottom + 1, 17)
    _sample_fields(seed, (16 * column.x, bottom - 1, 16 * column.z), layers + 6 >> 2, lattice)
    _hollow_out(lattice, column.roofs, bottom, layers, hollows)


@kernel
def carve(landscape: Landscape, hollows: Hollows, bottom: int, states: Array[u16]) -> None:
    for row in range(256):
        below, here = hollows.rows[row], hollows.rows[row + 16]
        if below | here:
            blocks = load_ints(states, row << 4)
            hanging = (blocks == landscape.gravel) & (ints(below) >> lane_numbers() & 1 == 1)
            filling = landscape.lava if bottom + (row >> 4) <= LAVA_LEVEL else AIR
            blocks = select(hanging, landscape.stone, blocks)
            store(states, row << 4, select(ints(here) >> lane_numbers() & 1 == 1, filling, blocks))
