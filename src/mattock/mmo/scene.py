"""What there is to see of an episode, as plain arrays. Replays store it, and pictures are drawn from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Setting(NamedTuple):
    """What stays the same all episode. The tuples have an entry for each player, in the order of ids."""

    game: str
    size: int  # tiles along a side, with the border of void
    border: int
    horizon: int
    vision: int
    full_health: int
    full_food: int  # and water; 0 without the resource system
    safe_radius: int  # of the square around (size // 2, size // 2) that fog never enters
    names: tuple[str, ...]
    teams: tuple[str, ...]  # without teams, the name of the agent's policy
    tasks: tuple[str, ...]  # empty for a player who has none


class Scene(NamedTuple):
    """One tick. The tables have the columns of the observations and of the event log."""

    tick: int
    tiles: NDArray[np.uint8]  # (size, size) materials
    # By distance from the array's edge. From the fog's onset, above 0.5 harms.
    fog: NDArray[np.float32]  # (size // 2,)
    entities: NDArray[np.int16]  # (living players and NPCs, 31)
    items: NDArray[np.int16]  # (items, 16); those with a price are the market
    attacks: NDArray[np.int16]  # (attacks in this tick, 3): attacker's id, target's id, the style's skill id
    events: NDArray[np.int16]  # (events in this tick, 9)
    progress: NDArray[np.float32]  # (players,) of each one's first task
