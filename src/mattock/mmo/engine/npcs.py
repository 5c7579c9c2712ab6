"""What NPCs decide to do."""

from mattock.jit import inline, kernel
from mattock.jit.random import between
from mattock.mmo.engine.basics import (
    distance_between,
    is_alive,
    is_habitable,
    is_player,
    offset_towards,
    tile_under,
)
from mattock.mmo.engine.kinds import Direction, Temper
from mattock.mmo.engine.paths import first_step_towards
from mattock.mmo.engine.roster import find_in_sight
from mattock.mmo.engine.state import NOBODY, NOTHING, Being, Intent, Realm

_ORDER = (Direction.NORTH.value, Direction.SOUTH.value, Direction.WEST.value, Direction.EAST.value)


@inline
def _wander(realm: Realm, npc: Being) -> int:
    first, here = between(realm.generator, 0, 3), tile_under(realm, npc.profile)
    for turn in range(4):
        direction = _ORDER[(first + turn) % 4]
        down, across = offset_towards(direction)
        if is_habitable(realm, here + down * realm.rules.size + across):
            return direction
    return NOTHING


@inline
def _is_immortal(realm: Realm, being: Being) -> bool:
    return realm.rules.immortal and is_player(being)


@inline
def _is_fair_game(realm: Realm, being: Being) -> bool:
    return is_player(being) or realm.rules.npcs_fight_npcs


@kernel
def _nearest_prey(realm: Realm, npc: Being) -> int:
    nearest, least = NOBODY, realm.rules.vision + 1
    for slot in realm.queue[: find_in_sight(realm, npc.profile, realm.queue)]:
        other = realm.beings[slot]
        is_prey = _is_fair_game(realm, other) and other.profile.id != npc.profile.id
        if is_prey and distance_between(npc, other) < least:
            nearest, least = slot, distance_between(npc, other)
    return nearest


@kernel
def _choose_quarry(realm: Realm, npc: Being) -> None:
    nature = npc.nature
    quarry = realm.beings[nature.quarry]
    is_gone = quarry.profile.id != nature.quarry_id or not is_alive(quarry)
    if is_gone or _is_immortal(realm, quarry) or distance_between(npc, quarry) > realm.rules.vision:
        nature.quarry = (
            npc.attacker if realm.beings[npc.attacker].profile.id == npc.profile.attacker_id else NOBODY
        )
    if nature.quarry == NOBODY and npc.profile.npc_type == Temper.HOSTILE:
        nature.quarry = _nearest_prey(realm, npc)
    nature.quarry_id = realm.beings[nature.quarry].profile.id


@kernel
def decide(realm: Realm, npc: Being) -> None:
    npc.intent = Intent()
    intent, nature = npc.intent, npc.nature
    if npc.profile.npc_type != Temper.PASSIVE:
        _choose_quarry(realm, npc)
    if nature.quarry == NOBODY:
        intent.direction = _wander(realm, npc)
    else:
        quarry = realm.beings[nature.quarry]
        intent.direction = first_step_towards(realm, npc.profile, quarry.profile)
        if _is_fair_game(realm, quarry) and not _is_immortal(realm, quarry):
            intent.victim, intent.style = nature.quarry, nature.style
    intent.moves = intent.direction != NOTHING
