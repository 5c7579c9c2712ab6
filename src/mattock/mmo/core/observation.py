"""A player's observation as an object, for scripted agents and predicates."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.core.config import Config
from mattock.mmo.core.tile import TileState
from mattock.mmo.entity.entity import EntityState
from mattock.mmo.systems.item import Item, ItemState

_TYPE, _LEVEL = (ItemState.State.attr_name_to_col[name] for name in ("type_id", "level"))
_OUT_OF_SIGHT = TileState.parse_array(np.zeros(3, np.int16))


class BasicObs:
    """The filled rows of a table. A row's index is what an action takes."""

    def __init__(self, values: NDArray[np.int16]) -> None:
        self.values, self.ids, self.len = values, values[:, 0], len(values)

    def id(self, i: int) -> int | None:
        return int(self.ids[i]) if 0 <= i < self.len else None

    def index(self, val: int) -> int | None:
        return self._indices.get(val)

    @functools.cached_property
    def _indices(self) -> dict[int, int]:
        return {each: place for place, each in enumerate(self.ids.tolist())}


class InventoryObs(BasicObs):
    def sig(self, item: type[Item], level: int) -> int | None:
        """The index of the first item of this type and level."""
        matches = (self.values[:, _TYPE] == item.ITEM_TYPE_ID) & (self.values[:, _LEVEL] == level)
        return int(matches.argmax()) if matches.any() else None


class Observation:
    """It is for one tick. A table is None if its system is off."""

    def __init__(
        self,
        config: Config,
        agent_id: int,
        tick: int,
        tables: Mapping[str, NDArray[Any]],
        rows: Mapping[str, int],
    ) -> None:
        self.config, self.agent_id, self.current_tick = config, agent_id, tick
        self._tables, self._rows = tables, rows
        self.tiles = tables["Tile"][agent_id - 1]
        self.vision_radius, self.vision_diameter = config.PLAYER_VISION_RADIUS, config.PLAYER_VISION_DIAMETER

    def _filled(self, key: str) -> NDArray[np.int16]:
        table = self._tables[key] if key == "Market" else self._tables[key][self.agent_id - 1]
        return table[: self._rows[key]]

    @functools.cached_property
    def entities(self) -> BasicObs:
        return BasicObs(self._filled("Entity"))

    @functools.cached_property
    def inventory(self) -> InventoryObs | None:
        return InventoryObs(self._filled("Inventory")) if "Inventory" in self._tables else None

    @functools.cached_property
    def market(self) -> BasicObs | None:
        return BasicObs(self._filled("Market")) if "Market" in self._tables else None

    @functools.cached_property
    def comm(self) -> BasicObs | None:
        return BasicObs(self._filled("Communication")) if "Communication" in self._tables else None

    @functools.cached_property
    def agent(self) -> Any:
        """The player's own row, with its columns as attributes."""
        return self.entity(self.agent_id)

    @property
    def agent_in_combat(self) -> bool:
        latest = self.agent.latest_combat_tick
        return bool(latest and self.current_tick - latest < self.config.COMBAT_STATUS_DURATION)

    def entity(self, entity_id: int) -> Any:
        """Its row, or None if it is out of sight."""
        place = self.entities.index(entity_id)
        return None if place is None else EntityState.parse_array(self.entities.values[place])

    def tile(self, r_delta: int, c_delta: int) -> Any:
        """The row, col and material_id of a tile near the player. Beyond sight there is void."""
        radius = self.vision_radius
        if max(abs(r_delta), abs(c_delta)) > radius:
            return _OUT_OF_SIGHT
        return TileState.parse_array(
            self.tiles[(radius + r_delta) * self.vision_diameter + radius + c_delta, :3]
        )
