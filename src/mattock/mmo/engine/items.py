"""Items: how they are made, carried, worn and lost."""

from mattock.jit import Array, i16, inline, kernel
from mattock.mmo.engine.basics import overall_level, release_row, take_row
from mattock.mmo.engine.kinds import ItemType, Skill, Slot
from mattock.mmo.engine.state import LARGEST, MOST_LEVELS, NO_ITEM, Being, Item, Label, Profile, Realm

ITEM_TYPES = max(ItemType) + 1


@inline
def inventory_of(realm: Realm, being: Being) -> Array[i16]:
    first = max(being.profile.id, 0) * realm.rules.capacity
    return realm.carried[first : first + being.item_count]


@inline
def has_space(realm: Realm, player: Being) -> bool:
    return player.item_count < realm.rules.capacity


@inline
def stack_key(item: Label) -> int:
    """The same for items that merge, and 0 for those that never do."""
    is_ammunition = ItemType.WHETSTONE <= item.type_id <= ItemType.RUNES
    return item.type_id * (MOST_LEVELS + 1) + item.level if is_ammunition else 0


@inline
def slot_for(type_id: int) -> int:
    if type_id <= ItemType.BOTTOM:
        return type_id - ItemType.HAT
    return Slot.HELD.value if type_id <= ItemType.CHISEL else Slot.AMMUNITION.value


@inline
def needs_any_skill(type_id: int) -> bool:
    return type_id <= ItemType.BOTTOM or type_id >= ItemType.RATION


@inline
def level_for_item(profile: Profile, type_id: int) -> int:
    """Weapons and tools are numbered in the order of their skills, and so is ammunition."""
    if needs_any_skill(type_id):
        return overall_level(profile)
    first = ItemType.SPEAR if type_id <= ItemType.CHISEL else ItemType.WHETSTONE
    return profile.skills[Skill.MELEE + type_id - first].level


@kernel
def make_item(realm: Realm, type_id: int, level: int) -> int:
    """It has no owner yet."""
    item_id = take_row(realm.item_rows)
    item, gear = realm.items[item_id], realm.rules.gear[level * ITEM_TYPES + type_id]
    label = item.label
    item.made_at = realm.tick
    label.id, label.type_id, label.level, label.quantity = item_id, type_id, level, 1
    label.health_restore, label.resource_restore = gear.health_restore, gear.resource_restore
    for style in range(3):
        label.attack[style], label.defense[style] = gear.attack[style], gear.defense
    return item_id


@inline
def unlist(realm: Realm, item: Label) -> None:
    item.listed_price = 0
    realm.market.listed[item.id >> 6] &= ~(1 << (item.id & 63))


@inline
def take_off(realm: Realm, player: Being, slot: int) -> None:
    realm.items[player.worn[slot]].label.equipped = 0
    player.worn[slot] = NO_ITEM


@kernel
def take_from_owner(realm: Realm, item_id: int) -> None:
    item = realm.items[item_id].label
    owner = realm.beings[item.owner_id]
    if item.equipped:
        take_off(realm, owner, slot_for(item.type_id))
    unlist(realm, item)
    item.owner_id = 0
    inventory = inventory_of(realm, owner)
    for place in range(len(inventory) - 1):
        if inventory[place] >= item_id:
            inventory[place] = inventory[place + 1]
    owner.item_count -= 1


@kernel
def destroy_item(realm: Realm, item_id: int) -> None:
    if realm.items[item_id].label.owner_id:
        take_from_owner(realm, item_id)
    realm.items[item_id] = Item()
    release_row(realm.item_rows, item_id)


@kernel
def matching_stack(realm: Realm, player: Being, item: Label) -> int:
    key = stack_key(item)
    if key:
        for owned in inventory_of(realm, player):
            if stack_key(realm.items[owned].label) == key:
                return owned
    return NO_ITEM


@inline
def can_take(realm: Realm, player: Being, item: Label) -> bool:
    return has_space(realm, player) or matching_stack(realm, player, item) != NO_ITEM


@kernel
def receive_item(realm: Realm, player: Being, item_id: int) -> bool:
    """Whether an ownerless item took a slot. If not, it joined a stack or was lost, and its id is free."""
    item = realm.items[item_id]
    stack_id = matching_stack(realm, player, item.label)
    if stack_id:
        stack = realm.items[stack_id].label
        stack.quantity = min(stack.quantity + item.label.quantity, LARGEST)
    if stack_id or not has_space(realm, player):
        destroy_item(realm, item_id)
        return False
    realm.receipts += 1
    item.label.owner_id, item.receipt = player.profile.id, realm.receipts
    player.item_count += 1
    inventory = inventory_of(realm, player)
    place = len(inventory) - 1
    while place > 0 and inventory[place - 1] > item_id:
        inventory[place] = inventory[place - 1]
        place -= 1
    inventory[place] = item_id
    return True


@kernel
def items_by_age(realm: Realm, player: Being) -> Array[i16]:
    """In the realm's scratch queue, from the one that has been carried longest."""
    ordered = realm.queue[: player.item_count]
    for count in range(len(ordered)):
        place, item_id = count, inventory_of(realm, player)[count]
        while place > 0 and realm.items[ordered[place - 1]].receipt > realm.items[item_id].receipt:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = item_id
    return ordered


@kernel
def destroy_inventory(realm: Realm, player: Being) -> None:
    for item_id in items_by_age(realm, player):
        destroy_item(realm, item_id)
