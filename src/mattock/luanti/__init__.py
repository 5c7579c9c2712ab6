"""The real Luanti (Minetest) engine, as installed, behind mattock's interfaces.

Its envs are made like any other: "mattock/Luanti-v0" runs your own game, world and mods.
"""

from mattock.luanti.errors import EngineError, LuaError
from mattock.luanti.scenario import LuantiScenario
from mattock.luanti.world import LuantiPlayer, LuantiWorld

__all__ = ["EngineError", "LuaError", "LuantiPlayer", "LuantiScenario", "LuantiWorld"]
