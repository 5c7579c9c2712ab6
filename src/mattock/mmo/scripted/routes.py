"""The cheapest way to each remembered tile. One search a tick, which goes only as far as it is asked to."""

from mattock.jit import inline, kernel
from mattock.mmo.engine.basics import offset_towards
from mattock.mmo.engine.kinds import IMPASSABLE, Direction, Material
from mattock.mmo.engine.state import NOTHING
from mattock.mmo.scripted.fog import fog_damage
from mattock.mmo.scripted.mind import BUCKETS, STEP, Mind, Place, Search, fear_of, is_at, place_index

_MOST_COST = 30_000  # costs have 16 bits


@inline
def _enqueue(search: Search, place: Place, index: int) -> None:
    place.search = search.number
    place.next_in_bucket = search.buckets[place.cost % BUCKETS]
    search.buckets[place.cost % BUCKETS] = index
    search.waiting += 1


@inline
def _look_around(mind: Mind, here: Place) -> None:
    beside, is_frontier = 0, False
    for direction in range(4):
        down, across = offset_towards(direction)
        there = mind.places[place_index(here.row + down, here.col + across)]
        is_known = is_at(there, here.row + down, here.col + across)
        beside |= int(is_known) << there.material
        is_frontier |= not is_known
    here.beside, here.is_frontier = beside, is_frontier
    if here.steps:
        here.on_the_way |= 1 << here.material | beside & 1 << Material.WATER


@kernel
def _reach_one_more(mind: Mind) -> None:
    """Dijkstra's, with a bucket for each cost. A tile costs the same from any side, so it is queued once."""
    search = mind.search
    while search.buckets[search.cost % BUCKETS] == NOTHING:
        search.cost += 1
    index = search.buckets[search.cost % BUCKETS]
    here = mind.places[index]
    search.buckets[search.cost % BUCKETS], search.ranked[search.count] = here.next_in_bucket, index
    search.count += 1
    search.waiting -= 1
    _look_around(mind, here)
    for turn in range(4):
        direction = (turn + mind.quirk) & 3
        down, across = offset_towards(direction)
        row, col = here.row + down, here.col + across
        there = mind.places[place_index(row, col)]
        if there.search == search.number or IMPASSABLE >> there.material & 1 or not is_at(there, row, col):
            continue
        toll = fear_of(mind, there) + fog_damage(mind.rules, row, col, mind.tick + here.steps + 1)
        if here.steps == 0 and there.occupied_at == mind.tick and not mind.rules.tiles_are_shared:
            toll += 4 * STEP
        there.cost, there.steps = min(here.cost + min(STEP + toll, BUCKETS - 1), _MOST_COST), here.steps + 1
        there.first_step, there.on_the_way = here.first_step if here.steps else direction, here.on_the_way
        _enqueue(search, there, place_index(row, col))


@kernel
def begin_search(mind: Mind) -> None:
    search, index = mind.search, place_index(mind.me.row, mind.me.col)
    search.number += 1
    search.cost = search.waiting = search.count = 0
    for bucket in range(BUCKETS):
        search.buckets[bucket] = NOTHING
    here = mind.places[index]
    here.cost, here.steps, here.first_step, here.on_the_way = 0, 0, Direction.STAY.value, 0
    _enqueue(search, here, index)
    _reach_one_more(mind)


@inline
def reaches(mind: Mind, rank: int, most_cost: int) -> bool:
    """Whether there is a tile of this rank that costs no more. Rank 0 is its own; ask in order."""
    if rank == mind.search.count:
        if mind.search.waiting == 0:
            return False
        _reach_one_more(mind)
    return mind.places[mind.search.ranked[rank]].cost <= most_cost


@inline
def reached(mind: Mind, rank: int) -> Place:
    return mind.places[mind.search.ranked[rank]]
