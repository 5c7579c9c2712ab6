"""When to break off for food and water, and which to fetch first."""

from mattock.jit import inline, kernel
from mattock.jit.random import hash_position, unit_interval
from mattock.mmo.engine.kinds import Material
from mattock.mmo.engine.state import NOTHING
from mattock.mmo.scripted.mind import OPTIONS, STEP, Mind, Options, Place, has_needs
from mattock.mmo.scripted.routes import reached, reaches

_ENOUGH = 0.7  # with more than this share left, it trusts to what lies ahead
_FARTHEST = 40.0  # all in ticks
_WORTH_COMPARING = 3.0
_RESERVE = 5.0  # what should be left on arrival
_IF_CONTESTED = 4.0
_IF_UNSEEN = 3.0
_IF_UNKNOWN = 9.0


@inline
def has_likely_regrown(mind: Mind, place: Place, resource: int) -> bool:
    return place.material == resource - 1 and (mind.tick - place.seen_at) * mind.rules.regrowth[resource] > 1


@kernel
def is_contested(mind: Mind, place: Place) -> bool:
    """Whether another player could be there first. On one tile, the lowest id harvests."""
    for other in mind.beings[: mind.being_count]:
        steps = abs(other.row - place.row) + abs(other.col - place.col)
        if other.id > 0 and other.id != mind.id and steps < place.steps + int(other.id < mind.id):
            return True
    return False


@kernel
def _offer(options: Options, place: int, ticks: float) -> None:
    """When they are full, it replaces the worst."""
    slot = options.count
    if slot == OPTIONS:
        slot = 0
        for other in range(OPTIONS):
            if options.each[other].ticks > options.each[slot].ticks:
                slot = other
        if options.each[slot].ticks <= ticks:
            return
    options.count = max(options.count, slot + 1)
    options.each[slot].place, options.each[slot].ticks = place, ticks
    options.soonest = min(options.soonest, ticks)


@kernel
def _find_options(mind: Mind, food: Options, water: Options) -> None:
    food.soonest = water.soonest = _FARTHEST
    rank, has_frontier = 1, False
    while reaches(mind, rank, int(STEP * (max(food.soonest, water.soonest) + _WORTH_COMPARING))):
        place, index = reached(mind, rank), mind.search.ranked[rank]
        rank += 1
        ticks = place.cost / STEP
        if place.material == Material.FOLIAGE:
            whim = unit_interval(hash_position(mind.quirk, place.row, place.col, 0))
            _offer(food, index, ticks + whim + _IF_CONTESTED * is_contested(mind, place))
        elif has_likely_regrown(mind, place, Material.FOLIAGE):
            _offer(food, index, ticks + _IF_UNSEEN)
        if place.beside >> Material.WATER & 1:
            _offer(water, index, ticks)
        if place.is_frontier and not has_frontier:
            has_frontier = True
            _offer(food, index, ticks + _IF_UNKNOWN)
            _offer(water, index, ticks + _IF_UNKNOWN)


@kernel
def _best_round(
    mind: Mind, first: Options, lasts: float, second: Options, other_lasts: float
) -> tuple[float, int]:
    """How bad the best way to fetch one and then the other is, and the first of its options."""
    full, journey = mind.rules.full_food / mind.rules.depletion, mind.journey
    least, best = 1e9, NOTHING
    for choice in range(first.count):
        one = first.each[choice]
        start, then = mind.places[one.place], one.ticks + _FARTHEST
        for other in second.each[: second.count]:
            end = mind.places[other.place]
            apart = abs(start.row - end.row) + abs(start.col - end.col)
            then = min(then, max(one.ticks + apart + other.ticks - end.steps, other.ticks))
        # Squared, so that whichever is nearer to running out counts for more.
        harm = (full - lasts + one.ticks) ** 2 + (full - other_lasts + then) ** 2
        if mind.tick < journey.until:
            harm += full * (abs(start.row - journey.via_row) + abs(start.col - journey.via_col))
        if harm < least:
            least, best = harm, choice
    return least, best


@kernel
def plan_meals(mind: Mind) -> None:
    me, rules = mind.me, mind.rules
    mind.meal_step = NOTHING
    if not has_needs(rules):
        return
    here = reached(mind, 0)
    eats = here.material == Material.FOLIAGE and not is_contested(mind, here)
    drinks = here.beside >> Material.WATER & 1 != 0
    lowest = min(mind.food, mind.water)
    mind.food = min(me.food + rules.meal * eats, rules.full_food)
    mind.water = min(me.water + rules.meal * drinks, rules.full_food)
    food_lasts, water_lasts = mind.food / rules.depletion, mind.water / rules.depletion
    food, water = Options(), Options()
    _find_options(mind, food, water)

    # Wounds heal only while both are high, but it does not turn back into the fog for a scratch.
    is_wounded = me.health + rules.recovery < rules.full_health * (0.6 if mind.is_retreating else 1.0)
    reserve = max(_RESERVE, rules.well_fed / rules.depletion * is_wounded)
    to_spare = min(food_lasts - food.soonest, water_lasts - water.soonest)
    is_under_way = mind.is_hungry and min(mind.food, mind.water) <= lowest
    is_low = min(mind.food, mind.water) <= _ENOUGH * rules.full_food
    mind.is_hungry = is_under_way or (is_low and to_spare <= reserve)
    mind.is_starving = min(food_lasts, water_lasts) <= 2

    # Going back for more of what it has just had would keep it from ever reaching the other.
    food_harm, food_choice = _best_round(mind, food, food_lasts, water, water_lasts)
    water_harm, water_choice = _best_round(mind, water, water_lasts, food, food_lasts)
    may_eat = food.count > 0 and (mind.food <= max(mind.water, rules.full_food // 2) or water.count == 0)
    may_drink = water.count > 0 and (mind.water <= max(mind.food, rules.full_food // 2) or food.count == 0)
    if may_eat and (food_harm <= water_harm or not may_drink):
        mind.meal_step = mind.places[food.each[food_choice].place].first_step
    elif may_drink:
        mind.meal_step = mind.places[water.each[water_choice].place].first_step
