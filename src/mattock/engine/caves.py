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
from mattock.engine.survey import Survey, blend, ground_beside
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
    load_floats,
    load_ints,
    maximum,
    minimum,
    select,
    store,
)

LAVA_LEVEL = 10
HIGHEST_BEDROCK = 4
_CRUST = 11  # of rock and soil over the caves, away from openings; it keeps their faces out of most frames
_SEAL = 4  # the least that is left under water or loose soil
_TAPER = 3  # a cave narrows to nothing over this many blocks, under its roof and over the bedrock
_TUNNEL_RADIUS, _CAVERN_RADIUS = 0.095, 0.36  # in units of noise
_POINT = 3 * LANES
_PLANE = 5 * _POINT


class _Lattice(Struct):
    """The three fields, by y and then z. Planes lie where y + 1 is a multiple of 4."""

    fields: Annotated[Array[f32], 6 * _PLANE]  # the top layer reads a sixth plane, and gives it no weight


class Hollows(Struct):
    """Bit x of row `y + 1 << 4 | z` is set in a cave. It starts a layer under its section."""

    rows: Annotated[Array[u16], 17 * 16]


@inline
def stir(values: Ints) -> Ints:
    """A hash of each lane, whose high bits are the most random."""
    values = values * 0x2C9277B5
    return (values ^ values >> 15) * 0x5F356495


@inline
def _slope(random: Ints, dx: Floats, dy: float, dz: float) -> Floats:
    return (
        (floats(random >> 24) - 127.5) * dx
        + (floats(random >> 16 & 255) - 127.5) * dy
        + (floats(random >> 8 & 255) - 127.5) * dz
    )


@kernel
def _add_noise(salt: int, at: tuple[int, int, int], width: int, height: int, out: Array[f32]) -> None:
    """Gradient noise along a row. Positions count 65,536 to a wavelength, so none is too far out for it."""
    u = (lane_numbers() + at[0]) * (65536 // width) + (salt & 0xFFFF)
    v, w = at[1] * (65536 // height) + (salt >> 16 & 0xFFFF), at[2] * (65536 // width) + (salt >> 32 & 0xFFFF)
    dx, dy, dz = floats(u & 0xFFFF) * (1 / 65536), (v & 0xFFFF) / 65536, (w & 0xFFFF) / 65536
    east, up, south = dx * dx * (3 - 2 * dx), dy * dy * (3 - 2 * dy), dz * dz * (3 - 2 * dz)
    total = load_floats(out, 0)
    for corner in range(4):
        j, k = corner & 1, corner >> 1
        line = hash_position(salt, 0, (v >> 16) + j, (w >> 16) + k)
        before = _slope(stir((u >> 16) + line), dx, dy - j, dz - k)
        after = _slope(stir((u + 65536 >> 16) + line), dx - 1, dy - j, dz - k)
        weight = (up if j else 1 - up) * (south if k else 1 - south) / 80
        total = total + (before + (after - before) * east) * weight
    store(out, 0, total)


@kernel
def _sample_row(seed: int, x: int, y: int, z: int, out: Array[f32]) -> None:
    _add_noise(hash_position(seed, 1, -3, 0), (x, y, z), 13, 11, out)
    roughness = load_floats(out, 0) * 0.1
    for field in range(3):
        store(out, field * LANES, roughness)
    _add_noise(hash_position(seed, 2, -3, 0), (x, y, z), 80, 32, out)
    _add_noise(hash_position(seed, 3, -3, 0), (x, y, z), 60, 70, out[LANES:])
    _add_noise(hash_position(seed, 4, -3, 0), (x, y, z), 72, 50, out[2 * LANES :])


@inline
def _field(lattice: _Lattice, field: int, layer: int, z: int) -> Floats:
    first, fields = (layer >> 2) * _PLANE + (z >> 2) * _POINT + field * LANES, lattice.fields
    south = (z & 3) * 0.25
    below = blend(load_floats(fields, first), load_floats(fields, first + _POINT), south)
    above = blend(load_floats(fields, first + _PLANE), load_floats(fields, first + _PLANE + _POINT), south)
    return blend(below, above, (layer & 3) * 0.25)


@inline
def _hollow_row(lattice: _Lattice, layer: int, z: int, scale: Floats) -> int:
    """`scale` shrinks the caves, from 1 down to 0."""
    sheet = _field(lattice, 0, layer, z)
    wall, other_wall = _field(lattice, 1, layer, z) * 1.5, _field(lattice, 2, layer, z) * 1.7
    narrow = scale * _TUNNEL_RADIUS
    wide = scale * minimum(maximum(other_wall * 0.8 - 0.5, _TUNNEL_RADIUS), _CAVERN_RADIUS)
    return bits(
        (sheet * sheet + wall * wall < wide * wide)
        | (sheet * sheet + other_wall * other_wall < narrow * narrow)
    )


@inline
def natural_roof(ground: int, opening: float) -> int:
    """Caves stay below this height."""
    return ground - _CRUST + int((_CRUST + _TAPER + 1) * opening)


@kernel
def may_be_cave(seed: int, x: int, y: int, z: int) -> bool:
    """Whether a block would be hollow if there were no roof."""
    lattice, layer = _Lattice(), y + 1 & 3
    for corner in range(4):
        up, south = corner & 1, corner >> 1
        out = lattice.fields[up * _PLANE + south * _POINT :]
        _sample_row(seed, x & ~15, y - layer + 4 * up, (z & ~3) + 4 * south, out)
    return _hollow_row(lattice, layer, z & 3, floats(1.0)) >> (x & 15) & 1 == 1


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
    for point in range(5 * ((layers + 6) >> 2)):
        y, z = bottom - 1 + 4 * (point // 5), 16 * column.z + 4 * (point % 5)
        _sample_row(seed, 16 * column.x, y, z, lattice.fields[point * _POINT :])
    for row in range(16 * layers):
        y, z = bottom - 1 + (row >> 4), row & 15
        room = minimum(load_ints(column.roofs, z << 4) - y, min(y - HIGHEST_BEDROCK, _TAPER))
        hollows.rows[row] = _hollow_row(lattice, row >> 4, z, floats(maximum(room, 0)) * (1 / _TAPER))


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
