"""What players do with items and gold: use, destroy, give, sell and buy."""

from mattock.jit import inline, kernel
from mattock.jit.simd import lowest_bit
from mattock.mmo.engine.basics import (
    add_gold,
    distance_between,
    in_combat,
    is_alive,
    is_player,
    log_event,
    log_item_event,
)
from mattock.mmo.engine.items import (
    can_take,
    destroy_item,
    level_for_item,
    receive_item,
    slot_for,
    take_from_owner,
    take_off,
    unlist,
)
from mattock.mmo.engine.kinds import EventKind, ItemType
from mattock.mmo.engine.state import Being, Label, Realm


@inline
def _can_handle(realm: Realm, player: Being, item_id: int) -> bool:
    """An item made in this tick has the id of another that the player had meant."""
    item = realm.items[item_id]
    return (
        item.label.owner_id == player.profile.id
        and item.made_at < realm.tick
        and not in_combat(realm, player)
    )


@inline
def is_spare(item: Label) -> bool:
    return item.equipped == 0 and item.listed_price == 0


@inline
def _can_give_to(realm: Realm, giver: Being, taker: Being) -> bool:
    is_other = is_player(taker) and is_alive(taker) and taker.profile.id != giver.profile.id
    return realm.rules.gifts and is_other and distance_between(giver, taker) <= realm.rules.vision


@kernel
def use_item(realm: Realm, player: Being, item_id: int) -> None:
    item, profile, rules = realm.items[item_id].label, player.profile, realm.rules
    if not _can_handle(realm, player, item_id) or item.listed_price:
        return
    if item.level > level_for_item(profile, item.type_id):
        return
    if item.type_id >= ItemType.RATION:
        log_item_event(realm, player, EventKind.CONSUME_ITEM, item)
        profile.health = min(profile.health + item.health_restore, rules.full_health)
        profile.food = min(profile.food + item.resource_restore, rules.full_food)
        profile.water = min(profile.water + item.resource_restore, rules.full_food)
        destroy_item(realm, item_id)
        return
    slot, was_worn = slot_for(item.type_id), item.equipped
    take_off(realm, player, slot)
    if not was_worn:
        item.equipped, player.worn[slot] = 1, item_id
        log_item_event(realm, player, EventKind.EQUIP_ITEM, item)


@kernel
def discard_item(realm: Realm, player: Being, item_id: int) -> None:
    if _can_handle(realm, player, item_id) and not realm.items[item_id].label.equipped:
        destroy_item(realm, item_id)
        log_event(realm, player, EventKind.DESTROY_ITEM)


@kernel
def give_item(realm: Realm, giver: Being, item_id: int, taker: Being) -> None:
    item = realm.items[item_id].label
    if not (_can_handle(realm, giver, item_id) and is_spare(item) and _can_give_to(realm, giver, taker)):
        return
    if can_take(realm, taker, item):
        take_from_owner(realm, item_id)
        receive_item(realm, taker, item_id)
        log_event(realm, giver, EventKind.GIVE_ITEM)


@kernel
def give_gold(realm: Realm, giver: Being, amount: int, taker: Being) -> None:
    if amount <= giver.profile.gold and _can_give_to(realm, giver, taker) and not in_combat(realm, giver):
        add_gold(giver, -amount)
        add_gold(taker, amount)
        log_event(realm, giver, EventKind.GIVE_GOLD)


@kernel
def sell_item(realm: Realm, seller: Being, item_id: int, price: int) -> None:
    item = realm.items[item_id]
    if _can_handle(realm, seller, item_id) and is_spare(item.label):
        item.label.listed_price, item.listed_at = price, realm.tick
        realm.market.listed[item_id >> 6] |= 1 << (item_id & 63)
        log_item_event(realm, seller, EventKind.LIST_ITEM, item.label).gold = price


@kernel
def buy_item(realm: Realm, buyer: Being, item_id: int) -> None:
    item = realm.items[item_id].label
    price, seller = item.listed_price, realm.beings[item.owner_id]
    if not 0 < price <= buyer.profile.gold or item.owner_id == buyer.profile.id:
        return
    if in_combat(realm, buyer) or not can_take(realm, buyer, item):
        return
    log_item_event(realm, buyer, EventKind.BUY_ITEM, item).gold = price
    log_event(realm, seller, EventKind.EARN_GOLD).gold = price
    take_from_owner(realm, item_id)
    receive_item(realm, buyer, item_id)
    add_gold(buyer, -price)
    add_gold(seller, price)


@kernel
def expire_listings(realm: Realm) -> None:
    for word in range(len(realm.market.listed)):
        listed = realm.market.listed[word]
        while listed:
            item = realm.items[64 * word + lowest_bit(listed)]
            listed &= listed - 1
            if realm.tick - item.listed_at > realm.rules.listing_ticks:
                unlist(realm, item.label)
