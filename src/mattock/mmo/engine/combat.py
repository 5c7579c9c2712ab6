"""Attacks, wounds and loot."""

from mattock.jit import inline, kernel
from mattock.mmo.engine.basics import (
    add_gold,
    combat_level,
    distance_between,
    is_alive,
    is_player,
    log_event,
    log_item_event,
    overall_level,
    shuffle,
)
from mattock.mmo.engine.items import (
    destroy_inventory,
    destroy_item,
    items_by_age,
    make_item,
    receive_item,
    take_from_owner,
)
from mattock.mmo.engine.kinds import EventKind, Skill, Slot
from mattock.mmo.engine.skills import practise
from mattock.mmo.engine.state import LARGEST, NO_ITEM, NOBODY, NOTHING, Being, Profile, Realm, Rules


@inline
def favourite_style_of(profile: Profile) -> int:
    """The one with the most experience, or NOTHING if all have the same."""
    melee, ranged = profile.skills[Skill.MELEE].exp, profile.skills[Skill.RANGE].exp
    mage = profile.skills[Skill.MAGE].exp
    if melee == ranged == mage:
        return NOTHING
    return 0 if melee >= max(ranged, mage) else 1 if ranged >= mage else 2


@inline
def is_weak_to(victim: Profile, style: int) -> bool:
    """Mage beats melee, melee beats range and range beats mage."""
    return favourite_style_of(victim) == (style + 1) % 3


@inline
def _offense(realm: Realm, attacker: Being, style: int) -> int:
    rules = realm.rules
    if not is_player(attacker):
        return attacker.nature.offense if rules.systems.equipment else rules.base_damage[style]
    offense = rules.base_damage[style] + rules.level_damage[style] * attacker.profile.skills[style].level
    if rules.systems.equipment:
        for item_id in attacker.worn:
            offense += realm.items[item_id].label.attack[style]
    return offense


@inline
def _defense(realm: Realm, victim: Being, style: int) -> int:
    rules = realm.rules
    if not is_player(victim):
        return victim.nature.defense
    defense = rules.base_defense + rules.level_defense * overall_level(victim.profile)
    if rules.systems.equipment:
        for item_id in victim.worn:
            defense += realm.items[item_id].label.defense[style]
    return defense


@inline
def damage_dealt(rules: Rules, offense: int, defense: int, is_weak: bool) -> int:
    if len(rules.damages):
        return rules.damages[2 * (max(offense, 0) * rules.defenses + max(defense, 0)) + int(is_weak)]
    multiplier = rules.weakness if is_weak else 1.0
    return min(max(int(max(multiplier * offense - defense, offense * rules.least_damage)), 0), LARGEST)


@kernel
def _spend_ammunition(realm: Realm, attacker: Being, style: int) -> None:
    item_id = attacker.worn[Slot.AMMUNITION]
    ammunition = realm.items[item_id].label
    if ammunition.attack[style] > 0:
        ammunition.quantity -= 1
        log_item_event(realm, attacker, EventKind.FIRE_AMMO, ammunition)
        if ammunition.quantity == 0:
            destroy_item(realm, item_id)


@kernel
def _pick_up(realm: Realm, killer: Being, item_id: int) -> None:
    if not is_player(killer):
        destroy_item(realm, item_id)
    elif receive_item(realm, killer, item_id):
        log_item_event(realm, killer, EventKind.LOOT_ITEM, realm.items[item_id].label)


@kernel
def _loot(realm: Realm, killer: Being, victim: Being) -> None:
    gold, level = victim.profile.gold, combat_level(victim.profile)
    killer.history.kills += 1
    event = log_event(realm, killer, EventKind.PLAYER_KILL)
    event.level, event.target = level, victim.profile.id
    if gold:
        victim.profile.gold = 0
        add_gold(killer, gold)
        event = log_event(realm, killer, EventKind.LOOT_GOLD)
        event.gold, event.target = gold, victim.profile.id
    if is_player(victim):
        spoils = items_by_age(realm, victim)
        if is_player(killer):
            shuffle(realm.generator, spoils)
        for item_id in spoils:
            take_from_owner(realm, item_id)
            _pick_up(realm, killer, item_id)
        return
    armor = make_item(realm, victim.nature.armor, level) if victim.nature.armor else NO_ITEM
    tool = make_item(realm, victim.nature.tool, level) if victim.nature.tool else NO_ITEM
    for item_id in (armor, tool):
        if item_id:
            _pick_up(realm, killer, item_id)


@kernel
def hurt(realm: Realm, victim: Being, damage: int, attacker_slot: int) -> None:
    if is_player(victim) and realm.rules.immortal:
        return
    victim.history.damage_received += damage
    victim.profile.damage = min(damage, LARGEST)
    victim.profile.health = max(victim.profile.health - damage, 0)
    if is_alive(victim):
        return
    if attacker_slot == NOBODY:
        destroy_inventory(realm, victim)
    else:
        _loot(realm, realm.beings[attacker_slot], victim)


@kernel
def attack(realm: Realm, slot: int, style: int, victim: Being) -> None:
    rules, attacker = realm.rules, realm.beings[slot]
    if is_player(attacker) and is_player(victim) and victim.profile.time_alive < rules.immunity:
        return
    if attacker.profile.id == victim.profile.id or not is_alive(victim):
        return
    if distance_between(attacker, victim) > rules.reach[style]:
        return
    attacker.history.struck, attacker.history.struck_with = victim.profile.id, style
    victim.attacker, victim.profile.attacker_id = slot, attacker.profile.id
    attacker.profile.latest_combat_tick = victim.profile.latest_combat_tick = realm.tick + 1
    offense, defense = _offense(realm, attacker, style), _defense(realm, victim, style)
    damage = damage_dealt(rules, offense, defense, is_weak_to(victim.profile, style))
    attacker.history.damage_inflicted += damage
    if is_player(attacker):
        if rules.systems.equipment:
            _spend_ammunition(realm, attacker, style)
        event = log_event(realm, attacker, EventKind.SCORE_HIT)
        event.object, event.count, event.target = style + 1, damage, victim.profile.id
        practise(realm, attacker, style)
    hurt(realm, victim, damage, slot)
