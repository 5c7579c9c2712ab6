"""Changes blocks, and queues the neighbours that will want to respond."""

from mattock.content.rules import BlockRule, Support
from mattock.engine.chunks import rule_at
from mattock.engine.edits import write_block
from mattock.engine.geometry import face_normal, set_cell
from mattock.engine.state import Update, WorldState
from mattock.jit import inline, kernel


@inline
def _earlier(a: Update, b: Update) -> bool:
    return a.due < b.due or (a.due == b.due and a.order < b.order)


@kernel
def schedule_update(world: WorldState, x: int, y: int, z: int, delay: int) -> None:
    core, heap, update = world.core, world.updates, Update()
    update.due, update.order = core.tick + delay, core.updates_made
    set_cell(update.cell, x, y, z)
    at = core.update_count
    core.update_count, core.updates_made = at + 1, core.updates_made + 1
    while at > 0 and _earlier(update, heap[(at - 1) >> 1]):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = update


@kernel
def discard_first_update(world: WorldState) -> None:
    heap, count, at = world.updates, world.core.update_count - 1, 0
    world.core.update_count = count
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += child + 1 < count and _earlier(heap[child + 1], heap[child])
        if not _earlier(heap[child], heap[count]):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = heap[count]


@inline
def _response_delay(rule: BlockRule) -> int:
    """Ticks until a block responds to a change beside it; 0 if it never does."""
    return int(rule.support != Support.NONE or rule.upper.stride != 0 or rule.links[0].stride != 0)


@kernel
def wake_block(world: WorldState, x: int, y: int, z: int) -> None:
    delay = _response_delay(rule_at(world, x, y, z))
    if delay:
        schedule_update(world, x, y, z, delay)


@kernel
def set_block(world: WorldState, x: int, y: int, z: int, state: int) -> None:
    write_block(world, x, y, z, state)
    wake_block(world, x, y, z)
    for face in range(6):
        dx, dy, dz = face_normal(face)
        wake_block(world, x + dx, y + dy, z + dz)
