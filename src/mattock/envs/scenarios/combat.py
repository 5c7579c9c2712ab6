"""Hold out against monsters in an arena."""

import math

import numpy as np

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.envs.scenarios.arenas import FLOOR, build_arena
from mattock.tasks import Change, Died, Happened, Health, Killed
from mattock.world import Event, World

MONSTERS = ("shambler", "shambler", "slinger", "skitter", "puffcap")  # drawn with equal chances
AT_ONCE = 3
RADIUS = 10
_SUNSET = 12_000  # still light enough to see, but no monster burns or is calmed
_GATES = [(x + 0.5, FLOOR, z + 0.5) for x in (-9, 0, 9) for z in (-9, 0, 9) if x or z]
_ARMOR = {"head": "helmet", "chest": "chestplate", "legs": "leggings", "feet": "boots"}
_MOVES = {
    **{name: keys for name, keys in WALKING_ACTIONS.items() if name != "jump forward"},
    "back": {"back": 1},
    "step left": {"left": 1},
    "step right": {"right": 1},
    "spin left": {"camera": (0, -45)},
    "spin right": {"camera": (0, 45)},
}


class Combat(Scenario):
    """Fight three monsters at a time with sword and armour: +1 for each kill, for 1,000 ticks."""

    terrain = "flat"
    max_ticks = 1000
    actions = {name: {**keys, "attack": 1} for name, keys in _MOVES.items()}
    pitch_range = (0, 30)
    observe = ("image", "state")
    subscribe = ("kill", "explode")
    score = Killed("#monsters")
    reward = score + 0.05 * Happened("hit") + 0.1 * Change(Health())
    terminated = Died()
    reference_policy = "mattock.agents.fighter:Fighter"
    training_options = {"frame_skip": 4}

    def build(self, world: World, rng: np.random.Generator) -> None:
        world.time = _SUNSET
        for rule in "doDaylightCycle", "doMobLoot", "mobGriefing":
            world.game_rules[rule] = False
        build_arena(world, RADIUS, floor="sandstone")
        player = world.players[0]
        player.teleport((0.5, FLOOR, 0.5), yaw=rng.uniform(-180, 180), pitch=15)
        player.give("diamond_sword")  # no lesser one kills a puffcap before it bursts
        for slot, armor in _ARMOR.items():
            player.inventory[slot] = f"diamond_{armor}"
        _send_monsters(world, rng)

    def on_event(self, world: World, event: Event) -> None:
        _send_monsters(world, np.random.default_rng([world.seed % 2**64, event.tick]))


def _send_monsters(world: World, rng: np.random.Generator) -> None:
    gates = [gate for gate in _GATES if math.dist(gate, world.players[0].position) > 8]
    for gate in rng.permutation(len(gates))[: max(AT_ONCE - len(world.entities("#monsters")), 0)]:
        world.summon(MONSTERS[rng.integers(len(MONSTERS))], gates[gate])
