"""A read-only view of the map and its tiles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.buffers import read_only
from mattock.mmo.engine import state
from mattock.mmo.engine.kinds import TILE_COLUMNS
from mattock.mmo.entity.entity import Reading
from mattock.mmo.lib import material
from mattock.mmo.tables import Table

__all__ = ["TileState"]

TileState = Table("Tile", TILE_COLUMNS)
_IS_HABITABLE = np.array([each in material.Habitable for each in material.All], np.int8)


class Tile:
    """As it was when it was asked for. `state` is what is there, and `material` what it grows back to."""

    State = TileState.State

    def __init__(self, realm: state.Realm, row: int, col: int) -> None:
        place = row * realm.rules.size + col
        self.pos, self.row, self.col = (row, col), Reading(row), Reading(col)
        self.material_id, self.occupied = Reading(realm.tiles[place]), realm.crowd[place] > 0
        self.depleted = place in realm.depleted.array[: realm.depleted_count]
        self.state = material.All.materials[self.material_id]
        self.material = material.All.materials[self.material_id + self.depleted]
        self.habitable, self.impassible = self.state in material.Habitable, self.state in material.Impassible
        self.void = self.state is material.Void


class _Tiles:
    def __init__(self, realm: state.Realm) -> None:
        self._realm, self.shape = realm, (realm.rules.size, realm.rules.size)

    def __getitem__(self, position: tuple[int, int] | int) -> Any:
        """A tile, or a row of them."""
        if not isinstance(position, tuple):
            return [self[position, col] for col in range(self.shape[1])]
        row, col = (range(side)[place] for side, place in zip(self.shape, position, strict=True))
        return Tile(self._realm, row, col)


class Map:
    """`tiles[row, col]` is one tile, and `materials` has the index of each."""

    def __init__(self, realm: state.Realm) -> None:
        size = realm.rules.size
        self._realm, self.tiles = realm, _Tiles(realm)
        self.materials = read_only(realm.tiles.array.reshape(size, size))
        self.center_coord, self.dist_border_center = (size // 2, size // 2), realm.rules.center // 2

    @property
    def habitable_tiles(self) -> NDArray[Any]:
        return _IS_HABITABLE.take(self.materials)

    @property
    def seize_targets(self) -> list[tuple[int, int]]:
        return [(claim.row, claim.col) for claim in self._realm.claims[: self._realm.claim_count]]

    def is_valid_pos(self, row: int, col: int) -> bool:
        return 0 <= row < len(self.materials) and 0 <= col < len(self.materials)
