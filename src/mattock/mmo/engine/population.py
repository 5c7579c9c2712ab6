"""How players and NPCs come into the realm, and leave it."""

from mattock.jit import Array, i32, inline, kernel
from mattock.jit.random import between, uniform
from mattock.mmo.engine.basics import is_alive, is_habitable, log_event, release_row, take_row, tile_under
from mattock.mmo.engine.items import destroy_inventory
from mattock.mmo.engine.kinds import EventKind, ItemType
from mattock.mmo.engine.skills import level_at
from mattock.mmo.engine.state import NOBODY, NOTHING, Being, Realm, Rules


@kernel
def _arrive(realm: Realm, slot: int, identity: int, row: int, col: int) -> Being:
    realm.beings[slot] = Being()
    being = realm.beings[slot]
    profile = being.profile
    being.present, being.last_event, being.first_goal = True, NOTHING, NOTHING
    being.table_row = take_row(realm.being_rows)
    realm.slot_in_row[being.table_row] = slot
    profile.id, profile.row, profile.col, profile.health = identity, row, col, realm.rules.full_health
    being.history.spawn_row, being.history.spawn_col = row, col
    if realm.rules.systems.resource:
        profile.food = profile.water = realm.rules.full_food
    realm.crowd[tile_under(realm, profile)] += 1
    return being


@kernel
def _leave(realm: Realm, being: Being) -> None:
    being.present = False
    realm.crowd[tile_under(realm, being.profile)] -= 1
    realm.slot_in_row[being.table_row] = NOBODY
    release_row(realm.being_rows, being.table_row)


@kernel
def spawn_players(realm: Realm, arrivals: Array[i32]) -> None:
    """Each arrival is four numbers: an id, a row, a column, and whether the player is resilient."""
    for first in range(0, len(arrivals), 4):
        player = _arrive(realm, arrivals[first], arrivals[first], arrivals[first + 1], arrivals[first + 2])
        player.resilient, player.profile.gold = arrivals[first + 3] != 0, realm.rules.first_gold
        for ability in player.profile.skills:
            ability.level = realm.rules.base_level
        realm.survivors += 1


@inline
def _place_at_depth(realm: Realm, depth: int) -> tuple[int, int]:
    border, center = realm.rules.border, realm.rules.center
    half_side = max(center // 2 - depth, 1)
    along = border + center // 2 + between(realm.generator, -half_side, half_side - 1)
    side = int(4 * uniform(realm.generator))
    across = border + center - 1 - depth if side % 2 else border + depth
    return (across, along) if side < 2 else (along, across)


@inline
def _next_npc_place(realm: Realm) -> tuple[int, int]:
    """As deep as the longest dead, so that killing the strong makes room for no weaklings."""
    if realm.vacancy_count == 0:
        first, last = realm.rules.border, realm.rules.border + realm.rules.center - 1
        row = between(realm.generator, first, last)
        return row, between(realm.generator, first, last)
    depth = realm.vacancies[0]
    realm.vacancy_count -= 1
    for place in range(realm.vacancy_count):
        realm.vacancies[place] = realm.vacancies[place + 1]
    return _place_at_depth(realm, depth)


@inline
def _temper_at(rules: Rules, danger: float) -> int:
    for temper in (3, 2, 1):
        if danger >= rules.npc_dangers[temper - 1]:
            return temper
    return 0


@kernel
def _roll_nature(realm: Realm, npc: Being, danger: float) -> None:
    rules, nature, generator = realm.rules, npc.nature, realm.generator
    nature.style, level = between(generator, 0, 2), 0
    if rules.systems.progression:
        level = int(danger * (rules.npc_top_level - rules.npc_least_level) + rules.npc_least_level)
        ability = npc.profile.skills[nature.style]
        ability.level, ability.exp = min(level, rules.top_level), level_at(rules, level)
    if rules.systems.exchange:
        npc.profile.gold = level
    if rules.systems.equipment:
        strength = level - uniform(generator)
        nature.gear_level = max(int(5 * strength), 0)
        nature.offense = int(rules.npc_base_damage + strength * rules.npc_level_damage)
        nature.defense = int(rules.npc_base_defense + strength * rules.npc_level_defense)
        nature.armor = between(generator, ItemType.HAT, ItemType.BOTTOM)
    if rules.systems.profession:
        nature.tool = between(generator, ItemType.ROD, ItemType.CHISEL)


@kernel
def spawn_npcs(realm: Realm) -> None:
    rules = realm.rules
    for _ in range(rules.npc_attempts):
        if realm.npc_count >= rules.npcs:
            return
        row, col = _next_npc_place(realm)
        last = rules.border + rules.center - 1
        depth = min(row - rules.border, last - row, col - rules.border, last - col)
        danger = 2 * depth / rules.center
        temper = _temper_at(rules, danger)
        if temper == 0 or not is_habitable(realm, row * rules.size + col):
            continue
        realm.last_npc_id = -(-realm.last_npc_id % (2**15 - 1) + 1)  # ids have 16 bits
        npc = _arrive(realm, realm.npcs[realm.npc_count], realm.last_npc_id, row, col)
        realm.npc_count += 1
        npc.profile.npc_type, npc.nature.depth = temper, depth
        _roll_nature(realm, npc, danger)


@kernel
def replace_dead_npcs(realm: Realm) -> None:
    if not realm.rules.npcs_return or realm.restocked_at == realm.tick:
        return
    realm.restocked_at = realm.tick
    for slot in realm.npcs[realm.npc_count : realm.npc_count + realm.npc_deaths]:
        depth = realm.beings[slot].nature.depth
        if depth > 0 and realm.vacancy_count < len(realm.vacancies):
            realm.vacancies[realm.vacancy_count] = depth
            realm.vacancy_count += 1
    realm.npc_deaths = 0
    spawn_npcs(realm)


@kernel
def remove_dead_players(realm: Realm) -> None:
    for player in realm.beings[1 : realm.rules.players + 1]:
        if player.present and not is_alive(player):
            destroy_inventory(realm, player)
            log_event(realm, player, EventKind.AGENT_CULLED)
            _leave(realm, player)
            player.just_died = True
            realm.survivors -= 1
            realm.deaths += 1


@kernel
def remove_dead_npcs(realm: Realm) -> None:
    living = dead = 0
    for slot in realm.npcs[: realm.npc_count]:
        if is_alive(realm.beings[slot]):
            realm.npcs[living] = slot
            living += 1
        else:
            _leave(realm, realm.beings[slot])
            realm.queue[dead] = slot
            dead += 1
    for place in range(dead):
        realm.npcs[living + place] = realm.queue[place]
    realm.npc_count, realm.npc_deaths = living, dead
