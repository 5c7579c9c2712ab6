"""The routes that the default features measure, for many players in one call."""

from mattock.jit import Array, i16, i32, kernel
from mattock.mmo.competition.routes import GOALS, SIDE, draw_boards, measure_routes
from mattock.mmo.engine.kinds import Direction

_STEPS = len(Direction) * GOALS


@kernel
def measure_walks(
    tiles: Array[i16], columns: int, middle: int, boards: Array[i32], steps: Array[i32]
) -> None:
    """Fill `steps` by player, direction and goal. `boards` is scratch."""
    window = SIDE * SIDE * columns
    for player in range(len(steps) // _STEPS):
        draw_boards(tiles[player * window : (player + 1) * window], columns, middle, boards)
        measure_routes(boards, steps[player * _STEPS : (player + 1) * _STEPS])
