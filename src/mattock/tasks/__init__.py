"""Goals and rewards as expressions, evaluated with NumPy over a whole batch of worlds."""

from mattock.tasks.achievements import Achievements
from mattock.tasks.measures import Change, Everyone, Measure, Once, Total
from mattock.tasks.step import Step
from mattock.tasks.voxel import (
    Broke,
    Crafted,
    Died,
    DistanceTo,
    Happened,
    Has,
    Health,
    InView,
    Killed,
    Nearest,
    NearestMob,
    PickedUp,
    Placed,
    Ticks,
)

__all__ = [
    "Achievements",
    "Broke",
    "Change",
    "Crafted",
    "Died",
    "DistanceTo",
    "Everyone",
    "Happened",
    "Has",
    "Health",
    "InView",
    "Killed",
    "Measure",
    "Nearest",
    "NearestMob",
    "Once",
    "PickedUp",
    "Placed",
    "Step",
    "Ticks",
    "Total",
]
