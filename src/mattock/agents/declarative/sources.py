"""Where blocks occur, read from the landscape's tables."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mattock.content import Content
from mattock.content.landscape import Choice, Trait
from mattock.content.rules import AIR, Range
from mattock.engine.climate import SEA_LEVEL
from mattock.jit import Array

TUNNEL_TICKS = 17  # for each block, with a stone pickaxe
_SEEN_BY_BLOCK = 7.0  # the volume that digging one block searches for veins, given their size
_ANY_HEIGHT = 0, 255


class Habitat(NamedTuple):
    search_ticks: float  # to find the next lot, from where they occur
    lot: float  # blocks that are found together
    heights: tuple[int, int] | None  # of what is found by digging; None on the surface


_SEA_BED = Habitat(3000, 20, None)  # soon found, but slow to dig


def mean_loot(content: Content, rows: Range) -> dict[str, float]:
    means, reached = defaultdict[str, float](float), 1.0
    for row in range(rows.start, rows.stop):
        loot = content.rules.loot[row]
        means[content.item_names[loot.item]] += reached * loot.chance * (loot.least + loot.most) / 2
        reached *= 1 - loot.chance * loot.instead
    return {item: mean for item, mean in means.items() if mean > 0}


def natural_states(content: Content) -> dict[int, Habitat]:
    """Each block state that the terrain has, with the habitat in which it is found soonest."""
    found: dict[int, Habitat] = {}
    for state, habitat in (*_underground(content), *_on_the_surface(content)):
        if state != AIR and (state not in found or habitat.search_ticks < found[state].search_ticks):
            found[state] = habitat
    return found


def _underground(content: Content) -> Iterator[tuple[int, Habitat]]:
    land, everywhere = content.landscape, 2 ** len(content.biome_names) - 1
    yield land.stone, Habitat(150, 1000, _ANY_HEIGHT)
    for ore in (land.ores[row] for row in range(len(land.ores))):
        share = (ore.biomes & everywhere).bit_count() / len(content.biome_names)
        volume, size = 256 * (ore.highest - ore.lowest + 1), 4 / 3 * math.pi * ore.radius**3
        if ore.veins and share:
            blocks = volume / ore.veins / share / (_SEEN_BY_BLOCK * max(ore.radius, 1))
            yield ore.block, Habitat(TUNNEL_TICKS * blocks, max(size, 1), (ore.lowest, ore.highest))


def _on_the_surface(content: Content) -> Iterator[tuple[int, Habitat]]:
    land = content.landscape
    densities = defaultdict[int, list[float]](list)  # blocks a column, in each biome that has them
    for biome in (land.biomes[row] for row in range(len(land.biomes))):
        here = defaultdict[int, float](float)
        for soil in (land.soils[biome.soils[row]] for row in range(biome.soil_count)):
            for state in soil.surface, soil.filler:
                if soil.where.limit.traits[Trait.HEIGHT] <= SEA_LEVEL:
                    yield state, _SEA_BED
                else:
                    here[state] += 0.5 / biome.soil_count
        for species, chance in _chances(biome.trees):
            here[land.species[species].log] += chance / 4
            here[land.species[species].leaves] += chance
        for plant, chance in _chances(biome.plants):
            here[land.plants[plant].block] += chance
        for state, density in here.items():
            densities[state].append(density)
    for state, each in densities.items():
        ticks = 400 * len(land.biomes) / len(each) + 1 / max(each)
        yield state, Habitat(ticks, 2000 * max(each) + 1, None)


def _chances(choices: Array[Choice]) -> Iterator[tuple[int, float]]:
    before = 0.0
    for choice in choices:
        if choice.threshold > before:
            yield choice.value, choice.threshold - before
            before = choice.threshold
