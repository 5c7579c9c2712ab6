"""The shape and the climate of the land, as a pure function of seed and position."""

from enum import IntEnum
from typing import Annotated

from mattock.content.landscape import Biome, Choice, Climate, ClimateRange, Landscape, Trait
from mattock.engine.noise import CELL, flat_noise
from mattock.jit import Array, Struct, f32, inline, kernel
from mattock.jit.simd import LANES, bits, ints, lane_numbers, load_floats, select, store

SEA_LEVEL = 62  # the top water block


class _Noise(IntEnum):
    """The lane of each noise that the land is made from."""

    CONTINENTS = 0
    TEMPERATURE = 1
    RIVERS = 2
    RANGES = 3
    HUMIDITY = 4
    HILLINESS = 5
    CRESTS = 6
    OPENINGS = 7
    LAKES = 8
    BORDERS = 9
    MEANDERS = 10
    HILLS = 11
    SPURS = 12
    DETAIL = 13
    CRAGS = 14
    PATCHES = 15


_WAVELENGTHS = (760, 520, 430, 400, 300, 170, 130, 100, 75, 70, 62, 56, 47, 19, 14, 11)  # by lane


class _Noises(Struct):
    values: Annotated[Array[f32], LANES]


@inline
def mix(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


@inline
def smooth_step(low: float, high: float, value: float) -> float:
    share = min(max((value - low) * (1 / (high - low)), 0.0), 1.0)  # the reciprocal is a constant
    return share * share * (3 - 2 * share)


@kernel
def _sample_noises(seed: int, x: int, z: int, values: Array[f32]) -> None:
    steps = ints(0)
    for lane, wavelength in enumerate(_WAVELENGTHS):  # compiles to a constant
        steps = select(lane_numbers() == lane, CELL // wavelength, steps)
    store(values, 0, flat_noise(seed, x, z, steps))


@inline
def _ridge(value: float) -> float:
    """Noise folded into sharp crests of 1, with rounded valleys of 0 between them."""
    return max(1 - 1.3 * abs(value), 0.0) ** 2


@inline
def _mountain_height(noise: Array[f32]) -> float:
    crest, spurs = _ridge(noise[_Noise.CRESTS]), 20 * _ridge(noise[_Noise.SPURS]) + 7 * noise[_Noise.CRAGS]
    return 12 + 52 * crest + (0.5 + 0.7 * crest) * spurs


@kernel
def sample_climate(seed: int, x: int, z: int, climate: Climate) -> None:
    """Everything but the slope. Rolling hills come first, and each other landform is blended over them."""
    noise = _Noises().values
    _sample_noises(seed, x, z, noise)
    detail, borders, patch = noise[_Noise.DETAIL], noise[_Noise.BORDERS], noise[_Noise.PATCHES]
    temperature = noise[_Noise.TEMPERATURE] + 0.05 * borders + 0.015 * patch
    humidity = noise[_Noise.HUMIDITY] - 0.05 * borders - 0.03 * detail
    inland = noise[_Noise.CONTINENTS] + 0.09 * borders + 0.015 * detail + 0.25
    from_river = abs(noise[_Noise.RIVERS] + 0.11 * noise[_Noise.MEANDERS] + 0.008 * detail)

    hilliness = smooth_step(-0.3, 0.6, noise[_Noise.HILLINESS])
    height = 67.5 + 3 * hilliness + (3 + 9 * hilliness) * noise[_Noise.HILLS] + 1.4 * detail
    mountain = smooth_step(0.14, 0.6, noise[_Noise.RANGES]) * smooth_step(0.02, 0.3, inland)
    mountain *= smooth_step(0.03, 0.26, abs(noise[_Noise.RIVERS]))
    height += mountain * _mountain_height(noise)
    lowland = 1 - smooth_step(0.0, 0.14, mountain)
    marsh = smooth_step(0.26, 0.4, humidity) * smooth_step(-0.06, 0.06, temperature)
    marsh *= lowland * smooth_step(0.05, 0.14, inland)
    height = mix(height, 62.15 + 1.6 * detail + 1.1 * patch, marsh)

    lake = smooth_step(0.5, 0.9, noise[_Noise.LAKES]) * lowland
    valley, river = 1 - smooth_step(0.01, 0.1, from_river), max(1 - smooth_step(0.0, 0.03, from_river), lake)
    height = mix(mix(height, min(height, 63.2), valley), 57.5 + 2 * detail, river)
    coast = 62 + 50 * inland - smooth_step(0.0, 0.25, -inland) * (6 - 5 * detail)
    height = mix(min(max(coast, 38 + 5 * detail), height), height, smooth_step(0.02, 0.16, inland))

    traits = climate.traits
    traits[Trait.HEIGHT], traits[Trait.ALTITUDE] = height, height + 7 * patch + 8 * temperature
    traits[Trait.TEMPERATURE], traits[Trait.HUMIDITY] = temperature, humidity
    traits[Trait.INLAND], traits[Trait.PATCH] = inland, patch
    traits[Trait.RIVER], traits[Trait.MOUNTAIN], traits[Trait.MARSH] = river, mountain, marsh
    traits[Trait.OPENING] = smooth_step(0.22, 0.34, noise[_Noise.OPENINGS]) * smooth_step(63.0, 66.0, height)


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


@inline
def choose_soil(landscape: Landscape, biome: Biome, climate: Climate) -> int:
    for row in biome.soils[: biome.soil_count - 1]:
        if _fits(climate, landscape.soils[row].where):
            return row
    return biome.soils[biome.soil_count - 1]


@inline
def choose_by_roll(choices: Array[Choice], roll: float) -> int:
    """The chosen value, or -1."""
    for choice in choices:
        if choice.threshold == 0:  # the end of the list
            break
        if roll < choice.threshold:
            return choice.value
    return -1
