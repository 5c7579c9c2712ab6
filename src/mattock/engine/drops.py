"""Items that lie in the world: dropping them, their fall, and picking them up."""

from mattock.content.rules import NO_ITEM, Fluid, Range
from mattock.engine.collision import fits_at, move_body
from mattock.engine.events import log_event
from mattock.engine.geometry import look_vector, set_vector
from mattock.engine.inventory import add_items, bag_of, take_from
from mattock.engine.movement import ground_slipperiness
from mattock.engine.seats import player_in_turn
from mattock.engine.state import (
    NOBODY,
    VOID_DEPTH,
    Body,
    Entity,
    EntityKind,
    EventKind,
    Player,
    Stack,
    WorldState,
)
from mattock.engine.touch import drift, sense_blocks
from mattock.jit import Array, inline, kernel
from mattock.jit.random import between, uniform

ITEM_SIZE = 0.25
_LIFETIME = 6000
_PICKUP_AGE, _THROWN_PICKUP_AGE = 10, 40
_GRAVITY, _DRAG = 0.04, 0.98


@kernel
def add_entity(world: WorldState, kind: int, x: float, y: float, z: float) -> Entity:
    world.entities[world.core.entity_count] = Entity()
    entity = world.entities[world.core.entity_count]
    world.core.entity_count += 1
    world.core.entities_made += 1
    entity.id, entity.kind = world.core.entities_made, kind
    set_vector(entity.body.position, x, y, z)
    return entity


@kernel
def spawn_item(world: WorldState, item: int, count: int, x: float, y: float, z: float) -> Entity:
    """At most one stack, with a small hop in a random direction."""
    entity, random = add_entity(world, EntityKind.ITEM, x, y, z), world.core.random
    entity.stack.item, entity.stack.count, entity.pickup_age = item, count, _PICKUP_AGE
    entity.body.width, entity.body.height, entity.body.yaw = ITEM_SIZE, ITEM_SIZE, 360 * uniform(random)
    set_vector(entity.body.velocity, 0.2 * uniform(random) - 0.1, 0.2, 0.2 * uniform(random) - 0.1)
    return entity


@kernel
def drop_loot(world: WorldState, rows: Range, x: float, y: float, z: float) -> None:
    for loot in world.rules.loot[rows.start : rows.stop]:
        if uniform(world.core.random) < loot.chance:
            count = between(world.core.random, loot.least, loot.most)
            if count > 0:
                spawn_item(world, loot.item, count, x, y, z)
            if loot.instead:
                return


@kernel
def give_items(world: WorldState, player: Player, item: int, count: int) -> None:
    """What does not fit falls at the player's feet."""
    left, at = add_items(world.rules, bag_of(player), item, count, 0), player.body.position
    while left > 0:
        left -= spawn_item(
            world, item, min(left, world.rules.items[item].stack), at.x, at.y + 0.5, at.z
        ).stack.count


@kernel
def use_up(world: WorldState, player: Player, stack: Stack) -> None:
    """Consume one item, and keep its bowl or bucket."""
    leftover = world.rules.items[stack.item].leftover
    take_from(stack, 1)
    if leftover != NO_ITEM and stack.count == 0:
        stack.item, stack.count = leftover, 1
    elif leftover != NO_ITEM:
        give_items(world, player, leftover, 1)


@kernel
def spill(world: WorldState, slots: Array[Stack], x: float, y: float, z: float) -> None:
    for stack in slots:
        if stack.count:
            spawn_item(world, stack.item, stack.count, x, y, z).stack.wear = stack.wear
            take_from(stack, stack.count)


@kernel
def throw_items(world: WorldState, player: Player, stack: Stack, count: int) -> None:
    if stack.item == NO_ITEM:
        return
    at = player.body.position
    entity = spawn_item(world, stack.item, count, at.x, at.y + player.eye_height - 0.3, at.z)
    entity.stack.wear, entity.pickup_age = stack.wear, _THROWN_PICKUP_AGE
    x, y, z = look_vector(player.body.yaw, player.body.pitch)
    set_vector(entity.body.velocity, 0.3 * x, 0.3 * y + 0.1, 0.3 * z)
    log_event(world, EventKind.DROP, player.index, stack.item, count, at)
    take_from(stack, count)


@inline
def _within_grasp(player: Body, item: Body, reach: float) -> bool:
    sideways = reach + (player.width + item.width) / 2
    return (
        abs(item.position.x - player.position.x) < sideways
        and abs(item.position.z - player.position.z) < sideways
        and -0.5 - item.height < item.position.y - player.position.y < player.height + 0.5
    )


@kernel
def offer_to_players(world: WorldState, entity: Entity) -> None:
    stack = entity.stack
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        if _within_grasp(player.body, entity.body, world.rules.physics.pickup_reach):
            left = add_items(world.rules, bag_of(player), stack.item, stack.count, stack.wear)
            if left < stack.count:
                log_event(
                    world,
                    EventKind.PICK_UP,
                    player.index,
                    stack.item,
                    stack.count - left,
                    entity.body.position,
                )
            stack.count = left
            if left == 0:
                entity.kind = EntityKind.GONE
                return


@inline
def is_resting(world: WorldState, entity: Entity) -> bool:
    return entity.resting == world.core.changes + 1


@inline
def rest_if_still(world: WorldState, entity: Entity) -> None:
    body = entity.body
    is_still = body.on_ground and max(abs(body.velocity.x), abs(body.velocity.z)) < 0.003
    entity.resting = (world.core.changes + 1) * (is_still and body.fluid == Fluid.NONE)


@kernel
def remove_entity(world: WorldState, entity: Entity) -> None:
    if entity.stack.count:
        log_event(
            world, EventKind.VANISH, NOBODY, entity.stack.item, entity.stack.count, entity.body.position
        )
    entity.kind = EntityKind.GONE


@kernel
def _move_item(world: WorldState, entity: Entity) -> None:
    body, velocity = entity.body, entity.body.velocity
    sense_blocks(world, body)
    if not fits_at(world, body, 0.0, 0.0, 0.0):  # a block has taken its place
        set_vector(velocity, 0.0, 0.0, 0.0)
        body.position.y += 0.125
        return
    if body.fluid == Fluid.WATER:
        drift(world, body)
        set_vector(velocity, 0.9 * velocity.x, min(velocity.y * 0.9 + 0.005, 0.06), 0.9 * velocity.z)
    else:
        velocity.y -= _GRAVITY * world.rules.physics.gravity
    move_body(world, body, 0.0, False)
    friction = _DRAG * (ground_slipperiness(world, body) if body.on_ground else 1.0)
    set_vector(velocity, velocity.x * friction, velocity.y * _DRAG, velocity.z * friction)
    rest_if_still(world, entity)


@kernel
def tick_item(world: WorldState, entity: Entity) -> None:
    if not is_resting(world, entity):
        _move_item(world, entity)
    if entity.body.scorched or entity.age >= _LIFETIME or entity.body.position.y < VOID_DEPTH:
        remove_entity(world, entity)
    elif entity.age >= entity.pickup_age:
        offer_to_players(world, entity)
