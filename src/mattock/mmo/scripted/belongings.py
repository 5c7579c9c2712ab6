"""What to wear, consume, keep, sell and buy."""

from typing import Annotated

from mattock.jit import Array, Struct, inline, kernel
from mattock.jit.random import uniform
from mattock.mmo.engine.basics import overall_level
from mattock.mmo.engine.items import level_for_item, slot_for
from mattock.mmo.engine.kinds import ItemType, Slot
from mattock.mmo.engine.state import NOTHING, Label
from mattock.mmo.scripted.mind import Mind, has_needs

_RATIONS, _POTIONS = len(Slot), len(Slot) + 1  # counted as two more slots
_SUPPLIES = 2  # how many of each it keeps
_AMMUNITION = 20  # it buys more below this
_FREE_SLOTS = 2  # a kill drops two items
_LEVELS_AHEAD = 2  # it keeps what it will soon be able to use


class Stock(Struct):
    """By slot, of the items that it can use."""

    merit: Annotated[Array[int], _POTIONS + 1]  # of the best
    count: Annotated[Array[int], _POTIONS + 1]


@inline
def _slot_of(item: Label) -> int:
    return (
        slot_for(item.type_id)
        if item.type_id < ItemType.RATION
        else _RATIONS + item.type_id - ItemType.RATION
    )


@inline
def _levels_short(mind: Mind, item: Label) -> int:
    return item.level - level_for_item(mind.me, item.type_id)


@inline
def _merit(mind: Mind, item: Label) -> int:
    """0 for what is of no use to this bot."""
    if item.type_id >= ItemType.RATION:
        return item.health_restore + item.resource_restore * has_needs(mind.rules)
    if not mind.rules.systems.equipment:
        return 0
    if item.type_id == mind.tool:
        return 200 + 10 * item.level
    any_attack = max(item.attack[0], item.attack[1], item.attack[2])
    return item.defense[0] + (any_attack if mind.style == NOTHING else item.attack[mind.style])


@inline
def _can_deal(mind: Mind) -> bool:
    latest = mind.me.latest_combat_tick
    return latest == 0 or mind.tick - latest >= mind.rules.combat_ticks


@kernel
def take_stock(mind: Mind) -> None:
    rules = mind.rules
    mind.defense = rules.base_defense + rules.level_defense * overall_level(mind.me)
    mind.has_tool, ammunition = False, 0
    for style in range(3):
        mind.offense[style] = (
            rules.base_damage[style] + rules.level_damage[style] * mind.me.skills[style].level
        )
    for item in mind.items[: mind.item_count if rules.systems.equipment else 0]:
        if _slot_of(item) == Slot.AMMUNITION and _merit(mind, item) and _levels_short(mind, item) <= 0:
            ammunition += item.quantity
        if item.equipped:
            mind.has_tool |= item.type_id == mind.tool
            mind.defense += item.defense[0]
            for style in range(3):
                mind.offense[style] += item.attack[style]
    mind.wants_ammunition = ammunition < _AMMUNITION and rules.systems.equipment and rules.base_level > 0
    mind.may_buy = mind.me.gold > 0 and mind.item_count < rules.capacity and _can_deal(mind)


@kernel
def choose_use(mind: Mind) -> int:
    """The row of a potion or a ration that it needs, or else of the best upgrade, or NOTHING."""
    best, most, worn = NOTHING, 0, Stock()
    for item in mind.items[: mind.item_count]:
        if item.equipped:
            worn.merit[_slot_of(item)] = _merit(mind, item)
    for index in range(mind.item_count if _can_deal(mind) else 0):
        item = mind.items[index]
        gain = _merit(mind, item) - worn.merit[_slot_of(item)]
        if item.type_id == ItemType.POTION:
            gain = 1000 * gain * (2 * mind.me.health <= mind.rules.full_health)
        elif item.type_id == ItemType.RATION:
            gain = 1000 * gain * (4 * min(mind.food, mind.water) <= mind.rules.full_food)
        if gain > most and item.listed_price == 0 and _levels_short(mind, item) <= 0:
            best, most = index, gain
    return best


@kernel
def _is_spare(mind: Mind, index: int) -> bool:
    """It is, if enough others for its slot are as good and can be used as soon."""
    item = mind.items[index]
    slot, merit, wait = _slot_of(item), _merit(mind, item), max(_levels_short(mind, item), 0)
    if item.equipped:
        return False
    if merit == 0 or wait > _LEVELS_AHEAD:
        return True
    rivals = 0
    for place in range(mind.item_count):
        other = mind.items[place]
        if place != index and _slot_of(other) == slot and _levels_short(mind, other) <= wait:
            is_first = other.equipped != 0 or place < index
            rivals += _merit(mind, other) + is_first > merit
    return rivals >= (1 if slot < Slot.AMMUNITION else _SUPPLIES)


@inline
def _price(mind: Mind, item: Label) -> int:
    """Gold comes only from NPCs, a level's worth from each, so little can be asked."""
    return max(min((item.level + 1) // 2 * (1 + item.quantity // 10), mind.rules.prices), 1)


@kernel
def choose_disposals(mind: Mind) -> tuple[int, int, int]:
    """The row to sell, its price and the row to destroy. A row may be NOTHING."""
    sale, dearest, waste, cheapest = NOTHING, 0, NOTHING, 10**6
    is_full = mind.rules.capacity - mind.item_count < min(_FREE_SLOTS, mind.rules.capacity - 1)
    for index in range(mind.item_count if _can_deal(mind) else 0):
        item = mind.items[index]
        is_spare, price = _is_spare(mind, index), _price(mind, item)
        if is_spare and mind.rules.systems.exchange and item.listed_price == 0 and price > dearest:
            sale, dearest = index, price
        loss = item.level * item.quantity + 1000 * (not is_spare)
        if is_full and loss < cheapest and (is_spare or _levels_short(mind, item) > 0):
            waste, cheapest = index, loss
    return NOTHING if sale == waste else sale, dearest, waste


@kernel
def choose_purchase(mind: Mind, listings: int) -> int:
    """The row of the market that gains the most for its price, or NOTHING."""
    best, most, owned = NOTHING, 0.0, Stock()
    for item in mind.items[: mind.item_count]:
        if _levels_short(mind, item) <= 0:
            owned.merit[_slot_of(item)] = max(owned.merit[_slot_of(item)], _merit(mind, item))
            owned.count[_slot_of(item)] += 1
    lacks_tool = mind.tool != 0 and mind.rules.npcs > 0 and not mind.has_tool
    for index in range(listings):
        item = mind.market[index]
        if item.listed_price > mind.me.gold or item.owner_id == mind.id:
            continue
        slot, merit = _slot_of(item), _merit(mind, item)
        gain = float(merit - owned.merit[slot])
        if slot >= _RATIONS:
            gain = 0.05 * merit * (owned.count[slot] == 0)
        elif slot == Slot.AMMUNITION:
            gain = merit * min(item.quantity / _AMMUNITION, 1) * (mind.wants_ammunition and not mind.tool)
        if lacks_tool and item.type_id != mind.tool and item.listed_price == mind.me.gold:
            continue  # its last coin is for the tool
        if gain > 0 and _levels_short(mind, item) <= 0:
            bargain = gain / item.listed_price * (1 + uniform(mind.generator))  # or all would bid for one
            if bargain > most:
                best, most = index, bargain
    return best
