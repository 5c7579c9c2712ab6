"""The log that rewards, statistics and tasks read."""

from mattock.engine.state import Cell, Vec3, WorldState
from mattock.jit import kernel


@kernel
def log_event(world: WorldState, kind: int, actor: int, thing: int, count: float, position: Vec3) -> None:
    event = world.events[world.event_count]
    world.event_count += 1
    event.world, event.tick, event.position = world.index, world.core.tick, position
    event.kind, event.actor, event.object, event.count = kind, actor, thing, count


@kernel
def log_block_event(world: WorldState, kind: int, actor: int, state: int, cell: Cell) -> None:
    position = Vec3()
    position.x, position.y, position.z = cell.x, cell.y, cell.z
    log_event(world, kind, actor, state, 1.0, position)
