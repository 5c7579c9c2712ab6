"""What the use button does for as long as it is held: drawing a bow, or keeping a shield up."""

from mattock.content.rules import NO_ITEM
from mattock.engine.arrows import loose_arrow
from mattock.engine.events import log_event
from mattock.engine.inventory import take_from, wear_down
from mattock.engine.state import BAG_SLOTS, OFFHAND_SLOT, EventKind, Grip, Player, WorldState
from mattock.jit import inline, kernel

FULL_DRAW = 20  # ticks
_LEAST_POWER = 0.1


@kernel
def _find_ammunition(player: Player, item: int) -> int:
    """A slot, or -1."""
    for turn in range(BAG_SLOTS + 1):
        slot = turn - 1 if turn else OFFHAND_SLOT
        if player.inventory[slot].item == item:
            return slot
    return -1


@inline
def _can_grip(world: WorldState, player: Player, slot: int) -> bool:
    rule = world.rules.items[player.inventory[slot].item]
    return rule.shields or (rule.shoots != NO_ITEM and _find_ammunition(player, rule.shoots) >= 0)


@kernel
def _release(world: WorldState, player: Player) -> None:
    grip = player.grip
    ammunition, draw = world.rules.items[grip.item].shoots, grip.ticks / FULL_DRAW
    power, slot = (draw**2 + 2 * draw) / 3, _find_ammunition(player, ammunition)
    if ammunition == NO_ITEM or slot < 0 or power < _LEAST_POWER:
        return
    loose_arrow(world, player, player.inventory[slot], power)
    take_from(player.inventory[slot], 1)
    log_event(world, EventKind.SHOOT, player.index, grip.item, 1.0, player.body.position)
    wear_down(world, player, player.inventory[grip.slot], 1)


@kernel
def tick_grip(world: WorldState, player: Player, holding: bool) -> None:
    """The main hand comes before the off-hand. A bow that leaves the hand shoots nothing."""
    grip = player.grip
    if grip.ticks == 0:
        slot = player.selected if _can_grip(world, player, player.selected) else OFFHAND_SLOT
        if holding and _can_grip(world, player, slot):
            grip.ticks, grip.slot, grip.item = 1, slot, player.inventory[slot].item
        return
    is_in_hand = grip.slot == player.selected or grip.slot == OFFHAND_SLOT
    if is_in_hand and player.inventory[grip.slot].item == grip.item:
        if holding:
            grip.ticks = min(grip.ticks + 1, FULL_DRAW)
            return
        _release(world, player)
    player.grip = Grip()
