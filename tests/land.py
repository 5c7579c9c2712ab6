"""What the terrain tests look at: boxes of generated land, as NumPy arrays indexed [x, y, z]."""

import functools

import numpy as np
from scenes import quiet_world

SEA_LEVEL = 62
BIOMES = [
    "plains", "forest", "birch_forest", "taiga", "desert", "mountains",
    "swamp", "snowy", "beach", "river", "ocean",
]  # fmt: skip
SIDES = [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)]
INNER = np.s_[8:-8, :, 8:-8]  # far enough from the sides of a box for all that a block depends on


class Land:
    """Whole chunks around a point, from the bedrock to over the peaks."""

    def __init__(self, world, x, z, side=128):
        self.world, self.west, self.north = world, int(x - side // 2) & ~15, int(z - side // 2) & ~15
        self.ids = world.blocks(
            (self.west, 0, self.north), (self.west + side - 1, 191, self.north + side - 1)
        )

    def where(self, *endings):
        """The blocks with these names; one that starts with "_" is the end of a name."""
        names = self.world.label_names
        matches = [
            [name == end or (end[0] == "_" and name.endswith(end)) for name in names] for end in endings
        ]
        assert all(map(any, matches))
        return np.any(matches, axis=0)[self.ids]

    def names(self, mask):
        return {self.world.label_names[block] for block in np.unique(self.ids[mask])}

    @functools.cached_property
    def heights(self):
        """Of the highest block of earth or rock."""
        earth = self.where(
            "stone", "granite", "diorite", "andesite", "_ore", "sandstone", "dirt", "grass_block", "podzol",
            "sand", "gravel", "clay", "snow_block",
        )  # fmt: skip
        return self.ids.shape[1] - 1 - earth[:, ::-1].argmax(axis=1)

    @functools.cached_property
    def caves(self):
        return self.where("air", "lava") & (np.arange(self.ids.shape[1])[:, None] < self.heights[:, None])


@functools.cache
def land_of(biome, seed=1, side=128):
    world = quiet_world("default", seed=seed, biome=biome)
    x, _, z = world.players[0].position
    return Land(world, x, z, side)


def beside(mask, step):
    """`mask` at each block's neighbour; false beyond the box."""
    padded = np.pad(mask, 1)
    return padded[
        tuple(slice(1 + move, 1 + move + size) for move, size in zip(step, mask.shape, strict=True))
    ]


def touching(mask):
    return np.any([beside(mask, step) for step in [*SIDES, (0, 1, 0), (0, -1, 0)]], axis=0)


def groups(mask):
    """The sizes of the groups of blocks that are joined by faces, and each true block's group."""
    number = np.cumsum(mask).reshape(mask.shape) - 1
    pairs = []
    for axis in range(3):
        flags, numbers = np.moveaxis(mask, axis, 0), np.moveaxis(number, axis, 0)
        joined = flags[1:] & flags[:-1]
        pairs.append([numbers[1:][joined], numbers[:-1][joined]])
    (a, b), root = np.hstack(pairs), np.arange(mask.sum())
    while (root[a] != root[b]).any():
        np.minimum.at(root, np.maximum(root[a], root[b]), np.minimum(root[a], root[b]))
        while (root != root[root]).any():
            root = root[root]
    _, group, sizes = np.unique(root, return_inverse=True, return_counts=True)
    return sizes, group
