"""What a block does when something beside it has changed."""

from mattock.content.rules import BlockRule, Fluid, Support
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.digging import break_block
from mattock.engine.geometry import facing_step, is_simulated, with_value
from mattock.engine.schedule import discard_first_update, schedule_update, set_block
from mattock.engine.state import NOBODY, Cell, WorldState
from mattock.jit import inline, kernel

UPDATES_PER_TICK = 64  # more have to wait, which bounds the cost of a tick
_FROZEN_RETRY = 40


@inline
def is_solid(rule: BlockRule) -> bool:
    return rule.collision.stop > rule.collision.start


@kernel
def is_supported(world: WorldState, rule: BlockRule, x: int, y: int, z: int) -> bool:
    below = rule_at(world, x, y - 1, z)
    if rule.upper.value:
        return below.block == rule.block
    if rule.support == Support.FLOOR:
        return is_solid(below)
    if rule.support == Support.SOIL or rule.support == Support.STALK:
        return below.soil or (rule.support == Support.STALK and below.block == rule.block)
    if rule.support == Support.WALL:
        dx, dz = facing_step(rule.facing.value)
        return rule_at(world, x - dx, y, z - dz).cube
    return rule.support != Support.WATER or below.fluid == Fluid.WATER


@kernel
def with_links(world: WorldState, state: int, x: int, y: int, z: int) -> int:
    """A fence, wall or pane, joined to its like and to full cubes."""
    rule = world.rules.blocks[state]
    for facing in range(4 * (rule.links[0].stride != 0)):
        dx, dz = facing_step(facing)
        other = rule_at(world, x + dx, y, z + dz)
        state = with_value(state, rule.links[facing], other.opaque or other.links[0].stride != 0)
    return state


@kernel
def _update_block(world: WorldState, cell: Cell) -> None:
    x, y, z = cell.x, cell.y, cell.z
    state = get_block(world, x, y, z)
    rule = world.rules.blocks[state]
    lost_top = (
        rule.upper.stride != 0 and not rule.upper.value and rule_at(world, x, y + 1, z).block != rule.block
    )
    if lost_top or not is_supported(world, rule, x, y, z):
        break_block(world, cell, NOBODY, True)
        return
    linked = with_links(world, state, x, y, z)
    if linked != state:
        set_block(world, x, y, z, linked)


@kernel
def run_updates(world: WorldState) -> None:
    for _ in range(UPDATES_PER_TICK):
        if world.core.update_count == 0 or world.updates[0].due > world.core.tick:
            return
        cell = Cell()
        cell.x, cell.y, cell.z = world.updates[0].cell.x, world.updates[0].cell.y, world.updates[0].cell.z
        discard_first_update(world)
        if is_simulated(world, cell.x + 0.5, cell.y + 0.5, cell.z + 0.5):
            _update_block(world, cell)
        else:
            schedule_update(world, cell.x, cell.y, cell.z, _FROZEN_RETRY)
