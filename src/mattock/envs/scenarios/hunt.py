"""Chase animals over open country."""

import numpy as np

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.tasks import Change, Died, Happened, Killed, NearestMob, Total
from mattock.world import World

HERD = ("cow", "pig", "sheep", "chicken") * 6
_NEAREST, _FURTHEST = 4, 24
_TRIES = 20  # for a dry place for one animal
_MOVES = {
    **WALKING_ACTIONS,
    "veer left": {"forward": 1, "camera": (0, -15)},
    "veer right": {"forward": 1, "camera": (0, 15)},
}


class Hunt(Scenario):
    """Chase 24 animals over the plains with an iron sword: +1 for each kill, for 1,000 ticks."""

    biome = "plains"
    max_ticks = 1000
    actions = {name: {**keys, "attack": 1, "sprint": 1} for name, keys in _MOVES.items()}
    pitch_range = (0, 45)
    score = Killed("#animals")
    # A kill makes the next animal the nearest, which is no setback.
    reward = score + 0.1 * Happened("hit") - 0.1 * Change(NearestMob()) * ~score * ~Died()
    terminated = (Total(score) >= len(HERD)) | Died()
    reference_policy = "mattock.agents.hunter:Hunter"
    training_options = {"frame_skip": 4}

    def build(self, world: World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180), pitch=15)
        player.give("iron_sword")
        world.game_rules["doMobLoot"] = False
        for animal in HERD:
            world.summon(animal, _pasture(world, rng))


def _pasture(world: World, rng: np.random.Generator) -> tuple[float, float, float]:
    """The middle of a grass block around the player; failing that, where the player stands."""
    middle_x, _, middle_z = start = world.players[0].position
    for _ in range(_TRIES):
        angle, distance = rng.uniform(0, 2 * np.pi), rng.uniform(_NEAREST, _FURTHEST)
        x, z = middle_x + round(distance * np.cos(angle)), middle_z + round(distance * np.sin(angle))
        y = world.surface_height(x, z)
        if world.block((x, y - 1, z)) == "grass_block" and not world.block((x, y + 1, z)).endswith("_leaves"):
            return x, y, z
    return start
