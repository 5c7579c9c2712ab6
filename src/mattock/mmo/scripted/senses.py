"""Takes in an observation, and works out what is pressing and what is on offer, all in one call."""

from mattock.jit import kernel
from mattock.mmo.engine.basics import combat_level
from mattock.mmo.engine.kinds import Material
from mattock.mmo.scripted.belongings import choose_disposals, choose_use, take_stock
from mattock.mmo.scripted.fights import find_prey, watch_for_threats
from mattock.mmo.scripted.fog import last_radius, prudent_radius
from mattock.mmo.scripted.meals import plan_meals
from mattock.mmo.scripted.mind import SPAN, Mind, is_at, place_index, radius_of
from mattock.mmo.scripted.routes import begin_search

_DEEPEST_HUNT = 0.55  # hostile NPCs stray from 0.8
_RETREAT = 4  # rings at a time, so that it does not turn at every tick


@kernel
def _remember_tiles(mind: Mind) -> None:
    vision = mind.rules.vision
    side, radius = 2 * vision + 1, min(vision, SPAN // 4)
    columns = len(mind.tiles) // side**2
    for down in range(-radius, radius + 1):
        line = mind.tiles[(vision + down) * side * columns :]
        for across in range(-radius, radius + 1):
            row, col = mind.me.row + down, mind.me.col + across
            place = mind.places[place_index(row, col)]
            if not is_at(place, row, col):
                place.row, place.col, place.feared_until = row, col, 0
            place.material, place.seen_at = line[(vision + across) * columns + 2] & Material.FISH, mind.tick
    for other in mind.beings[: mind.being_count]:
        mind.places[place_index(other.row, other.col)].occupied_at = mind.tick


@kernel
def perceive(mind: Mind, tick: int, being_count: int, item_count: int) -> None:
    mind.tick, mind.being_count, mind.item_count = tick, being_count, item_count
    for other in mind.beings[:being_count]:
        if other.id == mind.id:
            mind.me = other
    depth = min(combat_level(mind.me) / max(mind.rules.npc_top_level, 1), _DEEPEST_HUNT)
    mind.hunting_depth = depth if mind.rules.npcs else -1.0
    _remember_tiles(mind)
    take_stock(mind)
    watch_for_threats(mind)
    find_prey(mind)

    mind.fog_radius = enough = prudent_radius(mind.rules, tick)
    if mind.is_retreating:
        enough = max(enough - _RETREAT, last_radius(mind.rules) - 1)
    mind.is_retreating = radius_of(mind.rules, mind.me.row, mind.me.col) > enough
    begin_search(mind)
    plan_meals(mind)
    mind.to_use = choose_use(mind)
    mind.to_sell, mind.price, mind.to_destroy = choose_disposals(mind)
