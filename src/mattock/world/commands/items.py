"""give, clear and replaceitem."""

import functools
from collections import Counter

from mattock.content.rules import NO_ITEM
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, Stack
from mattock.world.commands.context import Change, Context
from mattock.world.commands.coordinates import read_place
from mattock.world.commands.nbt import read_wear, split_data
from mattock.world.commands.selectors import read_optional_selector, read_selector
from mattock.world.commands.words import Words
from mattock.world.inventory import PLAYER_SLOT_NAMES, Inventory, held_item_id
from mattock.world.player import MAX_GIFT, Player

_CONTAINER_SLOTS = {f"container.{slot}": slot for slot in range(BAG_SLOTS)}
_PLAYER_SLOTS = {
    "weapon": None,  # whichever is selected
    "weapon.mainhand": None,
    "weapon.offhand": PLAYER_SLOT_NAMES["offhand"],
    **{f"armor.{part}": slot for part, slot in PLAYER_SLOT_NAMES.items() if part != "offhand"},
    **{f"hotbar.{slot}": slot for slot in range(HOTBAR_SLOTS)},
    **{f"inventory.{slot - HOTBAR_SLOTS}": slot for slot in range(HOTBAR_SLOTS, BAG_SLOTS)},
    **_CONTAINER_SLOTS,
}


def give(context: Context, words: Words) -> Change:
    players = read_selector(context, words).players()
    word, data = split_data(context, words.take("an item"))
    item_id = word.look_up(functools.partial(held_item_id, context.content))
    item, stack = context.content.item_names[item_id], context.content.rules.items[item_id].stack
    count, wear = words.integer("the count", 1, 2**31 - 1, default=1), read_wear(context, data, item_id)
    context.uses.append(("things", item))
    gifts = {player: count * times for player, times in Counter(players).items()}
    spilt = [max(total - _room_for(player, item, stack), 0) for player, total in gifts.items()]
    context.require_entity_room(words.since(word), sum(-(-left // stack) for left in spilt))

    def change() -> None:
        for player, total in gifts.items():
            empty = [slot for slot in range(BAG_SLOTS) if wear and not player.inventory[slot]]
            for given in range(0, total, MAX_GIFT):
                player.give(item, min(total - given, MAX_GIFT))
            for slot in filter(player.inventory.__getitem__, empty):
                player._state.inventory[slot].wear = wear

    return change


def _room_for(player: Player, item: str, stack: int) -> int:
    slots = (player.inventory[slot] or (item, 0) for slot in range(BAG_SLOTS))
    return sum(stack - count for name, count in slots if name == item)


def clear(context: Context, words: Words) -> Change:
    players, item = read_optional_selector(context, words).players(), None
    if words:
        word, _ = split_data(context, words.take("an item"))
        word.look_up(context.content.item_mask)
        item = word.text
    count = words.integer("the count", 0, 2**31, default=2**31)

    def change() -> None:
        for player in players:
            player.inventory.remove(item, count)

    return change


def replace_item(context: Context, words: Words) -> Change:
    is_block = words.choice("holder", ("entity", "block")) == "block"
    slots = _block_slots(context, words) if is_block else _player_slots(context, words)
    word, data = split_data(context, words.take("an item"))
    item_id = word.look_up(context.content.item_id)
    most = 64 if item_id == NO_ITEM else context.content.rules.items[item_id].stack
    stack = Stack(item_id, words.integer("the count", 1, most, default=1), read_wear(context, data, item_id))
    context.uses.append(("things", context.content.item_names[item_id]))

    def change() -> None:
        for inventory, slot in slots:
            inventory._slots(True)[slot] = Stack() if item_id == NO_ITEM else stack

    return change


def _player_slots(context: Context, words: Words) -> list[tuple[Inventory, int]]:
    actors = read_selector(context, words).actors()
    players = [actor for actor in actors if isinstance(actor, Player)]
    if len(players) < len(actors):
        context.uses.append(("commands", "replaceitem of a mob"))
    slot = _PLAYER_SLOTS[words.take("a slot, such as hotbar.0").choice("slot", _PLAYER_SLOTS)]
    return [(player.inventory, player.selected_slot if slot is None else slot) for player in players]


def _block_slots(context: Context, words: Words) -> list[tuple[Inventory, int]]:
    place, word = read_place(words), words.take("a slot, such as container.0")
    slot, slots = _CONTAINER_SLOTS[word.choice("slot", _CONTAINER_SLOTS)], []
    for block in map(place.block, context.runs):
        with place.word.blamed():
            inventory = context.world.container(block)
        if slot >= len(inventory):
            raise word.error(f"the last slot of the block at {block} is container.{len(inventory) - 1}")
        slots.append((inventory, slot))
    return slots
