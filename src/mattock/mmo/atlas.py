"""`Atlas`: the maps that an env plays on."""

import copy
import functools
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import FormatError
from mattock.mmo.core.config import Config
from mattock.mmo.core.terrain import MapGenerator, map_files

_MOST_MAPS = 1_000_000
_MAP_KEYS = ("MAP_", "TERRAIN_", "PATH_", "PROGRESSION_SPAWN_", "PROFESSION_SYSTEM_")


class Atlas:
    """An env's maps: from files, from the user's generator, or from ours. No seed changes them."""

    def __init__(self, config: Config) -> None:
        self._keys = [key for key in config if key.startswith(_MAP_KEYS)]
        self._values: list[Any] = []
        self.follow(config)

    def follow(self, config: Config) -> None:
        """Start again if the config has changed, other than for one episode."""
        usual = copy.copy(config)
        if (values := [getattr(usual, key) for key in self._keys]) != self._values:
            self.count = checks.integer("MAP_N", usual.MAP_N, 1, _MOST_MAPS)
            self._config, self._generator = usual, usual.MAP_GENERATOR(usual)
            self._made, self._values = functools.lru_cache(maxsize=1024)(self._make), values

    def open(self, map_id: int) -> dict[str, Any]:
        """The "fractal" and the "map", which a game may replace. The map is None if it is not needed."""
        heights, tiles = self._made(checks.integer("map_id", map_id, 1, self.count))
        return {"fractal": heights, "map": None if tiles is None else tiles.copy()}

    def _make(self, map_id: int) -> tuple[Any, Any]:
        config, generator = self._config, self._generator
        if not config.MAP_FORCE_GENERATION and map_files(config, map_id)[1].exists():
            heights, tiles = map_files(config, map_id)
            return _load(heights) if config.MAP_RESET_FROM_FRACTAL else None, _load(tiles)
        if config.MAP_RESET_FROM_FRACTAL and type(generator).generate_map is MapGenerator.generate_map:
            return generator._generate_heights(map_id - 1), None
        made = generator.generate_map(
            map_id - 1, np.random.default_rng([map_id, bool(config.TERRAIN_FLIP_SEED)])
        )
        heights, tiles = checks.parts("the result of generate_map", made, "heights, tiles")
        return np.asarray(heights, np.float16), np.array(tiles)


def _load(path: Path) -> NDArray[Any]:
    try:
        return np.load(path)  # type: ignore[no-any-return]
    except (OSError, ValueError, EOFError) as error:
        raise FormatError(f"cannot read the map {path}: {error}") from None
