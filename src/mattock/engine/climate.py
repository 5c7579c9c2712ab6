"""The shape and the climate of the land, as a pure function of seed and position."""

import math

from mattock.content.landscape import Biome, Choice, Climate, ClimateRange, Landscape, Trait
from mattock.jit import Array, inline, kernel
from mattock.jit.random import hash_position, unit_interval
from mattock.jit.simd import bits, load_floats

SEA_LEVEL = 62  # the top water block


@inline
def mix(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


@inline
def smooth_step(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@inline
def _slope(random: int, dx: float, dz: float) -> float:
    return ((random & 255) - 127.5) * dx + ((random >> 8 & 255) - 127.5) * dz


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


@inline
def _ridge(value: float) -> float:
    """Noise folded into sharp crests of 1, with rounded valleys of 0 between them."""
    return max(1 - 1.3 * abs(value), 0.0) ** 2


@kernel
def _mountain_height(seed: int, x: int, z: int) -> float:
    crest = _ridge(noise(seed, 12, x, z, 130.0))
    spurs = 20 * _ridge(noise(seed, 13, x, z, 47.0)) + 7 * noise(seed, 14, x, z, 14.0)
    return 12 + 52 * crest + (0.5 + 0.7 * crest) * spurs


@kernel
def sample_climate(seed: int, x: int, z: int, climate: Climate) -> None:
    """Everything but the slope. Rolling hills come first, and each other landform is blended over them."""
    detail, bends = noise(seed, 1, x, z, 19.0), noise(seed, 8, x, z, 70.0)
    patch = noise(seed, 9, x, z, 11.0)
    temperature = noise(seed, 2, x, z, 520.0) + 0.04 * bends + 0.015 * patch
    humidity = noise(seed, 3, x, z, 300.0) - 0.05 * bends - 0.03 * detail
    inland = noise(seed, 4, x, z, 760.0) + 0.09 * bends + 0.015 * detail + 0.25
    meander_x, meander_z = int(34 * bends + 3 * detail), int(34 * noise(seed, 16, x, z, 70.0))
    from_river = abs(noise(seed, 10, x + meander_x, z + meander_z, 430.0))

    hilliness = smooth_step(-0.3, 0.6, noise(seed, 5, x, z, 170.0))
    height = 67.5 + 3 * hilliness + (3 + 9 * hilliness) * noise(seed, 6, x, z, 56.0) + 1.4 * detail
    mountain = smooth_step(0.14, 0.6, noise(seed, 11, x, z, 400.0))
    mountain *= smooth_step(0.02, 0.3, inland) * smooth_step(0.02, 0.24, from_river)
    if mountain > 0:
        height += mountain * _mountain_height(seed, x, z)
    lowland = 1 - smooth_step(0.0, 0.14, mountain)
    marsh = smooth_step(0.24, 0.38, humidity) * smooth_step(-0.12, 0.0, temperature) * lowland
    marsh *= smooth_step(0.05, 0.14, inland)
    height = mix(height, 62.15 + 1.6 * detail + 1.1 * patch, marsh)

    lake = smooth_step(0.5, 0.9, noise(seed, 7, x, z, 75.0)) * lowland
    valley, channel = 1 - smooth_step(0.01, 0.1, from_river), 1 - smooth_step(0.0, 0.028, from_river)
    height = mix(mix(height, min(height, 63.2), valley), 57.5 + 2 * detail, max(channel, lake))
    coast = 62 + 50 * inland - smooth_step(0.0, 0.25, -inland) * (6 - 5 * detail)
    height = mix(min(max(coast, 38 + 5 * detail), height), height, smooth_step(0.02, 0.16, inland))

    traits = climate.traits
    traits[Trait.HEIGHT], traits[Trait.ALTITUDE] = height, height + 7 * patch + 8 * temperature
    traits[Trait.TEMPERATURE], traits[Trait.HUMIDITY] = temperature, humidity
    traits[Trait.INLAND], traits[Trait.PATCH] = inland, patch
    traits[Trait.RIVER], traits[Trait.MOUNTAIN], traits[Trait.MARSH] = max(channel, lake), mountain, marsh
    opening = smooth_step(0.36, 0.48, noise(seed, 15, x, z, 90.0))
    traits[Trait.OPENING] = opening * smooth_step(63.0, 67.0, height)


@inline
def _fits(climate: Climate, where: ClimateRange) -> bool:
    traits = load_floats(climate.traits, 0)
    return not bits(
        (traits < load_floats(where.least.traits, 0)) | (traits >= load_floats(where.limit.traits, 0))
    )


@kernel
def choose_biome(landscape: Landscape, climate: Climate) -> int:
    for row in range(len(landscape.biomes) - 1):
        if _fits(climate, landscape.biomes[row].where):
            return row
    return len(landscape.biomes) - 1


@kernel
def choose_soil(landscape: Landscape, biome: Biome, climate: Climate) -> int:
    for row in biome.soils[: biome.soil_count - 1]:
        if _fits(climate, landscape.soils[row].where):
            return row
    return biome.soils[biome.soil_count - 1]


@inline
def choose(choices: Array[Choice], random: int) -> int:
    """The chosen value, or -1."""
    roll = unit_interval(random)
    for choice in choices:
        if choice.threshold == 0:  # the end of the list
            break
        if roll < choice.threshold:
            return choice.value
    return -1
