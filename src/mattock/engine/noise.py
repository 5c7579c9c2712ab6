"""Gradient noise, 16 values at a time. It lies between about -1 and 1, with a deviation of about 0.35.

Positions are integers that count `CELL` to a wavelength and wrap, so none is too far out to be exact.
"""

from mattock.jit import Array, f32, inline, kernel
from mattock.jit.random import hash_position
from mattock.jit.simd import LANES, Floats, Ints, floats, lane_numbers, load_floats, store

CELL = 1 << 16
ROW_SPACING = 4
PLANE_ROWS = 5


@inline
def stir(values: Ints) -> Ints:
    """A hash of each lane, whose high bits are the most random."""
    values = (values ^ values >> 16) * 0x2C9277B5
    return (values ^ values >> 15) * 0x5F356495


@inline
def blend(a: Floats, b: Floats, share: float) -> Floats:
    return a + (b - a) * share


@inline
def _gradient(random: Ints, axis: int) -> Floats:
    return floats(random >> 24 - 8 * axis & 255) - 127.5


@inline
def _ease(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


@inline
def _corner(salts: Ints, u: Ints, v: Ints, du: Floats, dv: Floats) -> Floats:
    random = stir((u >> 16 | v & -CELL) ^ salts)
    return _gradient(random, 0) * du + _gradient(random, 1) * dv


@inline
def flat_noise(seed: int, x: int, z: int, steps: Ints) -> Floats:
    """A separate 2D noise in each lane, whose wavelength is `CELL / steps`."""
    key = hash_position(seed, 0, 0, 0)
    salts, shifts = stir(lane_numbers() + key), stir(lane_numbers() + (key >> 32))
    u, v = steps * x + shifts, steps * z + (shifts >> 16)  # else all would be zero at the origin
    du, dv = floats(u & CELL - 1) * (1 / CELL), floats(v & CELL - 1) * (1 / CELL)
    near, far = _corner(salts, u, v, du, dv), _corner(salts, u, v + CELL, du, dv - 1)
    near += (_corner(salts, u + CELL, v, du - 1, dv) - near) * _ease(du)
    far += (_corner(salts, u + CELL, v + CELL, du - 1, dv - 1) - far) * _ease(du)
    return (near + (far - near) * _ease(dv)) * (1 / 72)


@inline
def _influence(offset: int) -> tuple[float, float]:
    """An offset from a corner in wavelengths, and the weight of the corner there."""
    distance = min(abs(offset), CELL) / CELL
    return offset / CELL, 1 - distance * distance * (3 - 2 * distance)


@kernel
def solid_noise(
    salt: int, corner: tuple[int, int, int], planes: int, wavelengths: tuple[int, int], out: Array[f32]
) -> None:
    """Add 3D noise to `out`: level planes of `PLANE_ROWS` rows along x, with `ROW_SPACING` between both.

    The wavelengths are across and up. A row's values do not depend on which other rows are asked for.
    """
    across, up = CELL // wavelengths[0], CELL // wavelengths[1]
    u = (lane_numbers() + corner[0]) * across + (salt & CELL - 1)
    v, w = corner[1] * up + (salt >> 16 & CELL - 1), corner[2] * across + (salt >> 32 & CELL - 1)
    du = floats(u & CELL - 1) * (1 / CELL)
    west, east = (1 - _ease(du)) * (1 / 80), _ease(du) * (1 / 80)
    # Each line of corners along x is blended once, and then shared among the rows around it.
    for j in range(v >> 16, (v + ROW_SPACING * (planes - 1) * up >> 16) + 2):
        for k in range(w >> 16, (w + ROW_SPACING * (PLANE_ROWS - 1) * across >> 16) + 2):
            line = hash_position(salt, 0, j, k)
            before, after = stir((u >> 16) + line), stir((u + CELL >> 16) + line)
            value = _gradient(before, 0) * du * west + _gradient(after, 0) * (du - 1) * east
            along_y = _gradient(before, 1) * west + _gradient(after, 1) * east
            along_z = _gradient(before, 2) * west + _gradient(after, 2) * east
            for plane in range(planes):
                dy, y_weight = _influence(v + ROW_SPACING * plane * up - j * CELL)
                level, tilt = (value + along_y * dy) * y_weight, along_z * y_weight
                for row in range(PLANE_ROWS):
                    dz, z_weight = _influence(w + ROW_SPACING * row * across - k * CELL)
                    at = (plane * PLANE_ROWS + row) * LANES
                    store(out, at, load_floats(out, at) + (level + tilt * dz) * z_weight)
