"""Builds tiles as columns of blocks: only those in view, and only where they have changed."""

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.diorama.stage import FLOOR, Stage
from mattock.mmo.engine.kinds import Material
from mattock.mmo.scene import Setting

# From the block under one's feet upwards. A tile takes one of its material's columns, by its position.
_COLUMNS = {
    Material.VOID: [""],
    Material.WATER: ["lake"],
    Material.GRASS: ["meadow"],
    Material.SCRUB: ["heath twigs"],
    Material.FOLIAGE: ["thicket shrub"],
    Material.STONE: ["stone stone", "stone stone boulder", "stone stone"],
    Material.SLAG: ["meadow slag"],
    Material.ORE: ["meadow vein"],
    Material.STUMP: ["meadow stump"],
    Material.TREE: ["meadow trunk crown treetop"],
    Material.FRAGMENT: ["meadow fragment"],
    Material.CRYSTAL: ["meadow crystal"],
    Material.WEEDS: ["meadow weeds"],
    Material.HERB: ["meadow herb"],
    Material.OCEAN: ["fished"],
    Material.FISH: ["shoal"],
}
_FOUNDATION = ["stone", "stone", "dirt"][-(FLOOR - 1) :]
_HEIGHT, _VARIANTS = FLOOR + 3, 3


class Land:
    def __init__(self, stage: Stage, setting: Setting) -> None:
        self._stage = stage
        self._built = np.full((setting.size, setting.size), Material.VOID, np.uint8)
        self._states = np.full((len(Material), _VARIANTS, _HEIGHT), stage.content.block_state("air"))
        for material, columns in _COLUMNS.items():
            for variant in range(_VARIANTS):
                if names := columns[variant % len(columns)].split():
                    states = [stage.content.block_state(name) for name in _FOUNDATION + names]
                    self._states[material, variant, : len(states)] = states

    def build(self, tiles: NDArray[np.uint8], rows: slice, columns: slice) -> None:
        wanted, built = tiles[rows, columns], self._built[rows, columns]
        changed = np.nonzero(wanted != built)
        z, x = changed[0] + rows.start, changed[1] + columns.start
        variants = (x * 7919 ^ z * 104_729) % 101 % _VARIANTS
        new, old = self._states[wanted[changed], variants], self._states[built[changed], variants]
        tile, y = np.nonzero(new != old)
        blocks = zip(x[tile].tolist(), y.tolist(), z[tile].tolist(), new[tile, y].tolist(), strict=True)
        self._stage.set_blocks(blocks, sections=len(np.unique(z >> 4 << 16 | x >> 4)))
        built[:] = wanted
