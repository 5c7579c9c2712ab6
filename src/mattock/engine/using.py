"""The use button: mobs, doors, beds, tools, buckets, armour, food and placing, whichever applies first."""

from mattock.content.rules import AIR, NO_ITEM
from mattock.engine.aiming import Hit, Ray, advance_ray, aim, start_ray
from mattock.engine.beds import use_bed
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.drops import use_up
from mattock.engine.events import log_block_event, log_event
from mattock.engine.geometry import with_value
from mattock.engine.hunger import start_meal
from mattock.engine.inventory import held_stack, swap_stacks
from mattock.engine.placing import locate_placement, place_block
from mattock.engine.schedule import set_block
from mattock.engine.state import BAG_SLOTS, WORLD_HEIGHT, Cell, EventKind, Player, Stack, WorldState
from mattock.engine.working import fill_bucket, is_empty_bucket, work_on_block, work_on_mob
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
            fill_bucket(world, player, bucket, full)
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
def put_on(world: WorldState, player: Player, armor: Stack) -> None:
    log_event(world, EventKind.EQUIP, player.index, armor.item, 1.0, player.body.position)
    swap_stacks(armor, player.inventory[BAG_SLOTS + world.rules.items[armor.item].worn_on - 1])


@kernel
def use(world: WorldState, player: Player, sneaking: bool) -> bool:
    """True if something was done that should not be repeated at once."""
    hit, stack = Hit(), held_stack(player)
    item = world.rules.items[stack.item]
    if work_on_mob(world, player, stack):
        return True
    aim(world, player.body, player.eye_height, world.rules.physics.reach, hit)
    if world.rules.blocks[hit.state].opens_by_hand and not sneaking:
        _toggle(world, player, hit)
        return True
    if world.rules.blocks[hit.state].bed and not sneaking:
        use_bed(world, player, hit.cell)
        return True
    if work_on_block(world, player, stack, hit):
        return True
    if is_empty_bucket(item):
        return _scoop(world, player, stack, hit.distance)
    if item.worn_on:
        put_on(world, player, stack)
        return True
    is_seed = world.rules.blocks[item.places].growth > 0 and player.hunger.meal == NO_ITEM
    if is_seed and place_block(world, player, stack, hit):  # so a hungry player can plant a carrot
        return True
    return not start_meal(world, player, stack.item, False) and put_down(world, player, stack, hit)
