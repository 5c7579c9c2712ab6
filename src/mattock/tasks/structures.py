"""Measures of what stands in a world. Unlike `Placed`, they gain nothing from placing one block twice."""

import math

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.engine.chunks import read_blocks
from mattock.engine.state import WORLD_HEIGHT, WorldState
from mattock.errors import InputError
from mattock.jit import Pool, u16
from mattock.tasks.measures import Stateful, Values
from mattock.tasks.step import Step

_MAX_REACH = 32
_UNSEEN = -1
_BLOCK, _AIR, _ANY = "#.?"


def _stamps(worlds: NDArray[np.void]) -> NDArray[np.int64]:
    """A restore can bring back a count of changes with other blocks, but it raises the cache's revision."""
    core = worlds["core"]
    spawn = [np.floor(core["spawn"][axis]) for axis in "xyz"]
    return np.column_stack([core["changes"], worlds["cache"]["revision"], *spawn]).astype(np.int64)


class _Survey(Stateful):
    """Looks at the blocks around a world's spawn point, and again only when they may have changed."""

    _blank = np.full(6, _UNSEEN)  # the stamp of the last look, and then its result

    def __init__(self, block: str, reach: int) -> None:
        self._block, self._reach = block, checks.integer("reach", reach, 1, _MAX_REACH)

    def _count(self, wanted: NDArray[np.bool_], air: NDArray[np.bool_]) -> int:
        """From which blocks are of the kind and which are air, as [y, z, x]."""
        raise NotImplementedError

    def measure(self, step: Step) -> Values:
        kept, content = self._kept_in(step), step.batch.content
        stamps, wanted = _stamps(step.batch.records)[step.world], content.state_mask(self._block)
        for seat in np.flatnonzero((kept[:, :-1] != stamps).any(axis=1) & step.asked):
            states = self._read(step.batch.worlds[seat // step.players])
            kept[seat] = *stamps[seat], self._count(wanted[states], states == content.block_state("air"))
        return kept[:, -1]

    def _read(self, world: WorldState) -> NDArray[np.uint16]:
        spawn, side = world.core.spawn, 2 * self._reach + 1
        x, y, z = (math.floor(each) - self._reach for each in (spawn.x, spawn.y, spawn.z))
        bottom, top = np.clip([y, y + side], 0, WORLD_HEIGHT).tolist()
        states = np.empty((top - bottom, side, side), np.uint16)
        read_blocks(world, x, bottom, z, (side, top - bottom, side), Pool.over(states, u16))
        return states


class Standing(_Survey):
    """How many blocks of a kind there are, up to `reach` along each axis from the spawn point."""

    def __init__(self, block: str, reach: int = 8) -> None:
        super().__init__(block, reach)

    def _count(self, wanted: NDArray[np.bool_], air: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(wanted))


class Built(_Survey):
    """1 while blocks of a kind stand in a shape, turned any way, within `reach` of the spawn point.

    The layers go from the bottom up. Each is rows between spaces, of "#" for the block, "." for air and "?"
    for anything: `Built("bricks", "### #.# ###")` is a ring, and `Built("bricks", "#", "#", "#")` a post.
    """

    def __init__(self, block: str, *layers: str, reach: int = 8) -> None:
        super().__init__(block, reach)
        shape = _parse_shape(layers)
        if max(shape.shape) > 2 * self._reach + 1:
            raise InputError(f"a shape {max(shape.shape)} blocks long does not fit within a reach of {reach}")
        turned = [np.rot90(shape, turns, axes=(1, 2)) for turns in range(4)]
        self._shapes = list({(each.shape, each.tobytes()): each for each in turned}.values())
        self._needed = np.count_nonzero(shape == _BLOCK)

    def _count(self, wanted: NDArray[np.bool_], air: NDArray[np.bool_]) -> int:
        has_enough = np.count_nonzero(wanted) >= self._needed
        return int(has_enough and any(_occurs(shape, wanted, air) for shape in self._shapes))


def _parse_shape(layers: tuple[str, ...]) -> NDArray[np.str_]:
    rows = [layer.split() if isinstance(layer, str) else [] for layer in layers]
    sizes = {(len(layer), len(row)) for layer in rows for row in layer}
    signs = {sign for layer in rows for row in layer for sign in row}
    if len(sizes) != 1 or not all(rows) or _BLOCK not in signs or signs - {_BLOCK, _AIR, _ANY}:
        raise InputError(
            "a shape is layers of one size, with rows of '#' (the block), '.' (air) and '?' (anything), "
            f"such as '### #.# ###', not {layers!r}"
        )
    return np.array([[list(row) for row in layer] for layer in rows])


def _occurs(shape: NDArray[np.str_], wanted: NDArray[np.bool_], air: NDArray[np.bool_]) -> bool:
    height, depth, width = room = np.maximum(np.subtract(wanted.shape, shape.shape) + 1, 0).tolist()
    fits = np.ones(room, np.bool_)  # for each place of the shape's lowest corner
    for sign, blocks in (_BLOCK, wanted), (_AIR, air):
        for y, z, x in np.argwhere(shape == sign).tolist():
            fits &= blocks[y : y + height, z : z + depth, x : x + width]
    return bool(fits.any())
