"""Small things that every system uses."""

from mattock.jit import Array, i16, inline, kernel
from mattock.jit.random import Generator, between
from mattock.mmo.engine.kinds import IMPASSABLE, Direction, Skill
from mattock.mmo.engine.state import LARGEST, Being, Event, Label, Profile, Realm, Rows


@inline
def tile_under(realm: Realm, profile: Profile) -> int:
    return profile.row * realm.rules.size + profile.col


@inline
def is_habitable(realm: Realm, tile: int) -> bool:
    return not IMPASSABLE >> realm.tiles[tile] & 1


@inline
def offset_towards(direction: int) -> tuple[int, int]:
    down = int(direction == Direction.SOUTH) - int(direction == Direction.NORTH)
    return down, int(direction == Direction.EAST) - int(direction == Direction.WEST)


@inline
def distance_to(profile: Profile, row: int, col: int) -> int:
    return max(abs(profile.row - row), abs(profile.col - col))


@inline
def distance_between(one: Being, other: Being) -> int:
    return distance_to(one.profile, other.profile.row, other.profile.col)


@inline
def is_alive(being: Being) -> bool:
    return being.profile.health > 0


@inline
def is_player(being: Being) -> bool:
    return being.profile.id > 0


@inline
def in_combat(realm: Realm, being: Being) -> bool:
    latest = being.profile.latest_combat_tick
    return latest != 0 and realm.tick - latest < realm.rules.combat_ticks


@inline
def best_level(profile: Profile, skills: int) -> int:
    """The highest of the first so many skills."""
    best = 0
    for skill in range(skills):
        best = max(best, profile.skills[skill].level)
    return best


@inline
def combat_level(profile: Profile) -> int:
    return best_level(profile, Skill.MAGE + 1)


@inline
def overall_level(profile: Profile) -> int:
    return best_level(profile, len(profile.skills))


@inline
def add_gold(being: Being, amount: int) -> None:
    being.profile.gold = min(being.profile.gold + amount, LARGEST)


@kernel
def log_event(realm: Realm, actor: Being, kind: int) -> Event:
    """The caller fills in the details."""
    realm.events[realm.event_count] = Event()
    event = realm.events[realm.event_count]
    event.kind, event.actor, event.tick = kind, actor.profile.id, realm.tick + 1
    event.row, event.col, event.previous = actor.profile.row, actor.profile.col, actor.last_event
    actor.last_event = realm.event_count
    realm.event_count += 1
    return event


@kernel
def log_item_event(realm: Realm, actor: Being, kind: int, item: Label) -> Event:
    event = log_event(realm, actor, kind)
    event.object, event.level, event.count, event.target = item.type_id, item.level, item.quantity, item.id
    return event


@kernel
def find_events_of(realm: Realm, actor: Being, kind: int, found: Array[int]) -> None:
    """Fill `found` with the places of the latest such events, in order."""
    place, left = actor.last_event, len(found)
    while left:
        if realm.events[place].kind == kind:
            left -= 1
            found[left] = place
        place = realm.events[place].previous


@kernel
def release_row(rows: Rows, row: int) -> None:
    rows.free[(rows.first_free + rows.free_count) % len(rows.free)] = row
    rows.free_count += 1


@kernel
def grow_table(rows: Rows, size: int) -> None:
    for row in range(max(rows.size, 1), size):  # row 0 means none
        release_row(rows, row)
    rows.size = size


@kernel
def take_row(rows: Rows) -> int:
    """The row that has been free longest."""
    if rows.free_count == 0:
        grow_table(rows, 2 * rows.size)
    row = rows.free[rows.first_free]
    rows.first_free = (rows.first_free + 1) % len(rows.free)
    rows.free_count -= 1
    return row


@kernel
def shuffle(generator: Generator, values: Array[i16]) -> None:
    for last in range(len(values) - 1, 0, -1):
        other = between(generator, 0, last)
        values[last], values[other] = values[other], values[last]
