"""Which actions are worth trying. The masks advise; the systems check for themselves."""

from mattock.jit import Array, i16, inline, kernel, u8
from mattock.jit.random import Generator, between
from mattock.mmo.engine.basics import (
    distance_between,
    in_combat,
    is_habitable,
    is_player,
    offset_towards,
    tile_under,
)
from mattock.mmo.engine.dealings import is_spare
from mattock.mmo.engine.items import has_space, inventory_of, level_for_item, needs_any_skill, stack_key
from mattock.mmo.engine.kinds import Direction, Skill
from mattock.mmo.engine.state import Being, Realm

_GOLD_WORTH_GIVING = 3


@kernel
def blank_masks(realm: Realm, index: int) -> Array[u8]:
    blank, size = realm.format.blank_mask, realm.format.mask_size
    masks = realm.output.masks[index * size : (index + 1) * size]
    for place in range(len(masks)):
        masks[place] = blank[place]
    return masks


@inline
def _allow_attacks(realm: Realm, player: Being, seen: Array[i16], allowed: Array[u8]) -> None:
    """Where there is someone to hit, doing nothing is not offered."""
    has_target = False
    for place in range(len(seen)):
        other = realm.beings[seen[place]]
        is_immune = is_player(other) and other.profile.time_alive < realm.rules.immunity
        is_near = distance_between(player, other) <= realm.rules.reach[Skill.RANGE]
        if is_near and not is_immune and seen[place] != player.profile.id:
            allowed[place], has_target = 1, True
    allowed[realm.format.beings + realm.format.no_op - 1] = not has_target


@inline
def _allow_other_players(realm: Realm, player: Being, seen: Array[i16], allowed: Array[u8]) -> None:
    for place in range(len(seen)):
        allowed[place] = seen[place] <= realm.rules.players and seen[place] != player.profile.id


@kernel
def _allow_items(realm: Realm, player: Being, masks: Array[u8]) -> None:
    at, inventory = realm.format.mask_at, inventory_of(realm, player)
    for place in range(len(inventory)):
        item = realm.items[inventory[place]].label
        level = max(level_for_item(player.profile, item.type_id), int(needs_any_skill(item.type_id)))
        masks[at.use_item + place] = item.listed_price == 0 and item.level <= level
        masks[at.destroy_item + place] = item.equipped == 0
        masks[at.give_item + place] = is_spare(item)
        if realm.rules.systems.exchange:
            masks[at.sell_item + place] = is_spare(item)


@kernel
def _allow_purchases(realm: Realm, player: Being, allowed: Array[u8]) -> None:
    market, gold, own_id = realm.market, player.profile.gold, player.profile.id
    prices, sellers, stacks = market.prices, market.sellers, market.stacks
    if has_space(realm, player):
        for place in range(market.count):
            allowed[place] = (prices[place] <= gold) & (sellers[place] != own_id)
        return
    for item_id in inventory_of(realm, player):
        key = stack_key(realm.items[item_id].label)
        for place in range(market.count if key else 0):
            allowed[place] |= (prices[place] <= gold) & (sellers[place] != own_id) & (stacks[place] == key)


@kernel
def write_masks(realm: Realm, player: Being) -> None:
    if len(realm.output.masks) == 0:
        return
    rules, at, masks = realm.rules, realm.format.mask_at, blank_masks(realm, player.profile.id - 1)
    first_seen = player.profile.id * realm.format.beings
    seen, here = realm.seen[first_seen : first_seen + player.sight.beings], tile_under(realm, player.profile)
    for direction in range(Direction.STAY.value):
        down, across = offset_towards(direction)
        masks[at.direction + direction] = is_habitable(realm, here + down * rules.size + across)
    if rules.systems.combat:
        _allow_attacks(realm, player, seen, masks[at.attack_target :])
    if in_combat(realm, player):
        return
    if player.item_count:
        _allow_items(realm, player, masks)
        _allow_other_players(realm, player, seen, masks[at.give_target :])
    if rules.systems.exchange:
        _allow_purchases(realm, player, masks[at.buy_item :])
        if player.profile.gold >= _GOLD_WORTH_GIVING:
            _allow_other_players(realm, player, seen, masks[at.gold_target :])
            for price in range(player.profile.gold, rules.prices):
                masks[at.gold_amount + price] = 0


@kernel
def sample_allowed(generator: Generator, masks: Array[u8], sizes: Array[int], actions: Array[int]) -> None:
    """For each head of each player, a uniform choice among what is allowed; 0 if nothing is."""
    first = 0
    for head in range(len(actions)):
        mask = masks[first : first + sizes[head % len(sizes)]]
        first += len(mask)
        allowed = 0
        for flag in mask:
            allowed += flag
        skip, choice = between(generator, 0, max(allowed - 1, 0)), 0
        while allowed and (skip or not mask[choice]):
            skip -= mask[choice]
            choice += 1
        actions[head] = choice
