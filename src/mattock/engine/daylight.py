"""The time of day, and the weather."""

import math

from mattock.engine.chunks import column_at
from mattock.engine.light import is_under_sky, light_at
from mattock.engine.state import WorldState
from mattock.jit import inline, kernel
from mattock.jit.random import between

DAY_LENGTH = 24000
_NIGHT_DIMMING = 11  # levels of sky light
_SHORTEST_SPELL, _LONGEST_RAIN, _LONGEST_CLEAR = 12_000, 24_000, 180_000


@inline
def sun_angle(world: WorldState) -> float:
    """In radians above the eastern horizon."""
    return 2 * math.pi * (world.core.time % DAY_LENGTH) / DAY_LENGTH


@inline
def daylight(world: WorldState) -> float:
    """1 by day and 0 by night, from about 13,000 to 23,000."""
    return min(max(0.65 + 2.5 * math.sin(sun_angle(world)), 0.0), 1.0)


@kernel
def sky_dimming(world: WorldState) -> int:
    return int(_NIGHT_DIMMING * (1 - daylight(world)) + 0.5)


@kernel
def brightness_at(world: WorldState, x: int, y: int, z: int) -> int:
    """The light level that mobs go by."""
    levels = light_at(world, x, y, z)
    return max((levels & 15) - sky_dimming(world), levels >> 4)


@kernel
def is_rained_on(world: WorldState, x: int, y: int, z: int) -> bool:
    if not world.core.raining or not is_under_sky(world, x, y, z):
        return False
    return world.landscape.biomes[column_at(world, x >> 4, z >> 4).biomes[(z & 15) << 4 | x & 15]].rains


@kernel
def pass_time(world: WorldState) -> None:
    core = world.core
    core.tick += 1
    core.time += core.game_rules.do_daylight_cycle
    if core.game_rules.do_weather_cycle:
        if core.weather_ticks == 0:
            longest = _LONGEST_RAIN if core.raining else _LONGEST_CLEAR
            core.weather_ticks = between(core.random, _SHORTEST_SPELL, longest)
        core.weather_ticks -= 1
        core.raining ^= core.weather_ticks == 0
