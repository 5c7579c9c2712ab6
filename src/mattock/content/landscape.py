"""What the terrain generator builds with: biomes, trees and plants, compiled from `landscape.toml`."""

import functools
import math
from enum import IntEnum
from importlib.resources import files
from typing import Annotated, Literal

import msgspec

from mattock.content import Content
from mattock.jit import Array, Pool, Struct, u8, u16

MAX_CHOICES = 8


class Crown(IntEnum):
    ROUND = 0
    CONE = 1
    BROAD = 2


class Species(Struct):
    log: u16
    leaves: u16
    crown: u8
    shortest: u8
    tallest: u8


class Choice(Struct):
    """One of several outcomes, taken when a random number is below `threshold` and no earlier one's."""

    threshold: float
    value: u16


class Climate(Struct):
    height: float  # of the ground
    temperature: float  # these three lie between about -1 and 1
    humidity: float
    inland: float
    river: float  # 1 in the middle of a river, 0 beyond its valley


class Biome(Struct):
    least: Climate
    most: Climate
    surface: u16
    filler: u16  # the three blocks under the surface
    bed: u16  # the surface under water
    water_top: u16
    trees: Annotated[Array[Choice], MAX_CHOICES]  # species, drawn once for each 4×4 columns
    plants: Annotated[Array[Choice], MAX_CHOICES]  # block states, drawn for each column


class Landscape(Struct):
    bedrock: u16
    stone: u16
    dirt: u16
    grass: u16
    water: u16
    biomes: Pool[Biome]  # the first whose climate fits applies
    species: Pool[Species]


class _SpeciesEntry(msgspec.Struct, forbid_unknown_fields=True):
    log: str
    leaves: str
    crown: Literal["round", "cone", "broad"]
    trunk: tuple[int, int]


class _BiomeEntry(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    where: dict[Literal["height", "temperature", "humidity", "inland", "river"], tuple[float, float]] = {}
    surface: str = "grass_block"
    filler: str = "dirt"
    bed: str = "sand"
    water_top: str = "water"
    trees: dict[str, float] = {}
    plants: dict[str, float] = {}


class _LandscapeFile(msgspec.Struct, forbid_unknown_fields=True):
    species: dict[str, _SpeciesEntry]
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
    landscape = Landscape(*map(state, ["bedrock", "stone", "dirt", "grass_block", "water"]))
    landscape.species.resize(len(source.species))
    for row, tree in enumerate(source.species.values()):
        landscape.species[row] = Species(
            state(tree.log), state(tree.leaves), Crown[tree.crown.upper()], *tree.trunk
        )
    landscape.biomes.resize(len(source.biomes))
    for row, entry in enumerate(source.biomes):
        biome = Biome(Climate(*[-math.inf] * 5), Climate(*[math.inf] * 5))
        for field, (least, most) in entry.where.items():
            setattr(biome.least, field, least)
            setattr(biome.most, field, most)
        biome.surface, biome.filler = state(entry.surface), state(entry.filler)
        biome.bed, biome.water_top = state(entry.bed), state(entry.water_top)
        _fill_choices(biome.trees, {list(source.species).index(name): p for name, p in entry.trees.items()})
        _fill_choices(biome.plants, {state(name): p for name, p in entry.plants.items()})
        landscape.biomes[row] = biome
    return landscape


def _fill_choices(choices: Array[Choice], chances: dict[int, float]) -> None:
    threshold = 0.0
    for row, (value, chance) in enumerate(chances.items()):
        threshold += chance
        choices[row] = Choice(threshold, value)
