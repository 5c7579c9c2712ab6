"""From empty hands to a diamond."""

import numpy as np

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.tasks import Achievements, Died, Has
from mattock.world import World

LADDER = {  # MineRL's
    "#logs": 1,
    "#planks": 2,
    "stick": 4,
    "crafting_table": 4,
    "wooden_pickaxe": 8,
    "cobblestone": 16,
    "furnace": 32,
    "stone_pickaxe": 32,
    "iron_ore": 64,
    "iron_ingot": 128,
    "iron_pickaxe": 256,
    "diamond": 1024,
}
_CRAFTS = ("planks", "stick", "crafting_table", "furnace", "torch")
_PICKAXES = ("wooden_pickaxe", "stone_pickaxe", "iron_pickaxe")
_DEEDS = {
    **WALKING_ACTIONS,
    **{f"craft {item}": {"craft": item} for item in (*_CRAFTS, *_PICKAXES)},
    **{f"place {item}": {"place": item} for item in ("crafting_table", "furnace", "torch", "cobblestone")},
    "smelt iron_ingot": {"smelt": "iron_ingot"},
    "equip pickaxe": {"equip": "#pickaxes"},
}
# A log takes bare hands 60 ticks of unbroken digging, which exploration would not find as one action of many.
MINING_ACTIONS = {name: {**keys, "attack": 1} for name, keys in _DEEDS.items()} | {
    "nothing": {},
    "attack": {"attack": 1},
}


class ObtainDiamond(Scenario):
    """Climb MineRL's ladder of items from a log to a diamond; each pays once, and all 1,571."""

    spawn_mobs = True
    max_ticks = 18_000
    actions = MINING_ACTIONS
    observe = ("image", "state", "inventory")
    achievements = Achievements(
        {item.lstrip("#"): Has(item) for item in LADDER},
        worth={item.lstrip("#"): worth for item, worth in LADDER.items()},
    )
    reward = score = achievements
    terminated = Has("diamond") | Died()
    reference_policy = "mattock.agents.declarative.policy:DIAMOND"
    training_options = {"frame_skip": 8}

    def build(self, world: World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180))
