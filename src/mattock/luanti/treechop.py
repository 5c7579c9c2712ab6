"""Treechop, in a forest of Minetest Game."""

from typing import Any

import numpy as np

from mattock.envs.scenarios.treechop import Treechop
from mattock.luanti.scenario import LuantiScenario

_HILLS = "10, 6, (150, 150, 150), 82341, 4, 0.6, 2"  # whatever the seed, with no sea or cliffs


def _everywhere(value: float) -> str:
    """The setting for a noise that does not vary."""
    return f"{value}, 0, (1000, 1000, 1000), 0, 1, 0.5, 2"


class LuantiTreechop(LuantiScenario):
    """Treechop in the real Luanti engine, with the same spaces and tool speed."""

    mods = ("treechop_mod",)
    server_settings = {
        "mg_flags": "nocaves, nodungeons, light, decorations, biomes, noores",
        "mgv7_spflags": "nomountains, noridges, nofloatlands, nocaverns",
        "mgv7_np_terrain_base": _HILLS,
        "mgv7_np_terrain_alt": _HILLS,
        "mg_biome_np_heat": _everywhere(60),  # the climate of the game's deciduous forest
        "mg_biome_np_humidity": _everywhere(68),
    }
    dig_pause = 6  # so that a log takes 16 ticks in all, as in mattock's engine

    action_set = "discrete"
    actions, pitch_range, max_ticks = Treechop.actions, Treechop.pitch_range, Treechop.max_ticks
    training_options = Treechop.training_options
    reference_policy = "mattock.agents.chopper:LuantiChopper"

    def build(self, world: Any, rng: np.random.Generator) -> None:
        for player in world.players:
            player.give("mattock_treechop:axe")
