"""Tells biomes from the climate alone, without generating any terrain."""

from mattock.content.landscape import Climate
from mattock.engine.climate import choose_biome, sample_climate
from mattock.engine.state import WorldState
from mattock.jit import Array, kernel


@kernel
def map_biomes(world: WorldState, columns: Array[int], biomes: Array[int]) -> None:
    """`columns` has an x and then a z for each of `biomes`."""
    climate = Climate()
    for at in range(len(biomes)):
        sample_climate(world.core.seed, columns[2 * at], columns[2 * at + 1], climate)
        biomes[at] = choose_biome(world.landscape, climate)
