"""A day and a night in the wild, scored as Crafter is."""

import numpy as np

from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.obtain_diamond import MINING_ACTIONS
from mattock.tasks import (
    Achievements,
    Change,
    Crafted,
    Died,
    Happened,
    Health,
    Killed,
    PickedUp,
    Placed,
    Ticks,
    Total,
)
from mattock.world import World

_TICKS_TO_DAWN = 22_000
_SWORDS = ("wooden_sword", "stone_sword", "iron_sword")
_DEEDS = {
    **{f"craft {item}": {"craft": item} for item in _SWORDS},
    "equip sword": {"equip": "#swords"},
    "cook": {"smelt": "#foods"},
    "eat": {"eat": "#foods"},
}


class Survival(Scenario):
    """Live through a day and a night among animals and monsters: +1 for each of 22 achievements."""

    spawn_mobs = True
    max_ticks = 24_000
    actions = MINING_ACTIONS | {name: {**keys, "attack": 1} for name, keys in _DEEDS.items()}
    observe = ("image", "state", "inventory")
    achievements = Achievements(
        {
            "collect_wood": PickedUp("#logs"),
            "collect_stone": PickedUp("cobblestone"),
            "collect_coal": PickedUp("coal"),
            "collect_iron": PickedUp("iron_ore"),
            "collect_diamond": PickedUp("diamond"),
            "place_table": Placed("crafting_table"),
            "place_stone": Placed("cobblestone"),
            "place_furnace": Placed("furnace"),
            "make_torch": Crafted("torch"),
            "make_wooden_pickaxe": Crafted("wooden_pickaxe"),
            "make_stone_pickaxe": Crafted("stone_pickaxe"),
            "make_iron_pickaxe": Crafted("iron_pickaxe"),
            "make_wooden_sword": Crafted("wooden_sword"),
            "make_stone_sword": Crafted("stone_sword"),
            "make_iron_sword": Crafted("iron_sword"),
            "smelt_iron": Happened("smelt", "iron_ingot"),
            "cook_food": Happened("smelt", "#foods"),
            "eat_food": Happened("eat"),
            "hunt_animal": Killed("#animals"),
            "defeat_shambler": Killed("shambler"),
            "defeat_slinger": Killed("slinger"),
            "survive_night": Total(Ticks()) >= _TICKS_TO_DAWN,
        }
    )
    score = achievements
    reward = achievements + 0.1 * Change(Health())
    terminated = Died()
    training_options = {"frame_skip": 8}

    def build(self, world: World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180))
