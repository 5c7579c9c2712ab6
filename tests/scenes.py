"""What the engine's and the renderer's tests build their scenes from."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import settings

import mattock
from mattock.content import load_content
from mattock.engine.chunks import read_blocks
from mattock.jit import Pool, u16

GROUND = 4  # where feet stand on flat terrain


def quiet_world(terrain="flat", **options):
    """A world in which nothing happens unless the test does it."""
    return mattock.World(terrain=terrain, **{"spawn_mobs": False} | options)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def facts(name):
    return json.loads((Path(__file__).parent / "facts" / f"{name}.json").read_text())


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


def lying_items(world):
    """Rows of the entities' table."""
    return world.snapshot().pools["entities"]


def litter(world):
    """How many of each item lie on the ground."""
    return sum((Counter(dict([item.stack])) for item in world.entities("item")), Counter())


def hurts(events):
    """The tick, the cause and the amount of each harm to a player."""
    return [(event.tick, event.object, event.count) for event in of_kind(events, "hurt")]


def arena(time=18000, **options):
    """A quiet world, by default at midnight, in which the clock stands still and wounds do not heal."""
    world = quiet_world(**options)
    world.time = time
    for rule in "doDaylightCycle", "doWeatherCycle", "naturalRegeneration":
        world.game_rules[rule] = False
    return world


def shield(actor):
    """From all that armour or a fall could do."""
    actor.add_effect("resistance", ticks=1_000_000, level=5)


def block_states(world, low, high):
    """As `World.blocks`, but with the properties."""
    size = tuple(int(end - start + 1) for start, end in zip(low, high, strict=True))
    states = np.empty((size[1], size[2], size[0]), np.uint16)
    read_blocks(world._state, *map(int, low), size, Pool.over(states, u16))
    return np.ascontiguousarray(states.transpose(2, 0, 1))


def flood_light(states):
    """Sky and block light of a box that is open to the sky. Right only 14 or more blocks from its sides."""
    rules = load_content().rules.blocks.array
    clear = ~rules["opaque"].astype(bool)[states]
    shaded = np.logical_or.accumulate(rules["shades"].astype(bool)[states][:, ::-1], axis=1)[:, ::-1]
    return _flood(np.uint8(15) * ~shaded, clear), _flood(rules["emission"][states], clear)


def _flood(levels, clear):
    for level in range(int(levels.max()), 1, -1):
        front, beside = levels == level, np.zeros(levels.shape, bool)
        for axis in range(3):
            source, target = np.moveaxis(front, axis, 0), np.moveaxis(beside, axis, 0)
            target[1:] |= source[:-1]
            target[:-1] |= source[1:]
        levels[beside & clear & (levels < level)] = level - 1
    return levels
