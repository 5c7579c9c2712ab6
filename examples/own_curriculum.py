"""Your own task generator and your own sampler, for the same learner as the baseline's.

mattock train mmo --set curriculum=examples/own_curriculum.py:tasks \\
    --set sampler=examples/own_curriculum.py:Sampler
"""

from collections import deque

import numpy as np

from mattock.mmo.systems.item import AMMUNITION, CONSUMABLE
from mattock.mmo.systems.skill import COMBAT_SKILL
from mattock.mmo.task.base_predicates import CountEvent, HarvestItem, ScoreHit, TickGE
from mattock.mmo.task.task_spec import TaskSpec


def EatAndDrink(gs, subject, N):
    return (CountEvent(gs, subject, "EAT_FOOD", N) + CountEvent(gs, subject, "DRINK_WATER", N)) / 2


def tasks():
    """Ladders of goals, each rung twice as high as the last."""
    for goal in (1, 2, 4, 8, 16, 32):
        yield TaskSpec(EatAndDrink, {"N": goal})
        yield TaskSpec(TickGE, {"num_tick": 32 * goal})
        yield TaskSpec(CountEvent, {"event": "GO_FARTHEST", "N": 2 * goal})
        for style in COMBAT_SKILL:
            yield TaskSpec(ScoreHit, {"combat_style": style, "N": goal})
        for item in AMMUNITION + CONSUMABLE:
            yield TaskSpec(HarvestItem, {"item": item, "level": 1, "quantity": goal})


class Sampler:
    """The rule of Neural MMO's baseline: half of the draws go to tasks that look learnable."""

    def __init__(self, curriculum):
        self.recent = [deque(maxlen=50) for _ in curriculum.tasks]
        self.learnable = np.zeros(len(curriculum), bool)

    def record(self, outcomes):
        for outcome in outcomes:
            self.recent[outcome.task].append((outcome.completed, outcome.signals >= 2))
        for task in {outcome.task for outcome in outcomes}:
            completed, rewarded = np.mean(self.recent[task], axis=0)
            self.learnable[task] = completed < 0.8 and (completed >= 0.05 or rewarded >= 0.1)

    def sample(self, count, rng):
        drawn = rng.integers(len(self.learnable), size=count)
        if self.learnable.any():
            favored = rng.choice(np.flatnonzero(self.learnable), count)
            drawn = np.where(rng.random(count) < 0.5, favored, drawn)
        return drawn
