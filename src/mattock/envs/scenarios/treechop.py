"""Chop as many logs as you can."""

from typing import Any, ClassVar

import numpy as np

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.tasks import Broke, Died, InView, Measure, Nearest, Ticks
from mattock.world import World

GROWN_LOGS = "#logs[placed=false]"


class Treechop(Scenario):
    """Break logs in a forest with an iron axe: +1 for each grown log, for 1,000 ticks."""

    biome = "forest"
    max_ticks = 1000
    actions = {name: {**keys, "attack": 1} for name, keys in WALKING_ACTIONS.items()}
    pitch_range = (-60, 30)  # any lower, and an agent that always digs would dig itself in
    score = Broke(GROWN_LOGS)
    reward: ClassVar[Measure] = score
    terminated: ClassVar[Measure] = Died()
    reference_policy: ClassVar[str | None] = "mattock.agents.chopper:Chopper"
    training_options: ClassVar[dict[str, Any]] = {"frame_skip": 4}

    def build(self, world: World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180))
        player.give("iron_axe")


class TreechopShaped(Treechop):
    """Treechop, with small bonuses for looking at a tree and for being near one."""

    reward = Treechop.score + Ticks() * (
        0.01 * InView(GROWN_LOGS, reach=30) + 0.005 * (1 - Nearest(GROWN_LOGS, reach=8) / 8)
    )
