"""Who would win a fight: whom to flee, whom to attack, and in which style."""

from mattock.jit import inline, kernel
from mattock.mmo.engine.basics import combat_level, distance_to, overall_level
from mattock.mmo.engine.combat import damage_dealt, is_weak_to
from mattock.mmo.engine.items import ITEM_TYPES
from mattock.mmo.engine.kinds import ItemType, Temper
from mattock.mmo.engine.state import NOTHING, Profile, Rules
from mattock.mmo.scripted.mind import Mind, has_needs, is_at, place_index

_NEVER = 1000.0  # all in ticks
_LONGEST_HUNT = 30.0
_LONGEST_DUEL = 14.0
_FEAR_PER_TILE = 4


@inline
def _bounded(rules: Rules, offense: int, defense: int, is_weak: bool) -> int:
    """An estimate may lie outside the table of a user's formula."""
    if len(rules.damages):
        offense = min(offense, len(rules.damages) // (2 * rules.defenses) - 1)
        defense = min(defense, rules.defenses - 1)
    return damage_dealt(rules, offense, defense, is_weak)


@inline
def _longest_reach(rules: Rules) -> int:
    return max(rules.reach[0], rules.reach[1], rules.reach[2])


@inline
def _gear_level(rules: Rules, player: Profile) -> int:
    """Only the sum over five slots shows."""
    return min((player.item_level + 3) // 4, rules.top_level)


@kernel
def _damage_dealt(mind: Mind, other: Profile, style: int) -> int:
    rules, defense = mind.rules, 0
    if other.id > 0:
        defense = rules.base_defense + rules.level_defense * overall_level(other)
        if rules.systems.equipment and other.item_level:
            gear = rules.gear[_gear_level(rules, other) * ITEM_TYPES :]
            defense += min(other.item_level, 3) * gear[ItemType.HAT].defense + gear[ItemType.ROD].defense
    elif rules.systems.equipment:  # an NPC's item level is five times its strength
        defense = int(rules.npc_base_defense + rules.npc_level_defense * (other.item_level + 1) / 5)
    return _bounded(rules, mind.offense[style], defense, is_weak_to(other, style))


@kernel
def _damage_taken(mind: Mind, other: Profile) -> int:
    rules, most = mind.rules, 0
    if other.npc_type == Temper.PASSIVE or rules.immortal:
        return 0
    if other.id == mind.taken.other:
        return mind.taken.damage
    for style in range(3):
        offense, level = rules.base_damage[style], other.skills[style].level
        if other.id > 0:
            offense += rules.level_damage[style] * level
            if rules.systems.equipment and other.item_level and other.skills[style].exp:
                gear = rules.gear[min(_gear_level(rules, other), level) * ITEM_TYPES :]
                offense += gear[ItemType.WHETSTONE + style].attack[style]
        elif level < combat_level(other):
            continue
        elif rules.systems.equipment:
            offense = int(rules.npc_base_damage + rules.npc_level_damage * (other.item_level + 1) / 5)
        most = max(most, _bounded(rules, offense, mind.defense, is_weak_to(mind.me, style)))
    return most


@inline
def _ticks_to_kill(rules: Rules, victim: Profile, damage: int) -> float:
    """A player heals for as long as their food and water stay high."""
    steady = rules.healing if victim.id > 0 else 1
    if damage <= steady:
        return _NEVER
    healed = 0.0
    if victim.id > 0 and has_needs(rules):
        healed = rules.recovery * max(min(victim.food, victim.water) - rules.well_fed, 0) / rules.depletion
    ticks = (victim.health + healed) / (damage - steady)
    if damage > steady + rules.recovery:
        ticks = min(ticks, victim.health / (damage - steady - rules.recovery))
    return ticks


@kernel
def _best_style(mind: Mind, other: Profile, distance: int) -> int:
    """Of those that reach. On one who cannot hit back it trains its own, unless that is much worse."""
    best, most = NOTHING, -1.0
    for style in range(3):
        bias = (2.5 if other.npc_type == Temper.PASSIVE else 1.2) if style == mind.style else 1.0
        worth = bias * _damage_dealt(mind, other, style)
        if distance <= mind.rules.reach[style] and worth > most:
            best, most = style, worth
    return best


@kernel
def _race(mind: Mind, other: Profile) -> tuple[float, float]:
    """The ticks that it would take to kill the other, and to be killed."""
    dealt = _damage_dealt(mind, other, _best_style(mind, other, 0))
    if other.id == mind.dealt.other:
        dealt = mind.dealt.damage
    rules = mind.rules
    return _ticks_to_kill(rules, other, dealt), _ticks_to_kill(rules, mind.me, _damage_taken(mind, other))


@inline
def _is_foe(mind: Mind, other: Profile) -> bool:
    for ally in mind.allies:
        if ally == other.id:
            return False
    return other.id != mind.id and other.npc_type >= 0


@inline
def _can_be_hit(mind: Mind, other: Profile) -> bool:
    is_shielded = other.id > 0 and (other.time_alive + 1 < mind.rules.immunity or mind.rules.immortal)
    return _is_foe(mind, other) and not is_shielded


@inline
def _is_aggressive(mind: Mind, other: Profile) -> bool:
    """A player who has never fought is taken to be peaceful."""
    if other.id == mind.taken.other or other.npc_type == Temper.HOSTILE:
        return True
    has_fought = other.skills[0].exp + other.skills[1].exp + other.skills[2].exp > 0
    return other.id > 0 and has_fought and mind.me.time_alive + 3 >= mind.rules.immunity


@kernel
def _fear(mind: Mind, other: Profile, radius: int) -> None:
    for row in range(other.row - radius, other.row + radius + 1):
        for col in range(other.col - radius, other.col + radius + 1):
            place = mind.places[place_index(row, col)]
            until = mind.tick + _FEAR_PER_TILE * (radius + 1 - distance_to(other, row, col))
            if is_at(place, row, col):
                place.feared_until = max(place.feared_until, until)


@kernel
def watch_for_threats(mind: Mind) -> None:
    me, rules = mind.me, mind.rules
    mind.threat, mind.is_threatened = NOTHING, False
    if not rules.systems.combat:
        return
    if me.attacker_id and me.latest_combat_tick == mind.tick and me.damage:
        mind.taken.other, mind.taken.damage = me.attacker_id, me.damage
    reach, nearest = min(_longest_reach(rules), rules.vision), rules.vision + 1
    for index in range(mind.being_count):
        other = mind.beings[index]
        if other.attacker_id == mind.id and other.damage and other.id == mind.quarry_id:
            mind.dealt.other, mind.dealt.damage = other.id, other.damage
        if not _is_foe(mind, other) or not _is_aggressive(mind, other):
            continue
        to_win, to_lose = _race(mind, other)
        is_fighting = other.id == me.attacker_id or other.id < 0
        if to_lose < to_win + 1.5 and to_lose < (_LONGEST_HUNT if is_fighting else _LONGEST_DUEL / 2):
            _fear(mind, other, reach + 4)
            if distance_to(other, me.row, me.col) < nearest:
                mind.threat, nearest = index, distance_to(other, me.row, me.col)
            # An NPC follows for as long as it can see, and is as fast.
            mind.is_threatened |= other.id < 0 or distance_to(other, me.row, me.col) <= reach + 3


@kernel
def find_prey(mind: Mind) -> None:
    mind.prey, mind.npc_prey, mind.is_in_reach = NOTHING, NOTHING, False
    reach, least, least_npc = _longest_reach(mind.rules), _NEVER, _NEVER
    for index in range(mind.being_count if mind.rules.systems.combat else 0):
        other = mind.beings[index]
        if not _can_be_hit(mind, other):
            continue
        out_of_reach = max(distance_to(other, mind.me.row, mind.me.col) - reach, 0)
        mind.is_in_reach |= out_of_reach == 0
        to_win, to_lose = _race(mind, other)
        is_begun = other.id == mind.quarry_id
        margin = 1.2 if is_begun else 2.0
        if to_win > (_LONGEST_DUEL if other.id > 0 else _LONGEST_HUNT) or margin * to_win + 1 > to_lose:
            continue
        score = to_win + out_of_reach * (6 if other.id > 0 else 3) - 4 * is_begun
        if score < least:
            mind.prey, least = index, score
        if score < least_npc and other.id < 0:
            mind.npc_prey, least_npc = index, score


@kernel
def choose_blow(mind: Mind, target: int) -> tuple[int, int]:
    """A row and a style, or NOTHING. Whoever is attacking it comes first, and then the target."""
    victim, style, most = NOTHING, NOTHING, 0
    for index in range(mind.being_count if mind.rules.systems.combat else 0):
        other = mind.beings[index]
        urge = 2 * (other.id == mind.me.attacker_id or other.npc_type == Temper.HOSTILE) + (index == target)
        if urge > most and _can_be_hit(mind, other):
            reaching = _best_style(mind, other, distance_to(other, mind.me.row, mind.me.col))
            if reaching != NOTHING:
                victim, style, most = index, reaching, urge
    if victim != NOTHING:
        mind.quarry_id = mind.beings[victim].id
    return victim, style
