"""A copy of the arena's nodes, so that looking around costs no request."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.luanti.reports import Beginning, Body, Cell

_SIDE = 16  # of a map block
_REACH = np.array([BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS, BLOCKS_RADIUS])
NEARBY_SHAPE = tuple((2 * _REACH + 1).tolist())


class NodeMap:
    """Ids are places in `names`, which do not depend on the order in which mods load."""

    def __init__(self, facts: Beginning, is_kept: bool) -> None:
        self.names = ("air", "ignore", *sorted(facts.nodes.keys() - {"air", "ignore"}))
        self._outside = self.names.index("ignore")
        self._ids = np.full(2**16, self._outside, np.uint16)
        self._ids[[facts.nodes[name].id for name in self.names]] = range(len(self.names))
        low, high = (np.array([corner.y, corner.z, corner.x]) for corner in (facts.low, facts.high))
        self._corner = (low - _REACH).tolist()
        self._nodes = np.full(high - low + 1 + 2 * _REACH if is_kept else (0, 0, 0), self._outside, np.uint16)

    def update(self, changes: Sequence[tuple[Cell, str]]) -> None:
        for low, contents in changes if self._nodes.size else ():
            y, z, x = (at - corner for at, corner in zip((low.y, low.z, low.x), self._corner, strict=True))
            block = self._ids[np.fromstring(contents, np.uint16, sep=" ")].reshape(_SIDE, _SIDE, _SIDE)
            self._nodes[y : y + _SIDE, z : z + _SIDE, x : x + _SIDE] = block.swapaxes(0, 1)

    def read_around(self, body: Body, out: NDArray[np.uint16]) -> None:
        """As in mattock's own envs: by height, then from north to south, then from west to east."""
        feet = math.floor(body.y + 0.5 + 1e-6), math.ceil(body.z - 0.5), math.floor(body.x + 0.5)
        starts = [
            at - corner - side // 2 for at, corner, side in zip(feet, self._corner, NEARBY_SHAPE, strict=True)
        ]
        there = tuple(
            slice(max(start, 0), max(start + side, 0))
            for start, side in zip(starts, NEARBY_SHAPE, strict=True)
        )
        found = self._nodes[there]
        if found.shape == NEARBY_SHAPE:
            out[:, ::-1] = found
        else:  # above the arena, or teleported out of it
            out[:] = self._outside
            here = tuple(
                slice(max(-start, 0), max(-start, 0) + side)
                for start, side in zip(starts, found.shape, strict=True)
            )
            out[:, ::-1][here] = found
