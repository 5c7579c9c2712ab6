"""Compiles the definitions of biomes, soils, trees, plants and ores to a `Landscape`."""

import math
from collections.abc import Callable, Mapping
from typing import TypeVar

from mattock.content.landscape import (
    MAX_CHOICES,
    Biome,
    Choice,
    ClimateRange,
    Crown,
    Landscape,
    Ore,
    Plant,
    Site,
    Soil,
    Species,
    Trait,
)
from mattock.content.mistakes import blaming, named
from mattock.content.rules import Rules, Station
from mattock.content.schema import (
    BiomeEntry,
    Chances,
    Definitions,
    OreEntry,
    PlantEntry,
    SoilEntry,
    SpeciesEntry,
    Where,
)
from mattock.content.tables import store_rows
from mattock.errors import InputError
from mattock.jit import Array, Struct
from mattock.jit.simd import LANES

T = TypeVar("T")

_GROUND = ("bedrock", "stone", "dirt", "grass_block", "water", "lava", "gravel")
_TRAITS = {trait.name.lower(): trait for trait in Trait}


def compile_landscape(definitions: Definitions, rules: Rules, block_state: Callable[[str], int]) -> Landscape:
    gardener = _Gardener(definitions, rules, block_state)
    landscape = Landscape(*map(gardener.state, _GROUND))
    store_rows(landscape.soils, _rows("soils", definitions.soils, gardener.soil))
    store_rows(landscape.species, _rows("species", definitions.species, gardener.species))
    store_rows(landscape.ores, _rows("ores", definitions.ores, gardener.ore))
    store_rows(landscape.biomes, _rows("biomes", definitions.biomes, gardener.biome))
    store_rows(landscape.plants, _rows("plants", gardener.plants, gardener.plant))
    _rows("plants", definitions.plants, gardener.plant)  # a misspelt one grows in no biome
    return landscape


def _rows(section: str, entries: Mapping[str, T], compile_row: Callable[[str, T], Struct]) -> list[Struct]:
    rows = []
    for name, entry in entries.items():
        with blaming(f"{section}.{name}"):
            rows.append(compile_row(name, entry))
    return rows


class _Gardener:
    def __init__(self, definitions: Definitions, rules: Rules, block_state: Callable[[str], int]) -> None:
        self._definitions, self._rules, self._block_state = definitions, rules, block_state
        self.plants = {
            name: definitions.plants.get(name, PlantEntry())
            for biome in definitions.biomes.values()
            for name, chance in biome.plants.items()
            if chance
        }

    def state(self, name: str) -> int:
        state = self._block_state(name)
        with blaming(f"blocks.{name.partition('[')[0]}"):
            # Lighting it is an edit for which no room is kept, since a placed one is in an edited section.
            if self._rules.blocks[state].station == Station.FURNACE:
                raise InputError("a furnace cannot be part of the terrain")
        return state

    def biome(self, name: str, entry: BiomeEntry) -> Struct:
        biome = Biome(_climate_range(entry.where), entry.rains, len(entry.soils))
        for row, soil in enumerate(entry.soils):
            biome.soils[row] = _row_of("soil", soil, self._definitions.soils)
        for plant in entry.plants:
            self.state(plant)
        _fill_choices(biome.trees, "species", entry.trees, self._definitions.species)
        _fill_choices(biome.plants, "plant", entry.plants, self.plants)
        return biome

    def soil(self, name: str, entry: SoilEntry) -> Struct:
        blocks = map(self.state, [entry.surface, entry.filler, entry.base, entry.water_top])
        return Soil(_climate_range(entry.where), *blocks, entry.barren, entry.sealed)

    def species(self, name: str, entry: SpeciesEntry) -> Struct:
        log, leaves, cover = map(self.state, [entry.log, entry.leaves, entry.cover])
        return Species(log, leaves, Crown[entry.crown.upper()], *_rising("trunk", entry.trunk), cover)

    def plant(self, name: str, entry: PlantEntry) -> Struct:
        block, top = map(self.state, [name, entry.top or name])
        return Plant(block, top, Site[entry.site.upper()], *_rising("height", entry.height))

    def ore(self, name: str, entry: OreEntry) -> Struct:
        # Rounded, since the last bits vary between platforms.
        radius = round((entry.blocks * 3 / (4 * math.pi)) ** (1 / 3), 3)
        biomes = self._definitions.biomes
        bits = sum({1 << _row_of("biome", biome, biomes) for biome in entry.biomes or biomes})
        heights = _rising("heights", entry.heights)
        return Ore(self.state(name), entry.veins, *heights, entry.peaked, radius, bits)


def _row_of(kind: str, name: str, entries: Mapping[str, object]) -> int:
    named(kind, name, entries)
    return list(entries).index(name)


def _rising(key: str, span: tuple[float, float]) -> tuple[float, float]:
    if not span[0] <= span[1]:
        raise InputError(f"{key} must give the lower end first, but got {list(span)}")
    return span


def _climate_range(where: Where) -> ClimateRange:
    span = ClimateRange()
    for lane in range(LANES):
        span.least.traits[lane], span.limit.traits[lane] = -math.inf, math.inf
    for name, ends in where.items():
        trait = named("trait", name, _TRAITS)
        span.least.traits[trait], span.limit.traits[trait] = _rising(f"where.{name}", ends)
    return span


def _fill_choices(choices: Array[Choice], kind: str, chances: Chances, entries: Mapping[str, object]) -> None:
    possible = {name: chance for name, chance in chances.items() if chance}  # a 0 would end the list
    if len(possible) > MAX_CHOICES:
        raise InputError(f"there is room for {MAX_CHOICES} {kind} chances in a biome; set another to 0")
    if (total := sum(possible.values())) > 1 + 1e-9:
        raise InputError(
            f"its {kind} chances, the built-in ones included, add up to {total:g}, which is over 1"
        )
    threshold = 0.0
    for row, (name, chance) in enumerate(possible.items()):
        threshold += chance
        choices[row] = Choice(threshold, _row_of(kind, name, entries))
