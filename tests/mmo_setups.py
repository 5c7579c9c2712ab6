"""Small worlds of the tile game, and players for them."""

import numpy as np

import mattock.mmo as nmmo
from mattock.mmo.lib.spawn import SequentialLoader

SYSTEMS = [name if name == "NPC" else name.title() for name in nmmo.config.GAME_SYSTEMS]
MIDDLE = 16


def small(systems=SYSTEMS, **keys):
    bases = (nmmo.config.Small, *(getattr(nmmo.config, name) for name in systems))
    return type("Little", bases, {})(**{"PLAYER_N": 16, "TASK_EMBED_DIM": 4, **keys})


def staged(places, tiles=(), systems=SYSTEMS, **keys):
    """A lawn with its middle at (16, 16), no NPCs, some `tiles` by position, and a player at each place."""

    class Lawn(nmmo.MapGenerator):
        def generate_map(self, idx, np_random=None):
            lawn = np.full((32, 32), nmmo.Terrain.GRASS)
            for place, material in dict(tiles).items():
                lawn[place] = material.index
            return np.zeros((32, 32)), lawn

    def loader(config, np_random):
        return SequentialLoader(config, np_random, places[::-1])

    stage = {"MAP_SIZE": 32, "MAP_CENTER": 16, "MAP_GENERATOR": Lawn, "MAP_RESET_FROM_FRACTAL": False}
    stage |= {"PLAYER_N": len(places), "PLAYER_LOADER": loader, "NPC_N": 0, "COMBAT_SPAWN_IMMUNITY": 0}
    return small(systems, **stage | keys)


def allowed_actions(env, observations, random, verbs=None):
    def choose(mask):
        allowed = np.flatnonzero(mask)
        return allowed[random.integers(len(allowed))] if len(allowed) else 0

    return {
        agent: {
            verb: {name: choose(mask) for name, mask in masks.items()}
            for verb, masks in observations[agent]["ActionTargets"].items()
            if verbs is None or verb in verbs
        }
        for agent in env.agents
    }


def as_dicts(batch, actions, world=0):
    """One world's part of a batch's actions, as an env takes them."""
    nested = {}
    for agent, row in enumerate(actions[world].tolist(), start=1):
        for head, index in zip(batch.heads, row, strict=True):
            nested.setdefault(agent, {}).setdefault(head.verb, {})[head.argument] = index
    return nested
