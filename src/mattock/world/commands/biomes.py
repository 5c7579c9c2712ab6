"""teleportbiome, which MineStudio adds to the game."""

import math
from collections.abc import Iterator

import numpy as np

from mattock import checks
from mattock.content.rules import Fluid
from mattock.engine.biome_map import map_biomes
from mattock.engine.chunks import get_block
from mattock.engine.state import Terrain
from mattock.jit import Pool
from mattock.world.beginning import WATERY_BIOMES
from mattock.world.commands.context import Change, Context, Point
from mattock.world.commands.coordinates import read_place
from mattock.world.commands.selectors import read_selector
from mattock.world.commands.words import Word, Words

_SPACING, _GOLDEN_ANGLE = 14, math.pi * (3 - math.sqrt(5))
_POINTS_AT_ONCE = 500
# A margin, and the points tried with it. Rivers and beaches are too narrow for the first.
_SEARCHES = (12, 4000), (2, 100_000)
_CROSS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])


def teleport_to_biome(context: Context, words: Words) -> Change:
    targets, word = read_selector(context, words), words.take("a biome")
    biome, place = word.look_up(context.content.biome_id), read_place(words)
    matches = targets.matches()
    starts = {run: place.point(run)[::2] for run, _ in matches}
    if len(set(starts.values())) > 1:
        raise place.word.error("a command may search for a biome from one position only")
    arrivals = [_nearest_ground(context, word, biome, *start) for start in set(starts.values())]

    def change() -> None:
        for _, actor in matches:
            actor.teleport(arrivals[0])

    return change


def _nearest_ground(context: Context, word: Word, biome: int, x: float, z: float) -> Point:
    world, name = context.world, context.content.biome_names[biome]
    if context.state.core.terrain != Terrain.DEFAULT:
        raise word.error("only the default terrain has biomes to choose from")
    for east, south in _columns_in(context, biome, math.floor(x), math.floor(z)):
        y = world.surface_height(east, south)
        ground, *above = (
            context.content.rules.blocks[get_block(context.state, east, y + up, south)] for up in (-1, 0, 1)
        )
        has_room = all(rule.collision.start == rule.collision.stop for rule in above)
        is_dry = ground.fluid == Fluid.NONE and not ground.contact_damage
        is_open = y > 0 and not ground.sustains_leaves and world.light((east, y, south))[0] > 0
        if has_room and is_open and (is_dry or name in WATERY_BIOMES) and world.biome(east, south) == name:
            return east + 0.5, y, south + 0.5
    raise word.error(f"there is no {name} within reach of that position")


def _columns_in(context: Context, biome: int, x: int, z: int) -> Iterator[list[int]]:
    """Those well inside the biome, along a spiral that covers the plane evenly."""
    for margin, points in _SEARCHES:
        for first in range(0, points, _POINTS_AT_ONCE):
            turns = np.arange(first, first + _POINTS_AT_ONCE)
            spiral = _SPACING * np.sqrt(turns) * np.exp(1j * _GOLDEN_ANGLE * turns)
            centres = np.stack([spiral.real, spiral.imag], axis=1).astype(np.int64) + np.array([x, z])
            centres = centres[np.abs(centres).max(axis=1) < checks.WORLD_RADIUS]
            columns = centres[:, None] + margin * _CROSS
            biomes = np.empty(columns.shape[:2], np.int64)
            map_biomes(context.state, Pool.over(columns, int), Pool.over(biomes, int))
            yield from centres[(biomes == biome).all(axis=1)].tolist()
