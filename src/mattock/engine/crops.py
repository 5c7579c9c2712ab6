"""Crops grow through the queue of block updates, so a world without any pays nothing."""

from mattock.content.rules import BlockRule, Fluid
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.daylight import is_rained_on
from mattock.engine.geometry import with_value
from mattock.engine.light import is_under_sky, light_at
from mattock.engine.schedule import schedule_update, set_block
from mattock.engine.state import Cell, WorldState
from mattock.jit import inline, kernel
from mattock.jit.random import between, hash_position, uniform

_PERIOD = 1365  # the mean time between two of Minecraft's random ticks of a block
WATER_REACH = 4
_LEAST_LIGHT = 9
_WHEAT_STAGES = 7


@inline
def is_unripe(rule: BlockRule) -> bool:
    return rule.growth > 0 and rule.age.value < rule.max_age


@kernel
def _is_watered(world: WorldState, x: int, y: int, z: int) -> bool:
    for level in range(y - 1, y + 1):
        for south in range(z - WATER_REACH, z + WATER_REACH + 1):
            for east in range(x - WATER_REACH, x + WATER_REACH + 1):
                if rule_at(world, east, level, south).fluid == Fluid.WATER:
                    return True
    return is_rained_on(world, x, y, z)


@kernel
def _chance_to_grow(world: WorldState, crop: BlockRule, x: int, y: int, z: int) -> float:
    """The ground under and around it gives points, and they are halved unless the crop stands in rows."""
    worth, points = 3.0 if _is_watered(world, x, y, z) else 1.0, 1.0
    across, along = False, False
    for dz in range(-1, 2):
        for dx in range(-1, 2):
            points += rule_at(world, x + dx, y - 1, z + dz).tilled * (worth / 4 if dx or dz else worth)
            if rule_at(world, x + dx, y, z + dz).block == crop.block:
                across, along = across or dx != 0, along or dz != 0
    return crop.growth / (int(25 / (points / 2 if across and along else points)) + 1)


@kernel
def _is_lit(world: WorldState, x: int, y: int, z: int) -> bool:
    """By the sky as at noon, so crops grow at night too."""
    if is_under_sky(world, x, y, z):
        return True
    levels = light_at(world, x, y, z)
    return max(levels & 15, levels >> 4) >= _LEAST_LIGHT


@kernel
def _ripen(world: WorldState, cell: Cell, stages: int) -> None:
    state = get_block(world, cell.x, cell.y, cell.z)
    crop = world.rules.blocks[state]
    set_block(
        world, cell.x, cell.y, cell.z, with_value(state, crop.age, min(crop.age.value + stages, crop.max_age))
    )


@kernel
def tend_crop(world: WorldState, crop: BlockRule, cell: Cell, due: int) -> None:
    """Each block has its turns at fixed ticks. However often it is woken, the queue merges them into one."""
    x, y, z = cell.x, cell.y, cell.z
    phase = (hash_position(world.core.seed, x, y, z) >> 8) % _PERIOD
    is_turn = (due + phase) % _PERIOD == 0
    if (
        is_turn
        and uniform(world.core.random) < _chance_to_grow(world, crop, x, y, z)
        and _is_lit(world, x, y, z)
    ):
        _ripen(world, cell, 1)  # which wakes it again
    else:
        schedule_update(world, x, y, z, _PERIOD - (world.core.tick + phase) % _PERIOD, False)


@kernel
def fertilize(world: WorldState, crop: BlockRule, cell: Cell) -> None:
    """2 to 5 stages of wheat, and fewer of a crop that has fewer."""
    coarseness = (_WHEAT_STAGES + crop.max_age - 1) // crop.max_age
    _ripen(world, cell, between(world.core.random, 2, 5) // coarseness)
