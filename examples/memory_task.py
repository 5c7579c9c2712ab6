"""A task that needs a memory: a cue shows at the start, and is gone when the time comes to act on it.

`mattock train examples/memory_task.py:Recall --recurrent --steps 3e4` solves it. Without `--recurrent`,
the score stays at chance, which is 0.5.
"""

import numpy as np

import mattock
from mattock.tasks import Step


class Recall(mattock.Scenario):
    """On the last step, turn the way that the first observation said."""

    terrain = "flat"
    actions = {"turn left": {"camera": (0, -15)}, "turn right": {"camera": (0, 15)}}
    observe = ("task",)
    task_size = 2
    memory = {"cue": 0.0, "yaw": 0.0}
    delay = 6

    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        world.players[0].teleport((0.5, 4, 0.5), yaw=0)
        world.memory["cue"] = rng.choice([-1, 1])

    def observe_task(self, step: Step) -> np.ndarray:
        """The cue and a clock. An agent that saw its own heading could keep the cue in that."""
        return np.column_stack([step.memory["cue"] * (step.elapsed == 0), step.elapsed / self.delay])

    def terminated(self, step: Step) -> np.ndarray:
        return step.elapsed >= self.delay

    def reward(self, step: Step) -> np.ndarray:
        turn = (step.yaw - step.memory["yaw"] + 180) % 360 - 180
        step.memory["yaw"] = step.yaw
        return self.terminated(step) & (np.sign(turn) == step.memory["cue"])
