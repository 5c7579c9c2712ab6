"""From a map's heights to the tiles of an episode."""

from mattock.jit import Array, f32, inline, kernel
from mattock.jit.random import between
from mattock.mmo.engine.kinds import Material
from mattock.mmo.engine.state import Realm

_TRIES_PER_TILE = 20  # after so many misses, there is almost surely no room left


@kernel
def lay_tiles(realm: Realm, heights: Array[f32], water: float, grass: float, foliage: float) -> None:
    tiles = realm.tiles
    for tile in range(len(tiles)):
        height = heights[tile]
        upland = Material.FOLIAGE.value if height <= foliage else Material.STONE.value
        tiles[tile] = (
            Material.WATER.value if height <= water else Material.GRASS.value if height <= grass else upland
        )


@inline
def _random_tile(realm: Realm, first: int, last: int) -> int:
    return between(realm.generator, first, last) * realm.rules.size + between(realm.generator, first, last)


@kernel
def sow(realm: Realm, material: int, count: int, in_patches: bool) -> None:
    """On random grass, if there is enough. A patch takes the grass on its four sides too."""
    tiles, size = realm.tiles, realm.rules.size
    margin, misses = realm.rules.border + 1 + int(in_patches), 0
    while count and misses < _TRIES_PER_TILE * len(tiles):
        tile = _random_tile(realm, margin, size - margin - 1)
        if tiles[tile] != Material.GRASS:
            misses += 1
            continue
        count -= 1
        tiles[tile] = material
        for neighbour in (tile - size, tile + size, tile - 1, tile + 1):
            if in_patches and tiles[neighbour] == Material.GRASS:
                tiles[neighbour] = material


@kernel
def sow_resources(realm: Realm, patches: int, singles: int) -> None:
    """Patches of ore, trees and crystal in turn, then herbs, then fish in water that is beside grass."""
    for _ in range(patches):
        for material in (Material.ORE.value, Material.TREE.value, Material.CRYSTAL.value):
            sow(realm, material, 1, True)
    sow(realm, Material.HERB, singles, False)
    tiles, size, border, fish = realm.tiles, realm.rules.size, realm.rules.border, 0
    for _ in range(_TRIES_PER_TILE * len(tiles)):
        if fish == singles:
            return
        tile = _random_tile(realm, border + 2, size - border - 2)
        for neighbour in (tile - size, tile + size, tile - 1, tile + 1):
            if tiles[tile] == Material.WATER and tiles[neighbour] == Material.GRASS:
                tiles[tile] = Material.FISH
                fish += 1


@kernel
def draw_border(realm: Realm) -> None:
    """Void outside, then a ring of grass to start on, then a ring with nothing in the way."""
    size, edge = realm.rules.size, realm.rules.size // 2 - realm.rules.border
    for row in range(size):
        down, line = abs(row - size // 2), realm.tiles[row * size : (row + 1) * size]
        col = 0
        while col < size:
            ring = max(down, abs(col - size // 2))
            if ring >= edge:
                line[col] = Material.VOID if ring > edge else Material.GRASS
            elif ring < edge - 1:
                col = size // 2 + edge - 2  # past the interior
            elif line[col] == Material.STONE or line[col] == Material.WATER:
                line[col] = Material.FOLIAGE
            col += 1
