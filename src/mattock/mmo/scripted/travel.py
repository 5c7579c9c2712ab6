"""Where to walk. Each kernel gives a direction, or NOTHING if it has nowhere to go."""

from mattock.jit import inline, kernel
from mattock.jit.random import between
from mattock.mmo.engine.basics import distance_to
from mattock.mmo.engine.kinds import Material, Temper
from mattock.mmo.engine.state import NOTHING
from mattock.mmo.scripted.fog import last_radius
from mattock.mmo.scripted.meals import has_likely_regrown, is_contested
from mattock.mmo.scripted.mind import STEP, Mind, Place, fear_of, has_needs, is_at, radius_of
from mattock.mmo.scripted.routes import reached, reaches

_ANY_COST = 10_000
_STRIDE = 24  # tiles: the farthest that an explorer aims at a time
_JOURNEY_TICKS = 60
_LEG_TICKS = 5
_SAFE_LEAD = 12  # tiles
_GATHERING_PATIENCE = 40  # ticks
_CHASING_PATIENCE = 10


@inline
def _is_inviting(mind: Mind, place: Place) -> bool:
    return fear_of(mind, place) == 0 and radius_of(mind.rules, place.row, place.col) <= mind.fog_radius


@inline
def _steps_to_square(row: int, col: int, middle_row: int, middle_col: int, radius: int) -> int:
    return max(abs(row - middle_row) - radius, 0) + max(abs(col - middle_col) - radius, 0)


@kernel
def _choose_leg(mind: Mind, radius: int) -> Place:
    """The goal, if a way is known, or else the most promising edge of the known land.

    A dead end has no such edge once it has been seen, so it is not tried again.
    """
    journey, best = mind.journey, reached(mind, 0)
    far = _steps_to_square(mind.me.row, mind.me.col, journey.row, journey.col, radius)
    least, hope, rank = 2 * _ANY_COST, 2 * STEP * max(far - mind.rules.vision - 4, 0), 0
    while reaches(mind, rank, least - hope):
        place = reached(mind, rank)
        rank += 1
        left = _steps_to_square(place.row, place.col, journey.row, journey.col, radius)
        score = place.cost + 2 * STEP * (left + fear_of(mind, place))
        if left and not place.is_frontier:
            score += _ANY_COST if mind.is_retreating else 40 * STEP
        if score < least:
            least, best = score, place
    return best


@kernel
def _travel(mind: Mind, radius: int) -> int:
    journey, rank = mind.journey, 0
    while mind.tick < journey.via_until and reaches(mind, rank, _ANY_COST):
        place = reached(mind, rank)
        rank += 1
        if is_at(place, journey.via_row, journey.via_col):
            if place.steps and fear_of(mind, place) == 0:
                return place.first_step
            break
    via = _choose_leg(mind, radius)
    journey.via_row, journey.via_col = via.row, via.col
    journey.via_until = mind.tick + max(_LEG_TICKS, via.steps - mind.rules.vision)
    return via.first_step if via.steps else NOTHING


@kernel
def step_from_fog(mind: Mind) -> int:
    journey, middle = mind.journey, mind.rules.size // 2
    if journey.row != middle or journey.col != middle:
        journey.row, journey.col, journey.via_until = middle, middle, 0
    journey.until = mind.tick + _LEG_TICKS
    return _travel(mind, max(last_radius(mind.rules) - 1, 0))


@kernel
def _choose_goal(mind: Mind, depth: float) -> None:
    rules, journey, middle = mind.rules, mind.journey, mind.rules.size // 2
    edge = rules.center // 2
    down = mind.me.row - middle + between(mind.generator, -_STRIDE, _STRIDE)
    across = mind.me.col - middle + between(mind.generator, -_STRIDE, _STRIDE)
    radius = max(abs(down), abs(across), 1)
    wanted = radius
    if depth >= 0:
        wanted = int(edge * (1 - depth)) + between(mind.generator, -2, 2)
    elif rules.npcs:  # hostile ones stray, so halfway out from where they appear
        wanted = max(radius, int(edge * (1 - rules.npc_dangers[Temper.HOSTILE - 1] / 2)))
    wanted = max(min(wanted, edge - 2, mind.fog_radius - 2), 0)
    journey.row, journey.col = middle + down * wanted // radius, middle + across * wanted // radius
    journey.until, journey.via_until = mind.tick + _JOURNEY_TICKS, 0


@kernel
def step_to_explore(mind: Mind, depth: float) -> int:
    """`depth` runs from 0 at the edge to 1 at the centre. A negative one means anywhere that is safe."""
    for _ in range(3):
        if mind.tick >= mind.journey.until:
            _choose_goal(mind, depth)
        direction = _travel(mind, 1)
        if direction != NOTHING:
            return direction
        mind.journey.until = 0
    return NOTHING


@inline
def _yields(place: Place, materials: int) -> bool:
    from_the_shore = place.beside & (1 << Material.FISH | 1 << Material.WATER)
    return (1 << place.material | from_the_shore) & materials != 0


@kernel
def step_to_gather(mind: Mind, materials: int, most_steps: int) -> int:
    """`materials` has a bit for each that will do. It gives up for a while on what it never gets to."""
    if _yields(reached(mind, 0), materials):
        mind.gathering_ticks = 0
    if mind.gathering_ticks > _GATHERING_PATIENCE:
        mind.gathering_ticks, mind.gathers_again_at = 0, mind.tick + _GATHERING_PATIENCE
    least, direction, rank = STEP * most_steps, NOTHING, 1
    while mind.tick >= mind.gathers_again_at and reaches(mind, rank, least):
        place = reached(mind, rank)
        rank += 1
        regrown = (place.material + 1) & Material.FISH
        is_likely = materials >> regrown & 1 != 0 and has_likely_regrown(mind, place, regrown)
        if (is_likely or _yields(place, materials)) and _is_inviting(mind, place):
            score = place.cost + 3 * STEP * (is_likely or is_contested(mind, place))
            if score <= least:
                least, direction = score, place.first_step
    mind.gathering_ticks += direction != NOTHING
    return direction


@inline
def _cost_of_missing(mind: Mind, left: int) -> int:
    return int(12 * STEP * (1 - left / mind.rules.full_food) ** 2) if has_needs(mind.rules) else 0


@kernel
def step_to_evade(mind: Mind, threat: int) -> int:
    """Towards a tile with a good lead, so that it does not run into a corner, and past food and water."""
    no_food, no_water = _cost_of_missing(mind, mind.food), _cost_of_missing(mind, mind.water)
    least, direction, rank = _ANY_COST, NOTHING, 1
    while reaches(mind, rank, least):
        place = reached(mind, rank)
        rank += 1
        lead = distance_to(mind.beings[threat], place.row, place.col) + 2 * place.is_frontier
        too_far_out = max(radius_of(mind.rules, place.row, place.col) - mind.fog_radius, 0)
        score = (
            place.cost + 4 * (STEP * max(_SAFE_LEAD - lead, 0) + fear_of(mind, place)) + STEP * too_far_out
        )
        score += no_food * (~place.on_the_way >> Material.FOLIAGE & 1)
        score += no_water * (~place.on_the_way >> Material.WATER & 1)
        if score < least:
            least, direction = score, place.first_step
    return direction


@kernel
def step_to_chase(mind: Mind, target: int) -> int:
    """To just inside its reach. Everyone runs as fast, so it soon gives up on one who flees."""
    quarry, reach = mind.beings[target], mind.rules.reach[max(mind.style, 0)]
    if distance_to(quarry, mind.me.row, mind.me.col) <= reach:
        mind.chasing_ticks = 0
    elif mind.chasing_ticks > _CHASING_PATIENCE:
        mind.chasing_ticks, mind.chases_again_at = 0, mind.tick + _CHASING_PATIENCE
    least, direction, rank = STEP * _CHASING_PATIENCE, NOTHING, 0
    while mind.tick >= mind.chases_again_at and reaches(mind, rank, least):
        place = reached(mind, rank)
        rank += 1
        distance = distance_to(quarry, place.row, place.col)
        score = place.cost + 3 * STEP * (distance == reach)
        if distance <= reach and score < least and _is_inviting(mind, place):
            least, direction = score, place.first_step
    mind.chasing_ticks += direction != NOTHING
    return direction
