"""What a mod's `mod.py` imports. See docs/mods.md."""

from mattock.content.mod_folders import Mod
from mattock.world.game import Game, Outcome
from mattock.world.hooks import ModError, every, on

__all__ = ["Game", "Mod", "ModError", "Outcome", "every", "on"]
