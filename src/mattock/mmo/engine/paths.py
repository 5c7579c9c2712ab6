"""How an NPC finds its way to its quarry: A* with a budget."""

from mattock.jit import Array, inline, kernel
from mattock.mmo.engine.basics import is_habitable, offset_towards
from mattock.mmo.engine.kinds import Direction
from mattock.mmo.engine.state import NOTHING, PATH_TABLE_SIZE, Profile, Realm, Waypoint

_MOST_EXPANSIONS = 99  # each adds at most four waypoints, so the table stays under half full
_ORDER = (Direction.NORTH.value, Direction.WEST.value, Direction.SOUTH.value, Direction.EAST.value)


@inline
def _push(heap: Array[int], count: int, key: int) -> None:
    place = count
    while place > 0 and heap[(place - 1) >> 1] > key:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = key


@inline
def _pop(heap: Array[int], count: int) -> int:
    """`count` is how many will remain."""
    least, moved, place = heap[0], heap[count], 0
    while 2 * place + 1 < count:
        child = 2 * place + 1
        if child + 1 < count and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= moved:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = moved
    return least


@inline
def _waypoint(realm: Realm, row: int, col: int) -> Waypoint:
    """One that this search has not reached has no first step."""
    tile, place = row << 16 | col, (32 * row + col) % PATH_TABLE_SIZE
    while realm.waypoints[place].search == realm.searches and realm.waypoints[place].tile != tile:
        place = (place + 1) % PATH_TABLE_SIZE
    waypoint = realm.waypoints[place]
    if waypoint.search != realm.searches:
        waypoint.search, waypoint.tile = realm.searches, tile
        waypoint.cost, waypoint.first_step = _MOST_EXPANSIONS + 1, NOTHING
    return waypoint


@kernel
def first_step_towards(realm: Realm, start: Profile, goal: Profile) -> int:
    """A direction, or NOTHING. When the budget runs out, it heads for the nearest tile that it found."""
    realm.searches += 1
    _waypoint(realm, start.row, start.col).cost = 0
    nearest = abs(goal.row - start.row) + abs(goal.col - start.col)
    nearest_estimate, nearest_row, nearest_col = nearest, start.row, start.col
    realm.frontier[0], waiting = start.row << 16 | start.col, 1  # keys sort by estimate, row and column
    for _ in range(_MOST_EXPANSIONS):
        if waiting == 0:
            return NOTHING
        waiting -= 1
        key = _pop(realm.frontier, waiting)
        here_row, here_col = key >> 16 & 0xFFFF, key & 0xFFFF
        here = _waypoint(realm, here_row, here_col)
        if here_row == goal.row and here_col == goal.col:
            return here.first_step
        for direction in _ORDER:
            down, across = offset_towards(direction)
            row, col = here_row + down, here_col + across
            if not is_habitable(realm, row * realm.rules.size + col):
                continue
            there = _waypoint(realm, row, col)
            if here.cost + 1 >= there.cost:
                continue
            there.cost, there.first_step = here.cost + 1, here.first_step if here.cost else direction
            remaining = abs(goal.row - row) + abs(goal.col - col)
            estimate = there.cost + remaining
            if remaining < nearest or (remaining == nearest and estimate < nearest_estimate):
                nearest, nearest_estimate, nearest_row, nearest_col = remaining, estimate, row, col
            _push(realm.frontier, waiting, estimate << 32 | row << 16 | col)
            waiting += 1
    return _waypoint(realm, nearest_row, nearest_col).first_step if waiting else NOTHING
