"""The walled yard in which a task is played, and the things that a scene puts in it."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from mattock import checks
from mattock.engine.state import MAX_FOOD
from mattock.errors import InputError
from mattock.world import World

RADIUS = 7
WALL_HEIGHT = 3
_HEADROOM = 12
_LOWEST, _HIGHEST = 1, 240  # of the feet
# No task asks for these, or for what they drop.
_FLOORS = ("smooth_stone", "sandstone", "polished_andesite", "terracotta", "polished_granite")
_WALLS = ("stone_bricks", "bricks", "red_sandstone", "polished_diorite", "prismarine")
_MORNING, _AFTERNOON = 2000, 10_000
_SUNSET = 12_000  # still light enough to see, but no monster burns or is calmed
_RULES = {
    **dict.fromkeys(["doDaylightCycle", "doWeatherCycle", "doMobSpawning"], False),
    **dict.fromkeys(["mobGriefing", "naturalRegeneration"], False),
    **dict.fromkeys(["doMobLoot", "doTileDrops", "fallDamage", "fireDamage", "drowningDamage"], True),
}

Position = tuple[int, int, int]


class Yard:
    """Levels 15×15 blocks around the first player, walls them in, and stands that player in the middle.

    The materials, the time of day and the way that the player faces are drawn from `rng`.
    """

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng, self.player = world, rng, world.players[0]
        x, y, z = (math.floor(each) for each in self.player.position)
        self._middle, self._taken = (x, min(max(y, _LOWEST), _HIGHEST), z), [(0, 0)]
        self._build()
        self._calm()
        self._prepare_player()

    def at(self, east: int, up: int, south: int) -> Position:
        """The block so far from the player's feet at the start."""
        x, y, z = self._middle
        return x + east, y + up, z + south

    def spot(self, nearest: float, furthest: float) -> Position:
        """A random place on the floor at such a distance from the middle, not touching any given before."""
        places = _ring(checks.number("nearest", nearest), checks.number("furthest", furthest))
        for index in self.rng.permutation(len(places)).tolist():
            east, south = places[index]
            if all(max(abs(east - x), abs(south - z)) > 1 for x, z in self._taken):
                self._taken.append((east, south))
                return self.at(east, 0, south)
        raise InputError(f"the yard has no room left from {nearest:g} to {furthest:g} blocks from its middle")

    def _build(self) -> None:
        floor, wall = (names[self.rng.integers(len(names))] for names in (_FLOORS, _WALLS))
        fill, at, outer = self.world.fill, self.at, RADIUS + 1
        fill(at(-outer, 0, -outer), at(outer, _HEADROOM - 1, outer), "air")
        fill(at(-outer, -1, -outer), at(outer, WALL_HEIGHT - 1, outer), wall)
        fill(at(-RADIUS, -1, -RADIUS), at(RADIUS, -1, RADIUS), floor)
        fill(at(-RADIUS, 0, -RADIUS), at(RADIUS, WALL_HEIGHT - 1, RADIUS), "air")

    def _calm(self) -> None:
        world = self.world
        world.time = int(self.rng.integers(_MORNING, _AFTERNOON))
        world.weather, world.difficulty = "clear", "normal"
        for rule, value in _RULES.items():
            world.game_rules[rule] = value
        while entities := world.entities():  # twice, for what the mobs drop
            for entity in entities:
                entity.kill()

    def _prepare_player(self) -> None:
        player = self.player
        self.world.spawn_point = _centre(self._middle)
        player.teleport(self.world.spawn_point, yaw=self.rng.uniform(-180, 180), pitch=15)
        player.inventory.clear()
        player.clear_effects()
        player.selected_slot, player.health, player.food = 0, player.max_health, MAX_FOOD


@functools.lru_cache(maxsize=256)
def _ring(nearest: float, furthest: float) -> list[tuple[int, int]]:
    side = range(-RADIUS, RADIUS + 1)
    return [(x, z) for x in side for z in side if nearest <= math.hypot(x, z) <= furthest]


def _centre(position: Position) -> tuple[float, float, float]:
    return position[0] + 0.5, position[1], position[2] + 0.5


@dataclass(frozen=True)
class Give:
    """Into the next free slots, so the first thing given is in hand."""

    item: str
    count: int = 1

    def __call__(self, yard: Yard) -> None:
        yard.player.give(self.item, self.count)


@dataclass(frozen=True)
class Blocks:
    """Posts of a block at random places, from `distance[0]` to `distance[1]` away."""

    block: str
    count: int = 1
    height: int = 1
    distance: tuple[float, float] = (3, 6)

    def __call__(self, yard: Yard) -> None:
        height = checks.integer("height", self.height, 1, _HEADROOM)
        for _ in range(checks.integer("count", self.count, 0, 2**31)):
            x, y, z = yard.spot(*checks.parts("distance", self.distance, "nearest, furthest"))
            yard.world.fill((x, y, z), (x, y + height - 1, z), self.block)


@dataclass(frozen=True)
class Mobs:
    """Mobs at random places, from `distance[0]` to `distance[1]` away."""

    mob: str
    count: int = 1
    distance: tuple[float, float] = (4, 7)

    def __call__(self, yard: Yard) -> None:
        for _ in range(checks.integer("count", self.count, 0, 2**31)):
            place = yard.spot(*checks.parts("distance", self.distance, "nearest, furthest"))
            yard.world.summon(self.mob, _centre(place), yaw=yard.rng.uniform(-180, 180))


@dataclass(frozen=True)
class Wounded:
    """Leaves the player so much health."""

    health: float

    def __call__(self, yard: Yard) -> None:
        yard.player.health = self.health


def sunset(yard: Yard) -> None:
    yard.world.time = _SUNSET
