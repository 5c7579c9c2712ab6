"""Two swords in a small arena."""

import numpy as np

from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.arenas import build_arena, stand_in_a_ring
from mattock.envs.scenarios.combat import Combat
from mattock.tasks import Died, Everyone, Happened
from mattock.world import World


class Duel(Scenario):
    """Two players fight with iron swords: 1 for outliving the other, within 600 ticks."""

    terrain = "flat"
    players = max_players = 2
    max_ticks = 600
    actions = {name: keys for name, keys in Combat.actions.items() if not name.startswith("look")}
    pitch_range = (10, 10)
    observe = ("image", "state")
    score = (Everyone(Died()) > 0) & ~Died()
    # A blow is worth more than a wound costs, so that learners seek the fight.
    reward = score - 0.5 * Died() + 0.1 * Happened("hit") - 0.05 * Happened("hurt")
    terminated = Everyone(Died()) > 0
    reference_policy = "mattock.agents.duellist:Duellist"
    training_options = {"frame_skip": 4}

    def build(self, world: World, rng: np.random.Generator) -> None:
        build_arena(world, radius=6, floor="sandstone")
        stand_in_a_ring(world, rng, radius=rng.uniform(3, 5.5), pitch=10, askew=rng.uniform(-90, 90))
        for player in world.players:
            player.give("iron_sword")
