"""Where players start, and which of `config.PLAYERS` each one is."""

import itertools
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mattock.errors import InputError

if TYPE_CHECKING:
    from mattock.mmo.core.agent import Agent
    from mattock.mmo.core.config import Config

__all__ = ["SequentialLoader", "get_edge_tiles"]

Position = tuple[int, int]


def get_edge_tiles(
    config: "Config", np_random: np.random.Generator | None = None, shuffle: bool = False
) -> list[Position]:
    """The outermost habitable ring, clockwise, in four sides of MAP_CENTER tiles."""
    near = config.MAP_BORDER
    far = 2 * (config.MAP_SIZE // 2) - near
    steps = range(near, far)
    tiles = [(near, step) for step in steps] + [(step, far) for step in steps]
    tiles += [(far, step) for step in reversed(steps)] + [(step, near) for step in reversed(steps)]
    tiles[-1] = (far, far)  # the one corner that the sides miss, in place of the one that they repeat
    if shuffle and np_random is not None:
        return [tiles[place] for place in np_random.permutation(len(tiles)).tolist()]
    return tiles


class SequentialLoader:
    """Deals the agent classes in turn, and gives each player a tile of their own on the edge."""

    def __init__(
        self, config: "Config", np_random: np.random.Generator, candidate_spawn_pos: Any = None
    ) -> None:
        if not isinstance(config.PLAYERS, list | tuple) or not config.PLAYERS:
            raise InputError(f"PLAYERS must be a list of Agent classes, not {config.PLAYERS!r}")
        self._classes = itertools.cycle(config.PLAYERS)
        self.candidate_spawn_pos: list[Any] = list(
            candidate_spawn_pos or get_edge_tiles(config, np_random, shuffle=True)
        )
        self._taken = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> type["Agent"]:
        return next(self._classes)  # type: ignore[no-any-return]

    def get_spawn_position(self, agent_id: int) -> Position:
        """From the end of the list. With more players than tiles, they share."""
        self._taken += 1
        place: Position = self.candidate_spawn_pos[-self._taken % len(self.candidate_spawn_pos)]
        return place
