"""Stacks of items, and the slots that hold them."""

from mattock.content.rules import NO_ITEM, ItemRule, Range, Rules, Tool
from mattock.engine.events import log_event
from mattock.engine.state import BAG_SLOTS, EventKind, Player, Stack, WorldState
from mattock.jit import Array, inline, kernel


@inline
def held_stack(player: Player) -> Stack:
    return player.inventory[player.selected]


@inline
def held_rule(world: WorldState, player: Player) -> ItemRule:
    return world.rules.items[held_stack(player).item]


@inline
def bag_of(player: Player) -> Array[Stack]:
    return player.inventory[:BAG_SLOTS]


@kernel
def is_among(rules: Rules, items: Range, item: int) -> bool:
    for row in range(items.start, items.stop):
        if rules.item_lists[row] == item:
            return True
    return False


@kernel
def count_among(rules: Rules, slots: Array[Stack], items: Range) -> int:
    count = 0
    for slot in slots:
        if slot.count and is_among(rules, items, slot.item):
            count += slot.count
    return count


@inline
def swap_stacks(a: Stack, b: Stack) -> None:
    a.item, b.item = b.item, a.item
    a.count, b.count = b.count, a.count
    a.wear, b.wear = b.wear, a.wear


@inline
def take_from(stack: Stack, count: int) -> None:
    stack.count -= count
    if stack.count == 0:
        stack.item, stack.wear = NO_ITEM, 0


@kernel
def add_items(rules: Rules, slots: Array[Stack], item: int, count: int, wear: int) -> int:
    """Top up stacks of the item, then fill empty slots. Returns how many did not fit."""
    for wanted in item, NO_ITEM:
        for slot in slots:
            if count > 0 and slot.item == wanted and slot.count < rules.items[item].stack:
                moved = min(count, rules.items[item].stack - slot.count)
                slot.item, slot.count, slot.wear = item, slot.count + moved, wear
                count -= moved
    return count


@kernel
def move_items(rules: Rules, stack: Stack, slots: Array[Stack], count: int) -> int:
    """As many of `count` as there are and as fit. Returns how many that was."""
    count = min(count, stack.count)
    moved = count - add_items(rules, slots, stack.item, count, stack.wear)
    take_from(stack, moved)
    return moved


@kernel
def wear_down(world: WorldState, player: Player, stack: Stack, amount: int) -> None:
    uses = world.rules.items[stack.item].uses
    if uses == 0:
        return
    stack.wear += amount
    if stack.wear >= uses:
        log_event(world, EventKind.WEAR_OUT, player.index, stack.item, 1.0, player.body.position)
        take_from(stack, 1)


@kernel
def spend(world: WorldState, player: Player, stack: Stack) -> None:
    """One use of an item that wears, or else one of the stack. A tool without uses lasts for ever."""
    if world.rules.items[stack.item].uses:
        wear_down(world, player, stack, 1)
    elif stack.count and world.rules.items[stack.item].tool == Tool.NONE:
        take_from(stack, 1)
