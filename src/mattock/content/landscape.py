"""What the terrain generator builds with: biomes, soils, plants and ores."""

from enum import IntEnum
from typing import Annotated

from mattock.jit import Array, Pool, Struct, f32, u8, u16
from mattock.jit.simd import LANES

MAX_CHOICES = 12


class Trait(IntEnum):
    """One number of a `Climate`."""

    HEIGHT = 0  # of the ground
    ALTITUDE = 1  # the height, give or take a few blocks, for ragged snow lines
    SLOPE = 2  # blocks up for each block along
    TEMPERATURE = 3  # these four lie between about -1 and 1
    HUMIDITY = 4
    INLAND = 5  # 0 at the coast
    PATCH = 6  # changes within a few blocks
    RIVER = 7  # these four go from 0 outside such a place to 1 in its middle; lakes count as rivers
    MOUNTAIN = 8
    MARSH = 9
    OPENING = 10  # where caves may come up to the surface


class Crown(IntEnum):
    ROUND = 0
    CONE = 1
    BROAD = 2


class Site(IntEnum):
    """Where a plant can grow."""

    LAND = 0
    SHORE = 1  # on land, with water beside the block below
    CLEARING = 2  # on land, with no ground and none of its kind beside it
    AFLOAT = 3
    BED = 4


class Climate(Struct):
    traits: Annotated[Array[f32], LANES]  # one vector, so that all are blended or compared at once


class ClimateRange(Struct):
    least: Climate
    limit: Climate  # not included


class Species(Struct):
    log: u16
    leaves: u16
    crown: u8
    shortest: u8
    tallest: u8
    cover: u16  # lies on the leaves


class Plant(Struct):
    block: u16
    top: u16
    site: u8
    shortest: u8
    tallest: u8


class Soil(Struct):
    where: ClimateRange
    surface: u16
    filler: u16  # the three blocks under the surface
    base: u16  # the three under those; air leaves the rock as it is
    water_top: u16
    barren: bool
    sealed: bool  # caves stay under the filler, which would fall into them


class Choice(Struct):
    """One of several outcomes, taken when a random number is below `threshold` and no earlier one's."""

    threshold: float
    value: u16


class Biome(Struct):
    where: ClimateRange
    rains: bool
    soil_count: u8
    soils: Annotated[Array[u8], MAX_CHOICES]  # the first whose climate fits applies, or else the last
    trees: Annotated[Array[Choice], MAX_CHOICES]  # species, drawn once for each 4×4 columns
    plants: Annotated[Array[Choice], MAX_CHOICES]  # drawn for each column


class Ore(Struct):
    block: u16
    veins: u8  # tries in a chunk
    lowest: u8
    highest: u8
    peaked: bool  # most common half way up
    radius: float  # of a ball as large as the mean vein
    biomes: int  # a bit for each row


class Landscape(Struct):
    bedrock: u16
    stone: u16
    dirt: u16
    grass: u16
    water: u16
    lava: u16
    gravel: u16
    biomes: Pool[Biome]  # the first whose climate fits applies, or else the last
    soils: Pool[Soil]
    species: Pool[Species]
    plants: Pool[Plant]
    ores: Pool[Ore]  # an earlier vein keeps its blocks from a later one
