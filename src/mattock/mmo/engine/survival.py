"""What happens to everyone at the start of a tick: ageing, fog, hunger and harvests."""

import numpy as np

from mattock.jit import inline, kernel
from mattock.jit.random import uniform
from mattock.mmo.engine.basics import is_alive, is_player, log_event, log_item_event, tile_under
from mattock.mmo.engine.combat import hurt
from mattock.mmo.engine.items import destroy_item, has_space, make_item, receive_item
from mattock.mmo.engine.kinds import EventKind, ItemType, Material, Skill, Slot
from mattock.mmo.engine.land import deplete, fog_at
from mattock.mmo.engine.skills import practise
from mattock.mmo.engine.state import NO_ITEM, NOBODY, Being, Realm


@kernel
def age(realm: Realm, being: Being) -> None:
    profile = being.profile
    if profile.damage == 0:
        being.attacker = profile.attacker_id = NOBODY
    if realm.rules.systems.equipment:
        profile.item_level = being.nature.gear_level
        if is_player(being):
            for item_id in being.worn:
                profile.item_level += realm.items[item_id].label.level
    profile.damage = being.history.struck = 0
    profile.time_alive += 1


@kernel
def _keep(realm: Realm, player: Being, item_id: int) -> None:
    """It needs a free slot, even if it then joins a stack."""
    if has_space(realm, player):
        log_item_event(realm, player, EventKind.HARVEST_ITEM, realm.items[item_id].label)
        receive_item(realm, player, item_id)
    else:
        destroy_item(realm, item_id)


@kernel
def _reap(realm: Realm, player: Being, skill: int, crop: int, lucky_find: int) -> None:
    rules = realm.rules
    if rules.systems.item:
        tool = realm.items[player.worn[Slot.HELD]].label
        has_tool = tool.type_id == ItemType.ROD + skill - Skill.FISHING
        level = min(tool.level + 1, rules.top_level) if has_tool else 1
        crop_id = make_item(realm, crop, level)
        is_lucky = (
            lucky_find != 0 and rules.systems.equipment and uniform(realm.generator) < rules.weapon_chance
        )
        find_id = make_item(realm, lucky_find, level) if is_lucky else NO_ITEM
        _keep(realm, player, crop_id)
        if is_lucky:
            _keep(realm, player, find_id)
    practise(realm, player, skill)


@inline
def _is_beside(realm: Realm, tile: int, material: int) -> bool:
    tiles, size = realm.tiles, realm.rules.size
    above_or_below = tiles[tile - size] == material or tiles[tile + size] == material
    return above_or_below or tiles[tile - 1] == material or tiles[tile + 1] == material


@kernel
def _harvest(realm: Realm, player: Being) -> None:
    tile, size = tile_under(realm, player.profile), realm.rules.size
    if _is_beside(realm, tile, Material.FISH):
        for neighbour in (tile - size, tile + size, tile - 1, tile + 1):
            deplete(realm, neighbour, Material.FISH)
        _reap(realm, player, Skill.FISHING, ItemType.RATION, 0)
    if realm.tiles[tile] < Material.ORE:
        return
    if deplete(realm, tile, Material.HERB):
        _reap(realm, player, Skill.HERBALISM, ItemType.POTION, 0)
    elif deplete(realm, tile, Material.ORE):
        _reap(realm, player, Skill.PROSPECTING, ItemType.WHETSTONE, ItemType.WAND)
    elif deplete(realm, tile, Material.TREE):
        _reap(realm, player, Skill.CARVING, ItemType.ARROW, ItemType.SPEAR)
    elif deplete(realm, tile, Material.CRYSTAL):
        _reap(realm, player, Skill.ALCHEMY, ItemType.RUNES, ItemType.BOW)


@kernel
def _heal_or_starve(realm: Realm, player: Being) -> None:
    profile, rules = player.profile, realm.rules
    health = profile.health
    if profile.food > rules.well_fed and profile.water > rules.well_fed:
        health = min(health + rules.recovery, rules.full_health)
    if profile.food == 0:
        health -= rules.starvation[int(player.resilient)]
    if profile.water == 0:
        health -= rules.dehydration[int(player.resilient)]
    player.history.health_restore = max(health, 0) - profile.health
    profile.health = max(health, 0)


@kernel
def _drink_and_eat(realm: Realm, player: Being) -> None:
    profile, rules = player.profile, realm.rules
    tile = tile_under(realm, profile)
    profile.water = max(profile.water - rules.depletion, 0)
    profile.food = max(profile.food - rules.depletion, 0)
    if _is_beside(realm, tile, Material.WATER):
        profile.water = min(profile.water + rules.meal, rules.full_food)
        log_event(realm, player, EventKind.DRINK_WATER)
    if deplete(realm, tile, Material.FOLIAGE):
        profile.food = min(profile.food + rules.meal, rules.full_food)
        log_event(realm, player, EventKind.EAT_FOOD)


@kernel
def live(realm: Realm, player: Being) -> None:
    """One who starves still harvests in that tick, but one whom the fog kills does not."""
    profile, rules = player.profile, realm.rules
    age(realm, player)
    if rules.has_fog and realm.tick >= rules.fog_onset:
        fog = fog_at(realm, profile.row, profile.col)
        if fog > 0.5:
            hurt(realm, player, int(np.rint(fog)), NOBODY)
    if not is_alive(player):
        return
    profile.health = min(profile.health + rules.healing, rules.full_health)
    has_needs = rules.systems.resource and not rules.immortal
    if has_needs:
        _heal_or_starve(realm, player)
    _harvest(realm, player)
    if has_needs:
        _drink_and_eat(realm, player)
