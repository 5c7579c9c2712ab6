"""Lays the tiles of an episode."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, unknown_name
from mattock.jit import Pool, f32
from mattock.mmo.core.config import Config
from mattock.mmo.engine import state
from mattock.mmo.engine.kinds import Material
from mattock.mmo.engine.terrain import draw_border, lay_tiles, sow, sow_resources
from mattock.mmo.rules import Reader, fill_rules

_TILES_PER_EXTRA = 6  # along each side, for the extra water and foliage
_LANDMARKS = {"center": (0, 0), "first": (1, 1), "second": (-1, 1), "third": (-1, -1), "fourth": (1, -1)}
_CLEARING = 2


def landmark(config: Config, name: str) -> tuple[int, int]:
    """The centre of the map, or of a quadrant."""
    if name not in _LANDMARKS:
        raise unknown_name("quadrant", name, _LANDMARKS)
    down, across = _LANDMARKS[name]
    middle, offset = config.MAP_SIZE // 2, config.MAP_CENTER // 4
    return middle + down * offset, middle + across * offset


def lay_out(
    realm: state.Realm, config: Config, map_dict: Mapping[str, Any], marks: Sequence[tuple[int, int]]
) -> None:
    """Each mark is a herb in a clearing."""
    read, size = Reader(config), realm.rules.size
    realm.tiles.resize(size * size)
    tiles = realm.tiles.array.reshape(size, size)
    if not read.flag("TERRAIN_SYSTEM_ENABLED"):
        tiles[:] = Material.GRASS
    elif read.flag("MAP_RESET_FROM_FRACTAL") or map_dict.get("map") is None:
        _lay_on_heights(
            realm, read, _grid("heights", map_dict["fractal"], size), read.flag("TERRAIN_RESET_TO_GRASS")
        )
        if read.flag("TERRAIN_SCATTER_EXTRA_RESOURCES"):
            for material in Material.WATER, Material.FOLIAGE:
                sow(realm, material, (realm.rules.center // _TILES_PER_EXTRA) ** 2, False)
    else:
        given = _grid("tiles", map_dict["map"], size)
        if not np.isin(given, range(len(Material))).all():
            raise InputError(f"a map's tiles must be materials' indices, from 0 to {len(Material) - 1}")
        tiles[:] = given
    if read.flag("TERRAIN_DISABLE_STONE"):
        tiles[tiles == Material.STONE] = Material.GRASS
    for row, col in marks:
        tiles[row - _CLEARING : row + _CLEARING + 1, col - _CLEARING : col + _CLEARING + 1] = Material.GRASS
        tiles[row, col] = Material.HERB
    draw_border(realm)


def lay_out_once(config: Config, heights: NDArray[Any], np_random: np.random.Generator) -> NDArray[np.int16]:
    """The tiles of a map that is to stay the same in every episode."""
    realm = state.Realm()
    fill_rules(realm.rules, config)
    realm.generator.state = int(np_random.integers(2**63))
    realm.tiles.resize(heights.size)
    _lay_on_heights(realm, Reader(config), heights, not config.TERRAIN_SYSTEM_ENABLED)
    draw_border(realm)
    return realm.tiles.array.reshape(heights.shape).astype(np.int16)


def _lay_on_heights(realm: state.Realm, read: Reader, heights: NDArray[Any], all_grass: bool) -> None:
    levels = [read.number(f"TERRAIN_{name}", -1, 2) for name in ("WATER", "GRASS", "FOILAGE")]
    lay_tiles(realm, Pool.over(np.ascontiguousarray(heights, np.float32), f32), *levels)
    if all_grass:
        realm.tiles.array[:] = Material.GRASS
    if realm.rules.systems.profession:
        most = realm.rules.center**2
        sow_resources(
            realm, *(read.whole(f"PROGRESSION_SPAWN_{kind}", 0, most) for kind in ("CLUSTERS", "UNIFORMS"))
        )


def _grid(name: str, grid: Any, size: int) -> NDArray[Any]:
    if np.shape(grid) != (size, size):
        raise InputError(f"a map's {name} must be MAP_SIZE ({size}) on each side, not {np.shape(grid)}")
    return np.asarray(grid)
