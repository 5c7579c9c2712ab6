"""Follow a compass over natural land."""

import numpy as np
from numpy.typing import NDArray

from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.trails import end_of_trail
from mattock.tasks import Change, Died, DistanceTo, Step
from mattock.world import World

DISTANCE = 64
_PILLAR_HEIGHT = 16  # above any tree


class Navigate(Scenario):
    """Follow a compass to a diamond pillar 64 blocks away: 1 for reaching it within 1,000 ticks."""

    max_ticks = 1000
    pitch_range = (-15, 30)
    observe = ("image", "task")
    task_size = 3
    memory = {"goal": (0.0, 0.0, 0.0)}
    score = DistanceTo("goal") < 2.5
    reward = score - 0.1 * Change(DistanceTo("goal")) * ~Died()
    terminated = score | Died()
    reference_policy = "mattock.agents.navigator:Navigator"
    training_options = {"frame_skip": 4}

    def build(self, world: World, rng: np.random.Generator) -> None:
        player = world.players[0]
        player.teleport(player.position, yaw=rng.uniform(-180, 180))
        x, y, z = end_of_trail(world, rng.uniform(0, 2 * np.pi), DISTANCE)
        world.fill((x, y, z), (x, y + _PILLAR_HEIGHT - 1, z), "diamond_block")
        world.memory["goal"] = x + 0.5, y, z + 0.5

    def observe_task(self, step: Step) -> NDArray[np.float64]:
        """The compass: the needle's parts ahead and to the right, and the level distance over 64."""
        x, _, z = (step.memory["goal"] - step.position).T
        bearing = np.arctan2(-x, z) - np.radians(step.yaw)
        return np.stack([np.cos(bearing), np.sin(bearing), np.hypot(x, z) / DISTANCE], axis=1)
