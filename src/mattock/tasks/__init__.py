"""Goals and rewards as expressions, evaluated with NumPy over a whole batch of worlds."""

from mattock.tasks.achievements import Achievements
from mattock.tasks.attempt import Attempt
from mattock.tasks.curriculum import Curriculum
from mattock.tasks.measures import Change, Everyone, Measure, Once, Total
from mattock.tasks.samplers import FixedWeights, LearningProgress, Sampler, TaskOutcome, Uniform
from mattock.tasks.scenery import Blocks, Give, Mobs, Yard
from mattock.tasks.step import Step
from mattock.tasks.structures import Built, Standing
from mattock.tasks.suite import SUITE
from mattock.tasks.task import Task
from mattock.tasks.voxel import (
    Broke,
    Crafted,
    Died,
    DistanceTo,
    Elapsed,
    Happened,
    Has,
    Health,
    InView,
    Killed,
    Nearest,
    NearestMob,
    PickedUp,
    Placed,
    Pressed,
    Punched,
    Ticks,
)

__all__ = [
    "SUITE",
    "Achievements",
    "Attempt",
    "Blocks",
    "Broke",
    "Built",
    "Change",
    "Crafted",
    "Curriculum",
    "Died",
    "DistanceTo",
    "Elapsed",
    "Everyone",
    "FixedWeights",
    "Give",
    "Happened",
    "Has",
    "Health",
    "InView",
    "Killed",
    "LearningProgress",
    "Measure",
    "Mobs",
    "Nearest",
    "NearestMob",
    "Once",
    "PickedUp",
    "Placed",
    "Pressed",
    "Punched",
    "Sampler",
    "Standing",
    "Step",
    "Task",
    "TaskOutcome",
    "Ticks",
    "Total",
    "Uniform",
    "Yard",
]
