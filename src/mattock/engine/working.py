"""What an item does to the mob or the block that it is used on: shearing, milking, tilling and the like."""

from mattock.content.rules import AIR, NO_ITEM, Attack, Fluid, ItemRule, Tool
from mattock.engine.aiming import Hit
from mattock.engine.blasts import BLOCK_FUSE, prime_block
from mattock.engine.chunks import get_block
from mattock.engine.crops import fertilize, is_unripe
from mattock.engine.digging import drop_from_block
from mattock.engine.drops import drop_loot, give_items
from mattock.engine.events import log_block_event, log_event
from mattock.engine.geometry import DOWN
from mattock.engine.inventory import spend, take_from
from mattock.engine.melee import MOB_REACH
from mattock.engine.placing import locate_placement, orient
from mattock.engine.population import add_mob
from mattock.engine.schedule import is_flame, set_block
from mattock.engine.state import FIRST_MOB_CAUSE, Cell, EventKind, Player, Stack, WorldState
from mattock.engine.victims import aimed_victim
from mattock.jit import inline, kernel


@inline
def is_empty_bucket(item: ItemRule) -> bool:
    return item.scoops[Fluid.WATER.value] != NO_ITEM


@inline
def _strikes_fire(world: WorldState, item: ItemRule) -> bool:
    return is_flame(world.rules.blocks[item.places])


@kernel
def fill_bucket(world: WorldState, player: Player, bucket: Stack, full: int) -> None:
    take_from(bucket, 1)
    if bucket.count == 0:
        bucket.item, bucket.count = full, 1
    else:
        give_items(world, player, full, 1)
    log_event(world, EventKind.SCOOP, player.index, full, 1.0, player.body.position)


@kernel
def work_on_mob(world: WorldState, player: Player, stack: Stack) -> bool:
    item = world.rules.items[stack.item]
    if not (item.tool == Tool.SHEARS or is_empty_bucket(item) or _strikes_fire(world, item)):
        return False
    row = aimed_victim(world, player, MOB_REACH) - len(world.players)
    if row < 0:
        return False
    mob = world.entities[row]
    rule, at = world.rules.mobs[mob.species], mob.body.position
    if is_empty_bucket(item) and rule.milk != NO_ITEM:
        fill_bucket(world, player, stack, rule.milk)
        return True
    if item.tool == Tool.SHEARS and rule.fleece.stop > rule.fleece.start and not mob.shorn:
        mob.shorn = True
        log_event(world, EventKind.SHEAR, player.index, FIRST_MOB_CAUSE + mob.species, 1.0, at)
        drop_loot(world, rule.fleece, at.x, at.y + 0.75 * mob.body.height, at.z)
    elif _strikes_fire(world, item) and rule.attack == Attack.BLAST:
        mob.mind.ignited = True
        log_event(world, EventKind.IGNITE, player.index, stack.item, 1.0, at)
    else:
        return False
    spend(world, player, stack)
    return True


@kernel
def _hatch(world: WorldState, player: Player, species: int, hit: Hit) -> None:
    cell = Cell()
    locate_placement(world, hit, cell)
    mob = add_mob(world, species, cell.x + 0.5, cell.y, cell.z + 0.5)
    log_event(world, EventKind.SUMMON, player.index, FIRST_MOB_CAUSE + species, 1.0, mob.body.position)


@kernel
def work_on_block(world: WorldState, player: Player, stack: Stack, hit: Hit) -> bool:
    item, block, cell = world.rules.items[stack.item], world.rules.blocks[hit.state], hit.cell
    if item.tool == Tool.HOE and block.tills_to != AIR:
        if hit.face == DOWN or get_block(world, cell.x, cell.y + 1, cell.z) != AIR:
            return False
        set_block(world, cell.x, cell.y, cell.z, block.tills_to)
        log_block_event(world, EventKind.TILL, player.index, hit.state, cell)
    elif item.tool == Tool.SHEARS and block.carves_to != AIR:
        set_block(world, cell.x, cell.y, cell.z, orient(world, block.carves_to, player.body.yaw, hit))
        log_block_event(world, EventKind.CARVE, player.index, hit.state, cell)
        front = Cell()
        locate_placement(world, hit, front)
        drop_from_block(world, front, block.carving_loot)
    elif item.fertilizes and is_unripe(block):
        fertilize(world, block, cell)
        log_block_event(world, EventKind.FERTILIZE, player.index, hit.state, cell)
    elif block.blast and _strikes_fire(world, item):
        prime_block(world, cell, player.index, BLOCK_FUSE)
        log_block_event(world, EventKind.IGNITE, player.index, stack.item, cell)
    elif item.spawns and hit.state != AIR:
        _hatch(world, player, item.spawns - 1, hit)
    else:
        return False
    spend(world, player, stack)
    return True
