"""Goals and rewards as expressions, evaluated with NumPy over a whole batch of worlds."""

from mattock.tasks.measures import Change, Measure, Once, Total
from mattock.tasks.step import Step
from mattock.tasks.voxel import Broke, DistanceTo, Happened, Has, InView, Nearest, PickedUp, Placed, Ticks

__all__ = [
    "Broke",
    "Change",
    "DistanceTo",
    "Happened",
    "Has",
    "InView",
    "Measure",
    "Nearest",
    "Once",
    "PickedUp",
    "Placed",
    "Step",
    "Ticks",
    "Total",
]
