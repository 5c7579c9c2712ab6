"""What a player's hands do in a tick: the buttons, and the requests that name an item."""

from mattock.content.rules import NO_ITEM, ItemRule, Range
from mattock.engine.aiming import Hit, aim
from mattock.engine.containers import add_fuel, smelt, store, take
from mattock.engine.crafting import MAX_CRAFTS, craft
from mattock.engine.digging import dig
from mattock.engine.drops import throw_items
from mattock.engine.events import log_event
from mattock.engine.grip import tick_grip
from mattock.engine.hunger import chew, start_meal
from mattock.engine.inventory import held_stack, is_among, swap_stacks
from mattock.engine.melee import swing
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, Controls, EventKind, Player, Verb, WorldState
from mattock.engine.using import put_down, put_on, use
from mattock.jit import inline, kernel

_USE_PAUSE = 4


@inline
def _worth(rule: ItemRule) -> float:
    return 100 * (rule.tier + rule.armor + rule.food) + rule.damage


@kernel
def _is_outdone(world: WorldState, player: Player, wanted: Range, rule: ItemRule) -> bool:
    """Armour, when a wanted piece that is as good is worn already."""
    worn = player.inventory[BAG_SLOTS + rule.worn_on - 1].item if rule.worn_on else NO_ITEM
    return (
        worn != NO_ITEM
        and is_among(world.rules, wanted, worn)
        and world.rules.items[worn].armor >= rule.armor
    )


@kernel
def _best_slot(world: WorldState, player: Player, wanted: Range) -> int:
    """The slot in the bag with the best of the wanted items, the one in hand if it is as good; or -1."""
    best, worth = -1, -1.0
    for turn in range(BAG_SLOTS + 1):
        slot = turn - 1 if turn else player.selected
        item = player.inventory[slot].item
        rule = world.rules.items[item]
        if (
            is_among(world.rules, wanted, item)
            and _worth(rule) > worth
            and not _is_outdone(world, player, wanted, rule)
        ):
            best, worth = slot, _worth(rule)
    return best


@kernel
def _equip(world: WorldState, player: Player, slot: int) -> None:
    stack = player.inventory[slot]
    if world.rules.items[stack.item].worn_on:
        put_on(world, player, stack)
    elif slot != player.selected:
        log_event(world, EventKind.EQUIP, player.index, stack.item, 1.0, player.body.position)
        if slot < HOTBAR_SLOTS:
            player.selected = slot
        else:
            swap_stacks(stack, held_stack(player))


@kernel
def _grant(world: WorldState, player: Player, verb: int, wanted: Range, count: int) -> None:
    if verb == Verb.TAKE:
        take(world, player, wanted, count)
    elif verb == Verb.CRAFT:
        craft(world, player, wanted, min(count, MAX_CRAFTS))
    elif verb == Verb.FUEL:
        add_fuel(world, player, wanted, count)
    elif verb == Verb.SMELT:
        smelt(world, player, wanted, count)
    elif verb == Verb.STORE:
        store(world, player, wanted, count)
    else:
        slot, hit = _best_slot(world, player, wanted), Hit()
        if slot < 0:
            return
        if verb == Verb.EQUIP:
            _equip(world, player, slot)
        elif verb == Verb.EAT:
            start_meal(world, player, player.inventory[slot].item, True)
        else:
            aim(world, player.body, player.eye_height, world.rules.physics.reach, hit)
            put_down(world, player, player.inventory[slot], hit)


@kernel
def use_hands(world: WorldState, player: Player, controls: Controls) -> None:
    if controls.hotbar:
        player.selected, controls.hotbar = controls.hotbar - 1, 0  # these happen once a step
    if controls.drop:
        throw_items(world, player, held_stack(player), 1)
        controls.drop = False
    for verb in range(len(controls.requests)):
        request = controls.requests[verb]
        if request.count:
            _grant(world, player, verb, world.rules.selections[request.selection], request.count)
            request.count = 0
    hit = Hit()
    player.swing_recovery = max(player.swing_recovery - 1, 0)
    if controls.attack and not swing(world, player):
        aim(world, player.body, player.eye_height, world.rules.physics.reach, hit)
    dig(world, player, hit)
    player.swinging = controls.attack
    is_using = controls.use and not controls.attack
    player.use_pause = max(player.use_pause - 1, 0) * controls.use
    if is_using and player.use_pause == 0 and player.grip.ticks == 0 and use(world, player, controls.sneak):
        player.use_pause = _USE_PAUSE
    if is_using or player.grip.ticks:
        tick_grip(world, player, is_using and player.use_pause == 0 and player.hunger.meal == NO_ITEM)
    if player.hunger.meal != NO_ITEM:
        chew(world, player, is_using)
