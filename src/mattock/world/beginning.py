"""Starts a world afresh from a seed."""

from dataclasses import dataclass

import numpy as np

from mattock import checks
from mattock.content.landscape import biome_names
from mattock.engine.chunks import clear_cache
from mattock.engine.movement import come_to_rest
from mattock.engine.spawning import find_spawn
from mattock.engine.state import (
    EYE_HEIGHT,
    MAX_HEALTH,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    Body,
    Core,
    Player,
    Terrain,
    WorldState,
)
from mattock.errors import InputError
from mattock.jit import Pool
from mattock.jit.random import Generator

KERNELS = (clear_cache, come_to_rest, find_spawn)
_MORNING = 2000
_WATERY_BIOMES = ("ocean", "river")
_POOR_STARTS = (*_WATERY_BIOMES, "beach")


@dataclass(frozen=True)
class Settings:
    terrain: str = "default"
    biome: str | None = None
    simulation_distance: float = 32

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "terrain", checks.choice("terrain", self.terrain, [kind.name.lower() for kind in Terrain])
        )
        checks.number("simulation_distance", self.simulation_distance, 8, checks.MAX_VIEW_DISTANCE)
        if self.biome is not None:
            object.__setattr__(self, "biome", checks.choice("biome", self.biome, sorted(set(biome_names()))))
            if self.terrain != "default":
                raise InputError(f"{self.terrain} terrain has no biomes to choose from")


def begin(world: WorldState, seed: int, settings: Settings) -> None:
    terrain = Terrain[settings.terrain.upper()]
    world.core = Core(
        seed, terrain, Generator(seed), time=_MORNING, simulation_distance=settings.simulation_distance
    )
    world.event_count = 0
    clear_cache(world)
    wanted = [
        name == settings.biome if settings.biome else name not in _POOR_STARTS for name in biome_names()
    ]
    if not find_spawn(world, Pool.over(np.array(wanted), bool), settings.biome in _WATERY_BIOMES):
        raise InputError(f"seed {seed} has no {settings.biome} within reach of the origin; try another seed")
    for index in range(len(world.players)):
        body = Body(world.core.spawn, width=PLAYER_WIDTH, height=PLAYER_HEIGHT)
        come_to_rest(world, body)
        world.players[index] = Player(body, index, MAX_HEALTH, EYE_HEIGHT, lowest_pitch=-90, highest_pitch=90)
