"""What the terrain generator builds with: biomes, soils, plants and ores, compiled from `landscape.toml`."""

import functools
import math
from enum import IntEnum
from importlib.resources import files
from typing import Annotated, Literal

import msgspec

from mattock.content import Content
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


_Where = dict[str, tuple[float, float]]


class _SpeciesEntry(msgspec.Struct, forbid_unknown_fields=True):
    log: str
    leaves: str
    crown: Literal["round", "cone", "broad"]
    trunk: tuple[int, int]
    cover: str = "air"


class _PlantEntry(msgspec.Struct, forbid_unknown_fields=True):
    site: Literal["land", "shore", "clearing", "afloat", "bed"] = "land"
    height: tuple[int, int] = (1, 1)
    top: str | None = None


class _SoilEntry(msgspec.Struct, forbid_unknown_fields=True):
    surface: str
    filler: str
    base: str = "air"
    water_top: str = "water"
    where: _Where = {}
    barren: bool = False
    sealed: bool = False


class _BiomeEntry(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    soils: list[str]
    where: _Where = {}
    rains: bool = True
    trees: dict[str, float] = {}
    plants: dict[str, float] = {}


class _OreEntry(msgspec.Struct, forbid_unknown_fields=True):
    veins: int
    blocks: float
    heights: tuple[int, int]
    peaked: bool = False
    biomes: list[str] | None = None


class _LandscapeFile(msgspec.Struct, forbid_unknown_fields=True):
    species: dict[str, _SpeciesEntry]
    plants: dict[str, _PlantEntry]
    soils: dict[str, _SoilEntry]
    ores: dict[str, _OreEntry]
    biomes: list[_BiomeEntry]


@functools.cache
def _source() -> _LandscapeFile:
    return msgspec.toml.decode(
        (files("mattock.content") / "landscape.toml").read_bytes(), type=_LandscapeFile
    )


def biome_names() -> list[str]:
    """By row of `Landscape.biomes`."""
    return [biome.name for biome in _source().biomes]


@functools.cache
def compile_landscape(content: Content) -> Landscape:
    source, state = _source(), content.block_state
    landscape = Landscape(*map(state, ["bedrock", "stone", "dirt", "grass_block", "water", "lava", "gravel"]))
    plants = list(dict.fromkeys(name for biome in source.biomes for name in biome.plants))
    tables = {
        "biomes": [_compile_biome(entry, plants) for entry in source.biomes],
        "soils": [_compile_soil(content, entry) for entry in source.soils.values()],
        "species": [_compile_species(content, entry) for entry in source.species.values()],
        "plants": [_compile_plant(content, name, source.plants.get(name, _PlantEntry())) for name in plants],
        "ores": [_compile_ore(content, name, entry) for name, entry in source.ores.items()],
    }
    for name, rows in tables.items():
        pool = getattr(landscape, name)
        pool.resize(len(rows))
        for index, row in enumerate(rows):
            pool[index] = row
    return landscape


def _compile_biome(entry: _BiomeEntry, plants: list[str]) -> Struct:
    biome = Biome(_compile_range(entry.where), entry.rains, len(entry.soils))
    for row, name in enumerate(entry.soils):
        biome.soils[row] = list(_source().soils).index(name)
    _fill_choices(biome.trees, entry.trees, list(_source().species))
    _fill_choices(biome.plants, entry.plants, plants)
    return biome


def _compile_soil(content: Content, entry: _SoilEntry) -> Struct:
    blocks = map(content.block_state, [entry.surface, entry.filler, entry.base, entry.water_top])
    return Soil(_compile_range(entry.where), *blocks, entry.barren, entry.sealed)


def _compile_species(content: Content, entry: _SpeciesEntry) -> Struct:
    log, leaves, cover = map(content.block_state, [entry.log, entry.leaves, entry.cover])
    return Species(log, leaves, Crown[entry.crown.upper()], *entry.trunk, cover)


def _compile_plant(content: Content, name: str, entry: _PlantEntry) -> Struct:
    block, top = map(content.block_state, [name, entry.top or name])
    return Plant(block, top, Site[entry.site.upper()], *entry.height)


def _compile_ore(content: Content, name: str, entry: _OreEntry) -> Struct:
    radius = round((entry.blocks * 3 / (4 * math.pi)) ** (1 / 3), 3)  # the last bits vary between platforms
    biomes = sum(1 << biome_names().index(biome) for biome in entry.biomes or biome_names())
    return Ore(content.block_state(name), entry.veins, *entry.heights, entry.peaked, radius, biomes)


def _compile_range(where: _Where) -> ClimateRange:
    span = ClimateRange()
    for lane in range(LANES):
        span.least.traits[lane], span.limit.traits[lane] = -math.inf, math.inf
    for name, (least, limit) in where.items():
        span.least.traits[Trait[name.upper()]], span.limit.traits[Trait[name.upper()]] = least, limit
    return span


def _fill_choices(choices: Array[Choice], chances: dict[str, float], names: list[str]) -> None:
    threshold = 0.0
    for row, (name, chance) in enumerate(chances.items()):
        threshold += chance
        choices[row] = Choice(threshold, names.index(name))
