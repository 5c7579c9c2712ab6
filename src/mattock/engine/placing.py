"""Putting blocks down, turned as the player's stance and aim suggest."""

import math

from mattock.content.rules import AIR, Facing, Support
from mattock.engine.aiming import Hit
from mattock.engine.chunks import rule_at
from mattock.engine.collision import Bounds, bound_body, overlaps_box
from mattock.engine.events import log_block_event
from mattock.engine.geometry import DOWN, EAST, NO_FACE, NORTH, UP, WEST, face_normal, set_cell, with_value
from mattock.engine.inventory import take_from, wear_down
from mattock.engine.schedule import set_block
from mattock.engine.state import WORLD_HEIGHT, Body, Cell, EntityKind, EventKind, Player, Stack, WorldState
from mattock.engine.updates import is_supported, with_links
from mattock.jit import inline, kernel

_DOUBLE = 2  # the `top` of two slabs in one block


@inline
def _facing_of_face(face: int) -> int:
    if face == WEST:
        return Facing.WEST
    if face == EAST:
        return Facing.EAST
    return Facing.NORTH if face == NORTH else Facing.SOUTH


@kernel
def orient(world: WorldState, state: int, yaw: float, hit: Hit) -> int:
    rule, on_wall = world.rules.blocks[state], hit.face != UP and hit.face != DOWN
    if on_wall and rule.wall_state != AIR:
        state = rule.wall_state
        rule = world.rules.blocks[state]
    facing = math.floor(yaw / 90 + 0.5) & 3
    is_stairs_or_door = rule.top.stride != 0 or rule.upper.stride != 0
    if rule.support == Support.WALL and on_wall:
        facing = _facing_of_face(hit.face)
    elif not is_stairs_or_door:
        facing ^= 2  # towards the player
    state = with_value(state, rule.facing, facing)
    state = with_value(state, rule.axis, 0 if not on_wall else 1 + (hit.face >> 2))
    state = with_value(state, rule.top, hit.face == DOWN or (on_wall and hit.height > 0.5))
    return with_value(state, rule.placed, 1)


@kernel
def _in_the_way(world: WorldState, body: Body, state: int, x: int, y: int, z: int) -> bool:
    bounds, solid = Bounds(), world.rules.blocks[state].collision
    bound_body(body, 0.0, 0.0, bounds)
    for box in world.rules.boxes[solid.start : solid.stop]:
        if overlaps_box(bounds, box, x, y, z):
            return True
    return False


@kernel
def is_vacant(world: WorldState, state: int, x: int, y: int, z: int) -> bool:
    """Whether the block would be inside the world and outside every creature."""
    for player in world.players:
        if _in_the_way(world, player.body, state, x, y, z):
            return False
    for entity in world.entities[: world.core.entity_count]:
        if entity.kind == EntityKind.MOB and _in_the_way(world, entity.body, state, x, y, z):
            return False
    return 0 <= y < WORLD_HEIGHT


@kernel
def set_whole_block(world: WorldState, x: int, y: int, z: int, state: int) -> None:
    """Set a block, and the upper half of one that is two high."""
    upper = world.rules.blocks[state].upper
    set_block(world, x, y, z, state)
    if upper.stride != 0 and upper.value == 0:
        set_block(world, x, y + 1, z, with_value(state, upper, 1))


@kernel
def locate_placement(world: WorldState, hit: Hit, cell: Cell) -> None:
    """In front of the face that was hit, or in the block itself if it gives way, as grass does."""
    dx, dy, dz = face_normal(NO_FACE if world.rules.blocks[hit.state].replaceable else hit.face)
    set_cell(cell, hit.cell.x + dx, hit.cell.y + dy, hit.cell.z + dz)


@kernel
def _has_room(world: WorldState, state: int, x: int, y: int, z: int) -> bool:
    return rule_at(world, x, y, z).replaceable and is_vacant(world, state, x, y, z)


@kernel
def place_block(world: WorldState, player: Player, stack: Stack, hit: Hit) -> bool:
    state, target = world.rules.items[stack.item].places, world.rules.blocks[hit.state]
    if state == AIR or hit.state == AIR:
        return False
    cell = Cell()
    is_slab = target.top.stride != 0 and target.facing.stride == 0 and target.top.value != _DOUBLE
    if is_slab and target.block == world.rules.blocks[state].block and hit.face == UP - target.top.value:
        set_cell(cell, hit.cell.x, hit.cell.y, hit.cell.z)
        state = with_value(hit.state, target.top, _DOUBLE)
        if not is_vacant(world, state, cell.x, cell.y, cell.z):
            return False
    else:
        locate_placement(world, hit, cell)
        x, y, z = cell.x, cell.y, cell.z
        state = with_links(world, orient(world, state, player.body.yaw, hit), x, y, z)
        rule = world.rules.blocks[state]
        if not _has_room(world, state, x, y, z) or not is_supported(world, rule, x, y, z):
            return False
        if rule.upper.stride and not _has_room(world, state, x, y + 1, z):
            return False
    set_whole_block(world, cell.x, cell.y, cell.z, state)
    log_block_event(world, EventKind.PLACE, player.index, state, cell)
    if world.rules.items[stack.item].uses:  # it strikes fire
        wear_down(world, player, stack, 1)
    else:
        take_from(stack, 1)
    return True
