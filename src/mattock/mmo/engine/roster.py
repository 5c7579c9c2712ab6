"""Who is where: the list that every search for neighbours runs through."""

from mattock.jit import Array, i16, kernel
from mattock.jit.simd import LANES, bits, load_ints, lowest_bit, maximum
from mattock.mmo.engine.state import LARGEST, NOBODY, Profile, Realm


@kernel
def call_roll(realm: Realm) -> None:
    roster, count = realm.roster, 0
    for slot in realm.slot_in_row[: realm.being_rows.size]:
        if slot != NOBODY:
            profile = realm.beings[slot].profile
            roster.slots[count], roster.rows[count], roster.cols[count] = slot, profile.row, profile.col
            count += 1
    roster.count = count
    for padding in range(count, count + LANES):
        roster.rows[padding] = LARGEST


@kernel
def find_in_sight(realm: Realm, viewer: Profile, found: Array[i16]) -> int:
    """Fill `found` with slots, in the order of the table, and return how many there is room for."""
    roster, row, col, vision, count = realm.roster, viewer.row, viewer.col, realm.rules.vision, 0
    rows, cols = roster.rows, roster.cols
    for first in range(0, roster.count, LANES):
        down, across = load_ints(rows, first) - row, load_ints(cols, first) - col
        near = bits(maximum(maximum(down, 0 - down), maximum(across, 0 - across)) <= vision)
        while near:
            if count == len(found):
                return count
            found[count] = roster.slots[first + lowest_bit(near)]
            near &= near - 1
            count += 1
    return count
