"""Goals and rewards as expressions, evaluated with NumPy over a whole batch of worlds."""

from mattock.tasks.measures import Change, Measure, Once, Total
from mattock.tasks.step import Step
from mattock.tasks.voxel import (
    Broke,
    Crafted,
    Died,
    DistanceTo,
    Happened,
    Has,
    InView,
    Killed,
    Nearest,
    PickedUp,
    Placed,
    Ticks,
)

__all__ = [
    "Broke",
    "Change",
    "Crafted",
    "Died",
    "DistanceTo",
    "Happened",
    "Has",
    "InView",
    "Killed",
    "Measure",
    "Nearest",
    "Once",
    "PickedUp",
    "Placed",
    "Step",
    "Ticks",
    "Total",
]
