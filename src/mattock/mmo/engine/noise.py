"""Simplex noise, and the blend of its layers that gives a map its heights."""

import math

from mattock.jit import Array, Pool, Struct, f32, i32, inline, kernel, u8

# Ken Perlin's permutation, from his reference implementation of improved noise.
PERMUTATION = bytes.fromhex(
    "97a0895b5a0f830dc95f6035c2e907e18c24671e458e086325f0150a17be0694f778ea4b001ac53e5efcdbcb75230b20"
    "39b12158ed953857ae147d88aba844af4aa547868b301ba64d929ee7536fe57a3cd385e6dc695c29372ef528f4668f36"
    "41193fa101d85049d14c84bbd05912a9c8c4878274bc9f56a4646dc6adba034034d9e2fa7c7b05ca2693767eff5255d4"
    "cfce3be32f103a11b6bd1c2adfb7aad577f898022c9aa346dd99659ba72bac09811627fd13626c6e4f71e0e8b2b97068"
    "daf661e4fb22f2c1eed2900cbfb3a2f1513391ebf90eef6b31c0d61fb5c76a9db854ccb07379322d7f0496fe8aeccd5d"
    "de72431d1848f38d80c34e42d73d9cb4"
)
_SKEW = (math.sqrt(3.0) - 1) / 2
_UNSKEW = (3 - math.sqrt(3.0)) / 6
_SLOPE_X = (1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0)
_SLOPE_Y = (1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 1.0, -1.0)


class Lattice(Struct):
    """The slope at each of the 256 × 256 points after which the noise repeats."""

    slopes: Pool[f32]  # x and y in turn


@kernel
def fill_lattice(lattice: Lattice, permutation: Array[u8]) -> None:
    for point in range(256 * 256):
        choice = permutation[(point & 255) + permutation[point >> 8] & 255] % 12
        lattice.slopes[2 * point], lattice.slopes[2 * point + 1] = _SLOPE_X[choice], _SLOPE_Y[choice]


@inline
def _corner(slopes: Array[f32], cell_x: int, cell_y: int, x: float, y: float) -> float:
    point = 2 * ((cell_y & 255) << 8 | cell_x & 255)
    closeness = max(0.5 - x * x - y * y, 0.0) ** 2
    return closeness * closeness * (slopes[point] * x + slopes[point + 1] * y)


@inline
def _simplex_noise(slopes: Array[f32], x: float, y: float) -> float:
    skew = (x + y) * _SKEW
    cell_x, cell_y = math.floor(x + skew), math.floor(y + skew)
    unskew = (cell_x + cell_y) * _UNSKEW
    x, y = x - (cell_x - unskew), y - (cell_y - unskew)
    right = int(x > y)
    near = _corner(slopes, cell_x, cell_y, x, y)
    middle = _corner(
        slopes, cell_x + right, cell_y + 1 - right, x - right + _UNSKEW, y - (1 - right) + _UNSKEW
    )
    far = _corner(slopes, cell_x + 1, cell_y + 1, x - 1 + 2 * _UNSKEW, y - 1 + 2 * _UNSKEW)
    return 70 * (near + middle + far)


@kernel
def fill_noise(
    lattice: Lattice, values: Array[float], size: int, left: float, top: float, frequency: float
) -> None:
    slopes = lattice.slopes
    for row in range(size):
        for col in range(size):
            values[row * size + col] = _simplex_noise(slopes, left + frequency * col, top + frequency * row)


@kernel
def add_layer(
    total: Array[float],
    noise: Array[float],
    weights: Array[float],
    layer: int,
    rim: Array[float],
    ring: Array[i32],
    patch: Array[i32],
) -> None:
    """A tile's weight comes from its ring near the rim of the map, and from its patch near the middle."""
    for tile in range(len(total)):
        by_ring = ring[tile] + layer if ring[tile] >= 0 else 0
        place = int(rim[tile] * by_ring + (1 - rim[tile]) * (patch[tile] + layer))
        total[tile] += weights[place if place >= 0 else len(weights) - 1] * noise[tile]
