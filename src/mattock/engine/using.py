"""The use button: doors, buckets, armour, food and placing, whichever applies first."""

from mattock.content.rules import AIR, NO_ITEM, Fluid
from mattock.engine.aiming import Hit, Ray, advance_ray, aim, start_ray
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.drops import give_items, use_up
from mattock.engine.events import log_block_event, log_event
from mattock.engine.geometry import with_value
from mattock.engine.hunger import start_meal
from mattock.engine.inventory import held_stack, swap_stacks, take_from
from mattock.engine.placing import locate_placement, place_block
from mattock.engine.schedule import set_block
from mattock.engine.state import BAG_SLOTS, WORLD_HEIGHT, Cell, EventKind, Player, Stack, WorldState
from mattock.jit import kernel


@kernel
def _toggle(world: WorldState, player: Player, hit: Hit) -> None:
    door, cell = world.rules.blocks[hit.state], hit.cell
    bottom = cell.y - door.upper.value
    for y in range(bottom, bottom + 1 + (door.upper.stride != 0)):
        state = get_block(world, cell.x, y, cell.z)
        half = world.rules.blocks[state]
        if half.block == door.block:
            set_block(world, cell.x, y, cell.z, with_value(state, half.open, 1 - door.open.value))
    log_block_event(world, EventKind.TOGGLE, player.index, get_block(world, cell.x, cell.y, cell.z), cell)


@kernel
def _scoop(world: WorldState, player: Player, bucket: Stack, reach: float) -> bool:
    ray = Ray()
    start_ray(player.body, player.eye_height, ray)
    while advance_ray(ray) <= reach:
        x, y, z = ray.cell[0], ray.cell[1], ray.cell[2]
        state = get_block(world, x, y, z)
        fluid = world.rules.blocks[state].fluid
        full = world.rules.items[bucket.item].scoops[fluid]
        if full != NO_ITEM and state == world.rules.fluids[fluid].source:
            set_block(world, x, y, z, AIR)
            take_from(bucket, 1)
            if bucket.count == 0:
                bucket.item, bucket.count = full, 1
            else:
                give_items(world, player, full, 1)
            log_event(world, EventKind.SCOOP, player.index, full, 1.0, player.body.position)
            return True
    return False


@kernel
def _pour(world: WorldState, player: Player, bucket: Stack, hit: Hit) -> bool:
    cell, state = Cell(), world.rules.items[bucket.item].pours
    locate_placement(world, hit, cell)
    is_free = 0 <= cell.y < WORLD_HEIGHT and rule_at(world, cell.x, cell.y, cell.z).replaceable
    if hit.state == AIR or not is_free:
        return False
    set_block(world, cell.x, cell.y, cell.z, state)
    log_block_event(world, EventKind.PLACE, player.index, state, cell)
    use_up(world, player, bucket)
    return True


@kernel
def put_down(world: WorldState, player: Player, stack: Stack, hit: Hit) -> bool:
    if world.rules.items[stack.item].pours != AIR:
        return _pour(world, player, stack, hit)
    return place_block(world, player, stack, hit)


@kernel
def put_on(world: WorldState, player: Player, armour: Stack) -> None:
    log_event(world, EventKind.EQUIP, player.index, armour.item, 1.0, player.body.position)
    swap_stacks(armour, player.inventory[BAG_SLOTS + world.rules.items[armour.item].worn_on - 1])


@kernel
def use(world: WorldState, player: Player, sneaking: bool) -> bool:
    """True if something was done that should not be repeated at once."""
    hit, stack = Hit(), held_stack(player)
    item = world.rules.items[stack.item]
    aim(world, player.body, player.eye_height, world.rules.physics.reach, hit)
    if world.rules.blocks[hit.state].opens_by_hand and not sneaking:
        _toggle(world, player, hit)
        return True
    if item.scoops[Fluid.WATER.value] != NO_ITEM:
        return _scoop(world, player, stack, hit.distance)
    if item.worn_on:
        put_on(world, player, stack)
        return True
    return not start_meal(world, player, stack.item, False) and put_down(world, player, stack, hit)
