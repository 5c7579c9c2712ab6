"""A field that feeds everyone, if everyone holds back."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.arenas import FLOOR, build_arena, stand_in_a_ring
from mattock.tasks import Broke
from mattock.world import Event, World

CROP = "pumpkin"
PATCH = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
_SPACING = 6
_FOREVER = 10**7


@functools.cache
def _field(players: int) -> tuple[int, NDArray[np.int64]]:
    """Its radius, and the x and z of each spot in two patches a player, around a clearing."""
    rings = range(-6, 7)
    places = sorted(((x, z) for x in rings for z in rings if x or z), key=lambda at: math.hypot(*at))
    middles = _SPACING * np.array(places[: 2 * players])
    return int(np.abs(middles).max()) + 4, middles[:, None] + PATCH


class Commons(Scenario):
    """Harvest a shared field that regrows only where some is left: +1 for each pumpkin."""

    terrain = "flat"
    players = 4
    max_ticks = 1000
    actions = {
        "nothing": {},
        "forward": {"forward": 1},
        "jump forward": {"forward": 1, "jump": 1},
        "turn left": {"camera": (0, -15)},
        "turn right": {"camera": (0, 15)},
        "spin left": {"camera": (0, -45)},
        "spin right": {"camera": (0, 45)},
        "harvest": {"attack": 1},
    }
    pitch_range = (30, 30)
    reward = score = Broke(CROP)
    subscribe = ("break",)
    timer = 20
    regrowth = (0.0, 0.005, 0.03, 0.12, 0.2)  # the chance for an empty spot, by the pumpkins in its patch
    reference_policy = "mattock.agents.harvesters:Sparing"
    training_options = {"frame_skip": 4}

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for chance in checks.parts("regrowth", self.regrowth, "the chances with 0, 1, 2, 3, 4 pumpkins left"):
            checks.number("a chance of regrowth", chance, 0, 1)

    def build(self, world: World, rng: np.random.Generator) -> None:
        radius, spots = _field(len(world.players))
        world.game_rules["doTileDrops"] = False
        build_arena(world, radius, floor="grass_block")
        for x, z in spots.reshape(-1, 2).tolist():
            world.set_block((x, FLOOR - 1, z), "podzol")
            world.set_block((x, FLOOR, z), CROP)
        stand_in_a_ring(world, rng, radius=2.5, pitch=30, askew=180)
        for player in world.players:
            player.give("diamond_axe")
            player.add_effect("resistance", _FOREVER, level=5)  # the quarrel is over pumpkins alone

    def on_event(self, world: World, event: Event) -> None:
        if event.object != CROP:
            world.set_block(event.position, event.object)

    def on_timer(self, world: World, rng: np.random.Generator) -> None:
        radius, spots = _field(len(world.players))
        blocks = world.blocks((-radius, FLOOR, -radius), (radius, FLOOR, radius))[:, 0]
        ripe = blocks[spots[..., 0] + radius, spots[..., 1] + radius] != 0
        chances = np.array([*self.regrowth, 0])[ripe.sum(axis=1, keepdims=True)]
        sprouts = spots[~ripe & (rng.random(ripe.shape) < chances)]
        feet = np.array([player.position for player in world.players])[:, ::2] if len(sprouts) else ()
        for spot in sprouts:
            if (np.abs(feet - (spot + 0.5)).max(axis=1) > 0.8).all():  # nobody stands there
                world.set_block((spot[0], FLOOR, spot[1]), CROP)
