"""Starts a world afresh from a seed."""

from dataclasses import dataclass

import numpy as np

from mattock import checks
from mattock.content import Content
from mattock.engine.chunks import clear_cache
from mattock.engine.deaths import spawn_player
from mattock.engine.spawning import find_spawn
from mattock.engine.state import Core, Difficulty, GameRules, Player, Randomized, Terrain, WorldState
from mattock.errors import InputError
from mattock.jit import Pool
from mattock.jit.random import Generator

KERNELS = (clear_cache, find_spawn, spawn_player)
DIFFICULTIES = tuple(level.name.lower() for level in Difficulty)
RANDOMIZABLE = Randomized.dtype.names or ()
_MORNING = 2000
WATERY_BIOMES = ("ocean", "river")
_POOR_STARTS = (*WATERY_BIOMES, "beach")


@dataclass(frozen=True)
class Settings:
    terrain: str = "default"
    biome: str | None = None
    simulation_distance: float = 32
    difficulty: str = "normal"
    spawn_mobs: bool | None = None
    randomize: tuple[str, ...] = ()  # of RANDOMIZABLE

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "terrain", checks.choice("terrain", self.terrain, [kind.name.lower() for kind in Terrain])
        )
        checks.number("simulation_distance", self.simulation_distance, 8, checks.MAX_VIEW_DISTANCE)
        object.__setattr__(self, "difficulty", checks.choice("difficulty", self.difficulty, DIFFICULTIES))
        spawn_mobs = self.terrain == "default" if self.spawn_mobs is None else self.spawn_mobs
        object.__setattr__(self, "spawn_mobs", checks.flag("spawn_mobs", spawn_mobs))
        if self.biome is not None and self.terrain != "default":
            raise InputError(f"{self.terrain} terrain has no biomes to choose from")


def begin(content: Content, world: WorldState, seed: int, settings: Settings) -> None:
    names = content.biome_names
    biome = None if settings.biome is None else checks.choice("biome", settings.biome, sorted(names))
    terrain = Terrain[settings.terrain.upper()]
    world.core = Core(
        seed, terrain, random=Generator(seed), time=_MORNING, simulation_distance=settings.simulation_distance
    )
    world.core.randomized = Randomized(**dict.fromkeys(settings.randomize, True))
    world.core.difficulty = DIFFICULTIES.index(settings.difficulty)
    rules = dict.fromkeys(GameRules.dtype.names or (), True)
    world.core.game_rules = GameRules(
        **rules | {"keep_inventory": False, "do_mob_spawning": settings.spawn_mobs}
    )
    world.event_count = 0
    clear_cache(world)
    wanted = [name == biome if biome else name not in _POOR_STARTS for name in names]
    if not find_spawn(world, Pool.over(np.array(wanted), bool), biome in WATERY_BIOMES):
        place = biome or "open ground"
        raise InputError(f"seed {seed} has no {place} within reach of the origin; try another seed")
    for index in range(len(world.players)):
        world.players[index] = Player(index=index, lowest_pitch=-90, highest_pitch=90)
        spawn_player(world, world.players[index])
