"""Breaking blocks, at the speed that the tool in hand allows."""

from mattock.content.rules import AIR, BlockRule, Fluid, ItemRule, Range, Tool
from mattock.engine.aiming import Hit
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.drops import ITEM_SIZE, drop_loot
from mattock.engine.events import log_block_event
from mattock.engine.geometry import block_position
from mattock.engine.inventory import held_rule, held_stack, wear_down
from mattock.engine.schedule import set_block
from mattock.engine.state import Cell, Effect, EventKind, Player, WorldState
from mattock.engine.vitals import effect_level
from mattock.jit import inline, kernel

_PAUSE = 6  # five ticks of rest after a block, and one to start on the next


@kernel
def break_block(world: WorldState, cell: Cell, actor: int, harvested: bool) -> None:
    state = get_block(world, cell.x, cell.y, cell.z)
    set_block(world, cell.x, cell.y, cell.z, world.rules.fluids[world.rules.blocks[state].fluid].source)
    report_broken(world, cell, state, actor, harvested)


@kernel
def report_broken(world: WorldState, cell: Cell, state: int, actor: int, harvested: bool) -> None:
    """Log the event and drop the loot."""
    log_block_event(world, EventKind.BREAK, actor, state, cell)
    if harvested:
        drop_from_block(world, cell, world.rules.blocks[state].loot)


@kernel
def drop_from_block(world: WorldState, cell: Cell, loot: Range) -> None:
    if world.core.game_rules.do_tile_drops:
        drop_loot(world, loot, cell.x + 0.5, cell.y + 0.5 - ITEM_SIZE / 2, cell.z + 0.5)


@inline
def _shears(tool: ItemRule, block: BlockRule) -> bool:
    return tool.tool == Tool.SHEARS and block.shearing_loot.stop > block.shearing_loot.start


@inline
def _can_harvest(tool: ItemRule, block: BlockRule) -> bool:
    return block.tier == 0 or (tool.tool == block.tool and tool.tier >= block.tier) or _shears(tool, block)


@inline
def _eyes_under_water(world: WorldState, player: Player) -> bool:
    x, y, z = block_position(player.body, player.eye_height)
    return rule_at(world, x, y, z).fluid == Fluid.WATER


@inline
def _progress_per_tick(world: WorldState, player: Player, block: BlockRule) -> float:
    if block.hardness == 0:
        return 1.0
    tool = held_rule(world, player)
    speed = tool.speed if tool.tool == block.tool and tool.tool != Tool.NONE else 1.0
    if tool.tool == Tool.SHEARS:
        speed = max(speed, block.shearing_speed)
    speed *= world.rules.physics.dig_speed
    speed *= 1 + 0.2 * effect_level(player.vitals, Effect.HASTE)
    speed *= 0.3 ** min(effect_level(player.vitals, Effect.MINING_FATIGUE), 4)
    if _eyes_under_water(world, player):
        speed /= 5
    if not player.body.on_ground:
        speed /= 5
    return speed / block.hardness / (30 if _can_harvest(tool, block) else 100)


@kernel
def dig(world: WorldState, player: Player, hit: Hit) -> None:
    """One tick of digging at `hit`. A hit on air, as when the button is up, loses the progress."""
    digging, block = player.digging, world.rules.blocks[hit.state]
    last, cell = digging.cell, hit.cell
    if digging.state != hit.state or last.x != cell.x or last.y != cell.y or last.z != cell.z:
        digging.cell, digging.state, digging.progress = cell, hit.state, 0.0
    if digging.pause > 0:
        digging.pause -= 1
        return
    if hit.state == AIR or block.hardness < 0:
        return
    rate = _progress_per_tick(world, player, block)
    digging.progress += rate
    if digging.progress < 1 - 1e-9:
        return
    digging.progress, digging.pause = 0.0, _PAUSE * (rate < 1)
    tool = held_rule(world, player)
    is_sheared = _shears(tool, block)
    break_block(world, cell, player.index, _can_harvest(tool, block) and not is_sheared)
    if is_sheared:
        drop_from_block(world, cell, block.shearing_loot)
    player.hunger.exhaustion += 0.005
    if (block.hardness > 0 or is_sheared) and tool.tool != Tool.NONE:
        wear_down(world, player, held_stack(player), 2 if tool.tool == Tool.SWORD else 1)
