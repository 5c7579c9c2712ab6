"""`MapGenerator`, which users subclass for maps of their own."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.files import replacing
from mattock.mmo.engine.kinds import Material
from mattock.mmo.heights import Recipe, make_heights

if TYPE_CHECKING:
    from mattock.mmo.core.config import Config

__all__ = ["MapGenerator", "Terrain"]


class Terrain:
    """The materials' indices, for filling the tiles of a map."""

    VOID, WATER, GRASS, SCRUB, FOILAGE, STONE, SLAG, ORE = range(8)
    STUMP, TREE, FRAGMENT, CRYSTAL, WEEDS, HERB, OCEAN, FISH = range(8, len(Material))


class MapGenerator:
    """Maps are made when they are first played, and kept in memory."""

    def __init__(self, config: "Config") -> None:
        self.config = config

    def _generate_heights(self, idx: int) -> NDArray[np.float32]:
        """They depend on the map's index, from 0, and on no seed."""
        config, size = self.config, self.config.MAP_SIZE
        if not config.TERRAIN_SYSTEM_ENABLED:
            return np.zeros((size, size), np.float32)

        def number(key: str) -> float:
            return checks.number(f"TERRAIN_{key}", getattr(config, f"TERRAIN_{key}"), -12, 12)

        center = checks.integer("with terrain, MAP_CENTER", config.MAP_CENTER, 16, size)
        layers = center // checks.integer(
            "TERRAIN_TILES_PER_OCTAVE", config.TERRAIN_TILES_PER_OCTAVE, 1, center
        )
        first, last = number("LOG_INTERPOLATE_MIN"), number("LOG_INTERPOLATE_MAX")
        spread = 10 ** (first + (last - first) * idx / max(config.MAP_N - 1, 1))
        seed = -idx - 1 if config.TERRAIN_FLIP_SEED else idx + 1
        return make_heights(
            Recipe(seed, size, center, layers, number("FREQUENCY"), number("FREQUENCY_OFFSET"), spread)
        )

    def generate_map(self, idx: int, np_random: np.random.Generator | None = None) -> tuple[Any, Any]:
        """Heights and tiles. The tiles are used only if MAP_RESET_FROM_FRACTAL is off."""
        from mattock.mmo.landscape import lay_out_once

        heights = self._generate_heights(idx)
        return heights.astype(np.float64), lay_out_once(
            self.config, heights, np_random or np.random.default_rng()
        )

    def generate_all_maps(self, seed: int | None = None) -> None:
        """Write them under PATH_MAPS, as Neural MMO reads them. An env never does this by itself."""
        np_random = np.random.default_rng(seed)
        for idx in range(self.config.MAP_N):
            heights, tiles = self.generate_map(idx, np_random)
            arrays: list[Any] = [np.asarray(heights, np.float16), np.asarray(tiles, np.int64)]
            for path, array in zip(map_files(self.config, idx + 1), arrays, strict=True):
                with replacing(path) as scratch:
                    np.save(scratch, array)


def map_files(config: "Config", map_id: int) -> tuple[Path, Path]:
    folder = Path(config.PATH_CWD, config.PATH_MAPS)
    return folder / config.PATH_FRACTAL_SUFFIX.format(map_id), folder / config.PATH_MAP_SUFFIX.format(map_id)
