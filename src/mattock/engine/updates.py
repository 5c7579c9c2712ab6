"""What a block does when something beside it has changed."""

from mattock.content.rules import AIR, BlockRule, Fluid, Support
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.crops import is_unripe, tend_crop
from mattock.engine.digging import break_block
from mattock.engine.edits import write_block
from mattock.engine.falling import start_falling
from mattock.engine.fluids import flow
from mattock.engine.geometry import facing_step, is_simulated, is_solid, with_value
from mattock.engine.leaves import decay_leaves, survey_leaves
from mattock.engine.schedule import is_flame, is_living_leaves, pop_update, schedule_update, set_block
from mattock.engine.state import NOBODY, Cell, Update, WorldState
from mattock.jit import kernel
from mattock.jit.random import hash_position

UPDATES_PER_TICK = 64  # more have to wait, which bounds the cost of a tick
SURVEY_COST = 16  # in updates
_SKIPS_PER_TICK = 512  # repeats, and updates that are frozen
_FROZEN_RETRY = 40


@kernel
def is_supported(world: WorldState, rule: BlockRule, x: int, y: int, z: int) -> bool:
    below = rule_at(world, x, y - 1, z)
    if rule.upper.value:
        return below.block == rule.block
    if rule.support == Support.FLOOR:
        return is_solid(below)
    if rule.support == Support.SOIL:
        return below.soil
    if rule.support == Support.TILLED:
        return below.tilled
    if rule.support == Support.STALK or rule.support == Support.SANDY_STALK:
        return below.soil or below.block == rule.block or (below.sand and rule.support == Support.SANDY_STALK)
    if rule.support == Support.WALL:
        dx, dz = facing_step(rule.facing.value)
        return rule_at(world, x - dx, y, z - dz).cube
    return rule.support != Support.WATER or below.fluid == Fluid.WATER


@kernel
def with_links(world: WorldState, state: int, x: int, y: int, z: int) -> int:
    """A fence, wall or pane, joined to its like and to full cubes."""
    rule = world.rules.blocks[state]
    if rule.links[0].stride == 0:
        return state
    for facing in range(4):
        dx, dz = facing_step(facing)
        other = rule_at(world, x + dx, y, z + dz)
        state = with_value(state, rule.links[facing], other.opaque or other.links[0].stride != 0)
    return state


@kernel
def join_links(world: WorldState, low: Cell, high: Cell) -> None:
    """At once, for the blocks in a box and beside it."""
    for z in range(low.z - 1, high.z + 2):
        for x in range(low.x - 1, high.x + 2):
            for y in range(low.y, high.y + 1):
                write_block(world, x, y, z, with_links(world, get_block(world, x, y, z), x, y, z))


@kernel
def _update_block(world: WorldState, cell: Cell, due: int) -> None:
    x, y, z = cell.x, cell.y, cell.z
    state = get_block(world, x, y, z)
    rule = world.rules.blocks[state]
    lost_top = (
        rule.upper.stride != 0 and not rule.upper.value and rule_at(world, x, y + 1, z).block != rule.block
    )
    if lost_top or not is_supported(world, rule, x, y, z):
        break_block(world, cell, NOBODY, True)
    elif is_unripe(rule):
        tend_crop(world, rule, cell, due)
    elif rule.fluid != Fluid.NONE:
        flow(world, x, y, z)
    elif rule.falls:
        start_falling(world, x, y, z)
    elif is_living_leaves(rule):
        decay_leaves(world, cell)
    elif is_flame(rule) and world.core.game_rules.do_fire_tick:
        set_block(world, x, y, z, AIR)
    elif with_links(world, state, x, y, z) != state:
        set_block(world, x, y, z, with_links(world, state, x, y, z))


@kernel
def run_updates(world: WorldState) -> None:
    update, spent, skips = Update(), 0, 0
    while spent < UPDATES_PER_TICK and skips < _SKIPS_PER_TICK:
        if world.core.update_count == 0 or world.updates[0].due > world.core.tick:
            return
        is_last_copy, cell = pop_update(world, update), update.cell
        if not is_last_copy:
            skips += 1
        elif not is_simulated(world, cell.x + 0.5, cell.y + 0.5, cell.z + 0.5):
            # A long queue is retried more slowly and evenly, so that it does not hold up what is near.
            spread = (hash_position(0, cell.x, cell.y, cell.z) >> 8) % (world.core.update_count // 64 + 1)
            schedule_update(world, cell.x, cell.y, cell.z, _FROZEN_RETRY + spread, update.survey)
            skips += 1
        elif update.survey:
            survey_leaves(world, cell)
            spent += SURVEY_COST
        else:
            _update_block(world, cell, update.due)
            spent += 1
