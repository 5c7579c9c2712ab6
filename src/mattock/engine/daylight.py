"""The time of day."""

import math

from mattock.engine.state import WorldState
from mattock.jit import inline

DAY_LENGTH = 24000


@inline
def sun_angle(world: WorldState) -> float:
    """In radians above the eastern horizon."""
    return 2 * math.pi * (world.core.time % DAY_LENGTH) / DAY_LENGTH


@inline
def daylight(world: WorldState) -> float:
    """1 by day and 0 by night, from about 13,000 to 23,000."""
    return min(max(0.65 + 2.5 * math.sin(sun_angle(world)), 0.0), 1.0)
