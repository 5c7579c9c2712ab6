"""A copy of the arena's nodes, so that looking around costs no request."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.luanti.reports import Beginning, Body, Cell

_SIDE = 16  # of a map block
_REACH = np.array([BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS, BLOCKS_RADIUS])


class NodeMap:
    """Ids are places in `names`, which do not depend on the order in which mods load."""

    def __init__(self, facts: Beginning, is_kept: bool) -> None:
        self.names = ("air", "ignore", *sorted(facts.nodes.keys() - {"air", "ignore"}))
        self._outside = self.names.index("ignore")
        self._ids = np.full(2**16, self._outside, np.uint16)
        self._ids[[facts.nodes[name].id for name in self.names]] = range(len(self.names))
        low, high = (np.array([corner.y, corner.z, corner.x]) for corner in (facts.low, facts.high))
        self._low, self._corner = low.tolist(), (low - _REACH).tolist()
        self._nodes = np.full(high - low + 1 + 2 * _REACH if is_kept else (0, 0, 0), self._outside, np.uint16)

    def update(self, changes: Sequence[tuple[Cell, str]]) -> None:
        for low, contents in changes if self._nodes.size else ():
            y, z, x = (at - corner for at, corner in zip((low.y, low.z, low.x), self._corner, strict=True))
            block = self._ids[np.fromstring(contents, np.uint16, sep=" ")].reshape(_SIDE, _SIDE, _SIDE)
            self._nodes[y : y + _SIDE, z : z + _SIDE, x : x + _SIDE] = block.swapaxes(0, 1)

    def read_around(self, body: Body, out: NDArray[np.uint16]) -> None:
        """As in mattock's own envs: by height, then from north to south, then from west to east."""
        low_y, low_z, low_x = self._low
        y = math.floor(body.y + 0.5 + 1e-6) - low_y
        z, x = math.ceil(body.z - 0.5) - low_z, math.floor(body.x + 0.5) - low_x
        height, side, _ = out.shape
        found = self._nodes[
            max(y, 0) : max(y + height, 0), max(z, 0) : max(z + side, 0), max(x, 0) : max(x + side, 0)
        ]
        if found.shape != out.shape:  # it has jumped, or been put, out of the arena
            before = np.clip((-y, -z, -x), 0, out.shape)
            margins = np.stack([before, out.shape - before - found.shape], axis=1)
            found = np.pad(found, margins, constant_values=self._outside)
        out[:, ::-1] = found
