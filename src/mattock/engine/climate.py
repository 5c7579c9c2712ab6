"""The shape and the climate of the land, as a pure function of seed and position."""

import math

from mattock.content.landscape import Climate, Landscape
from mattock.jit import inline, kernel
from mattock.jit.random import hash_position

SEA_LEVEL = 62  # the top water block


@inline
def mix(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


@inline
def smooth_step(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@inline
def _slope(bits: int, dx: float, dz: float) -> float:
    return ((bits & 255) - 127.5) * dx + ((bits >> 8 & 255) - 127.5) * dz


@kernel
def noise(seed: int, layer: int, x: int, z: int, wavelength: float) -> float:
    """Gradient noise, nearly always between -1 and 1, with a standard deviation of about 0.35."""
    shift = hash_position(seed, layer, 0, 0)  # else every layer of every world would be zero at the origin
    u, v = x / wavelength + (shift & 1023) / 1024, z / wavelength + (shift >> 10 & 1023) / 1024
    i, j = math.floor(u), math.floor(v)
    u, v = u - i, v - j
    across = u * u * (3 - 2 * u)
    near = mix(
        _slope(hash_position(seed, i, layer, j), u, v),
        _slope(hash_position(seed, i + 1, layer, j), u - 1, v),
        across,
    )
    far = mix(
        _slope(hash_position(seed, i, layer, j + 1), u, v - 1),
        _slope(hash_position(seed, i + 1, layer, j + 1), u - 1, v - 1),
        across,
    )
    return mix(near, far, v * v * (3 - 2 * v)) / 72


@kernel
def sample_climate(seed: int, x: int, z: int, climate: Climate) -> None:
    detail = noise(seed, 1, x, z, 19.0)
    climate.temperature = noise(seed, 2, x, z, 420.0) + 0.02 * detail
    climate.humidity = noise(seed, 3, x, z, 230.0) - 0.03 * detail
    hilliness = smooth_step(-0.3, 0.6, noise(seed, 5, x, z, 170.0))
    height = 67.5 + 3 * hilliness + (3 + 9 * hilliness) * noise(seed, 6, x, z, 56.0) + 1.4 * detail
    climate.height = mix(
        height, 57.0 + 2 * detail, smooth_step(0.42, 0.8, noise(seed, 7, x, z, 75.0))
    )  # lakes


@inline
def blend_climates(a: Climate, b: Climate, share: float, blend: Climate) -> None:
    blend.height = mix(a.height, b.height, share)
    blend.temperature = mix(a.temperature, b.temperature, share)
    blend.humidity = mix(a.humidity, b.humidity, share)
    blend.inland = mix(a.inland, b.inland, share)
    blend.river = mix(a.river, b.river, share)


@inline
def _at_most(a: Climate, b: Climate) -> bool:
    return (
        (a.height <= b.height)
        & (a.temperature <= b.temperature)
        & (a.humidity <= b.humidity)
        & (a.inland <= b.inland)
        & (a.river <= b.river)
    )


@kernel
def choose_biome(landscape: Landscape, climate: Climate) -> int:
    for row in range(len(landscape.biomes) - 1):
        biome = landscape.biomes[row]
        if _at_most(biome.least, climate) and _at_most(climate, biome.most):
            return row
    return len(landscape.biomes) - 1
