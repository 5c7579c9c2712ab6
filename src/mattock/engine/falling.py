"""Sand and gravel that have lost their footing."""

from mattock.content.rules import AIR
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.collision import move_body
from mattock.engine.digging import report_broken
from mattock.engine.drops import add_entity
from mattock.engine.geometry import block_position, set_cell
from mattock.engine.schedule import set_block
from mattock.engine.state import NOBODY, VOID_DEPTH, WORLD_HEIGHT, Cell, Entity, EntityKind, WorldState
from mattock.jit import kernel

_SIZE = 0.98
_GRAVITY, _DRAG = 0.04, 0.98


@kernel
def start_falling(world: WorldState, x: int, y: int, z: int) -> None:
    if y > 0 and rule_at(world, x, y - 1, z).replaceable:
        entity = add_entity(world, EntityKind.FALLING_BLOCK, x + 0.5, y, z + 0.5)
        entity.block, entity.body.width, entity.body.height = get_block(world, x, y, z), _SIZE, _SIZE
        set_block(world, x, y, z, AIR)


@kernel
def tick_falling_block(world: WorldState, entity: Entity) -> None:
    """It becomes a block again where it lands, or an item if a torch or a slab is there."""
    body, cell = entity.body, Cell()
    body.velocity.y -= _GRAVITY * world.rules.physics.gravity
    move_body(world, body, 0.0, False)
    body.velocity.y *= _DRAG
    if not body.on_ground and body.position.y >= VOID_DEPTH:
        return
    (x, y, z), entity.kind = block_position(body, 0.1), EntityKind.GONE
    while 0 <= y < WORLD_HEIGHT and rule_at(world, x, y, z).falls:  # another got there first
        y += 1
    if 0 <= y < WORLD_HEIGHT and rule_at(world, x, y, z).replaceable:
        set_block(world, x, y, z, entity.block)
    else:
        set_cell(cell, x, y, z)
        report_broken(world, cell, entity.block, NOBODY, True)
