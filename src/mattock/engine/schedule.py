"""Changes blocks, and queues the neighbours that will want to respond."""

from mattock.content.rules import BlockRule, Fluid, Layer, Support
from mattock.engine.chunks import rule_at
from mattock.engine.edits import write_block
from mattock.engine.geometry import NO_FACE, face_normal, set_cell
from mattock.engine.state import Cell, Update, WorldState
from mattock.jit import inline, kernel

UPDATES_PER_CHANGE = 8  # the block, its neighbours and a survey
_FALL_DELAY = 2
_FLAME_LIFE = 200


@inline
def _earlier(a: Update, b: Update) -> bool:
    """A total order, so that repeats of an update come out one after the other."""
    return (a.due, a.cell.y, a.cell.z, a.cell.x, a.survey) < (b.due, b.cell.y, b.cell.z, b.cell.x, b.survey)


@kernel
def schedule_update(world: WorldState, x: int, y: int, z: int, delay: int, survey: bool) -> None:
    core, heap, update = world.core, world.updates, Update()
    update.due, update.survey = core.tick + delay, survey
    set_cell(update.cell, x, y, z)
    at = core.update_count
    core.update_count = at + 1
    while at > 0 and _earlier(update, heap[(at - 1) >> 1]):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = update


@kernel
def pop_update(world: WorldState, update: Update) -> bool:
    """Take out the earliest. False if the next is the same again."""
    heap, count, at = world.updates, world.core.update_count - 1, 0
    update.due, update.cell, update.survey = heap[0].due, heap[0].cell, heap[0].survey
    world.core.update_count = count
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and _earlier(heap[child + 1], heap[child])
        if not _earlier(heap[child], heap[count]):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = heap[count]
    return count == 0 or _earlier(update, heap[0])


@inline
def is_flame(rule: BlockRule) -> bool:
    return rule.ignites and rule.replaceable and rule.fluid == Fluid.NONE


@inline
def is_living_leaves(rule: BlockRule) -> bool:
    return rule.layer == Layer.FOLIAGE and rule.placed.stride != 0 and rule.placed.value == 0


@kernel
def _response_delay(world: WorldState, rule: BlockRule, changed: BlockRule) -> int:
    """Ticks until a block responds to a change beside it; 0 if it never does."""
    if is_flame(rule):
        return _FLAME_LIFE
    if rule.support != Support.NONE or rule.upper.stride != 0 or rule.links[0].stride != 0 or rule.growth > 0:
        return 1
    if rule.fluid != Fluid.NONE:
        meets_other = changed.fluid != Fluid.NONE and changed.fluid != rule.fluid
        return 1 if meets_other else world.rules.fluids[rule.fluid].delay
    return _FALL_DELAY * rule.falls


@kernel
def wake_around(world: WorldState, x: int, y: int, z: int) -> None:
    changed = rule_at(world, x, y, z)
    for face in range(NO_FACE + 1):
        dx, dy, dz = face_normal(face)
        delay = _response_delay(world, rule_at(world, x + dx, y + dy, z + dz), changed)
        if delay:
            schedule_update(world, x + dx, y + dy, z + dz, delay, False)


@kernel
def set_block(world: WorldState, x: int, y: int, z: int, state: int) -> None:
    old = rule_at(world, x, y, z)
    write_block(world, x, y, z, state)
    wake_around(world, x, y, z)
    if old.sustains_leaves or is_living_leaves(old):
        schedule_update(world, x, y, z, 1, True)


@kernel
def wake_surface(world: WorldState, low: Cell, high: Cell, only_count: bool) -> int:
    """Queue the blocks just inside and just outside a filled box. Returns how many respond."""
    changed, count = rule_at(world, low.x, low.y, low.z), 0
    for chunk_z in range((low.z - 1) >> 4, ((high.z + 1) >> 4) + 1):  # so that each chunk is loaded once
        for x in range(low.x - 1, high.x + 2):
            for z in range(max(low.z - 1, 16 * chunk_z), min(high.z + 2, 16 * chunk_z + 16)):
                y, is_inner = low.y - 1, low.x < x < high.x and low.z < z < high.z
                while y <= high.y + 1:
                    delay = _response_delay(world, rule_at(world, x, y, z), changed)
                    count += delay > 0
                    if delay and not only_count:
                        schedule_update(world, x, y, z, delay, False)
                    y = max(high.y, y + 1) if is_inner and y == low.y else y + 1
    return count
