"""How far each kind of resource is by foot, from each of the tiles that a player can step onto."""

from mattock.jit import Array, i16, i32, inline, kernel
from mattock.jit.simd import LANES, Ints, bits, ints, lane_numbers, load_ints, lowest_bit, permute
from mattock.mmo.engine.kinds import IMPASSABLE, Material

VISION = 7
SIDE = 2 * VISION + 1  # a window is a vector: a lane for each row, and a bit for each column
SOUGHT = tuple(
    Material[name].value for name in ("WATER", "FISH", "FOLIAGE", "ORE", "TREE", "CRYSTAL", "HERB")
)
_FROM_BESIDE = 2  # the first so many
INWARD = len(SOUGHT)  # one more goal: the part of the window that is nearest to the centre of the map
GOALS = INWARD + 1
HABITABLE, _NEAR_MIDDLE, BOARDS = range(len(Material), len(Material) + 3)
UNREACHED = 99
_MOST_STEPS = 20


@inline
def _grown(area: Ints) -> Ints:
    """The last lane is always empty, so nothing wraps around."""
    lanes = lane_numbers()
    return area | area << 1 | area >> 1 | permute(area, lanes + 1) | permute(area, lanes - 1)


@inline
def _moves_into(area: Ints) -> int:
    """A bit for each direction, in the order of the action, that ends in the area."""
    column = bits(area & 1 << VISION != 0) >> VISION - 1  # the tile to the north, the player's, the south
    east, west = bits(area & 2 << VISION != 0) >> VISION & 1, bits(area & 1 << VISION - 1 != 0) >> VISION & 1
    return column & 1 | column >> 1 & 2 | east << 2 | west << 3 | (column & 2) << 3


@kernel
def draw_boards(tiles: Array[i16], columns: int, middle: int, boards: Array[i32]) -> None:
    """A window for each material, then one of where a player can stand, then one of the inward goal."""
    for place in range(len(boards)):
        boards[place] = 0
    row, col = tiles[SIDE * SIDE // 2 * columns], tiles[SIDE * SIDE // 2 * columns + 1]
    inner_ring = max(max(abs(row - middle), abs(col - middle)) - VISION + 2, 0)
    near_middle = 0
    for across in range(SIDE):
        near_middle |= int(abs(col - VISION + across - middle) <= inner_ring) << across
    for down in range(SIDE):
        habitable = 0
        for across in range(SIDE):
            material = tiles[(down * SIDE + across) * columns + 2] & 15
            boards[material * LANES + down] |= 1 << across
            habitable |= (~IMPASSABLE >> material & 1) << across
        boards[HABITABLE * LANES + down] = habitable
        boards[_NEAR_MIDDLE * LANES + down] = (
            near_middle if abs(row - VISION + down - middle) <= inner_ring else 0
        )


@kernel
def measure_routes(boards: Array[i32], steps: Array[i32]) -> None:
    """Fill `steps`, by direction and then goal, with the length of the walk that remains after that move."""
    habitable = load_ints(boards, HABITABLE * LANES)
    possible = _moves_into(habitable)
    for goal in range(GOALS):
        area = load_ints(boards, (_NEAR_MIDDLE if goal == INWARD else SOUGHT[goal]) * LANES)
        area = (_grown(area) if goal < _FROM_BESIDE else area) & habitable
        for direction in range(len(steps) // GOALS):
            steps[direction * GOALS + goal] = UNREACHED
        found, previous = 0, ints(0)
        for length in range(_MOST_STEPS):
            arrived = _moves_into(area) & ~found
            found |= arrived
            while arrived:
                steps[lowest_bit(arrived) * GOALS + goal] = length
                arrived &= arrived - 1
            if found == possible or bits(area != previous) == 0:
                break
            area, previous = _grown(area) & habitable, area
