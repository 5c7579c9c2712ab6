"""Burning fuel and cooking."""

from mattock.content.rules import NO_ITEM, Rules
from mattock.engine.chunks import get_block
from mattock.engine.edits import write_block
from mattock.engine.events import log_block_event
from mattock.engine.geometry import with_value
from mattock.engine.inventory import take_from
from mattock.engine.state import Container, EventKind, WorldState
from mattock.jit import inline, kernel

RAW, FUEL, COOKED = 0, 1, 2  # slots
FURNACE_SLOTS = 3
COOKING_TICKS = 200


@inline
def _can_cook(rules: Rules, furnace: Container) -> bool:
    result, cooked = rules.items[furnace.slots[RAW].item].smelts_to, furnace.slots[COOKED]
    has_room = cooked.count == 0 or (cooked.item == result and cooked.count < rules.items[result].stack)
    return result != NO_ITEM and has_room


@inline
def _stoke(rules: Rules, furnace: Container) -> None:
    fuel = furnace.slots[FUEL]
    rule = rules.items[fuel.item]
    if rule.fuel > 0:
        furnace.burning = rule.fuel
        take_from(fuel, 1)
        if rule.leftover != NO_ITEM and fuel.count == 0:
            fuel.item, fuel.count = rule.leftover, 1


@kernel
def tick_furnace(world: WorldState, furnace: Container) -> None:
    rules, cell, can_cook = world.rules, furnace.cell, _can_cook(world.rules, furnace)
    if can_cook and furnace.burning == 0:
        _stoke(rules, furnace)
    is_lit, state = furnace.burning > 0, get_block(world, cell.x, cell.y, cell.z)
    write_block(world, cell.x, cell.y, cell.z, with_value(state, rules.blocks[state].lit, is_lit))
    furnace.burning -= is_lit
    furnace.progress = max(furnace.progress + (1 if is_lit else -2), 0) * can_cook
    if furnace.progress >= COOKING_TICKS:
        raw = furnace.slots[RAW]
        cooked = furnace.slots[COOKED]
        furnace.progress = 0
        cooked.item, cooked.count = rules.items[raw.item].smelts_to, cooked.count + 1
        take_from(raw, 1)
        log_block_event(world, EventKind.SMELT, furnace.user, cooked.item, cell)
