"""What kernels take for granted about several fields together."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content
from mattock.content.rules import NO_ITEM, Attack, Station
from mattock.engine.cache import SECTIONS
from mattock.engine.state import MAX_HEALTH, EntityKind
from mattock.errors import FormatError

Rows = NDArray[np.void]


def check_tables(content: Content, tables: Mapping[str, Rows]) -> None:
    """Each field must already be within its own range."""
    players, containers, keys = tables["players"], tables["containers"], tables["edits"]["key"]
    _require(players["vitals"]["health"] <= MAX_HEALTH, "a player has more than full health")
    for stacks in players["inventory"], containers["slots"], tables["entities"]["stack"]:
        _check_stacks(content, stacks)
    _check_entities(content, tables["entities"], tables["core"]["entities_made"][0])
    stations = containers["station"]
    _require(np.isin(stations, (Station.CHEST, Station.FURNACE)), "a container is not a chest or a furnace")
    _require(_are_distinct(containers["cell"], stations), "a container is there twice")
    _require((keys["y"] >= 0) & (keys["y"] < SECTIONS), "a section is above or below the world")
    _require(_are_distinct(keys), "a section is there twice")
    _check_heap(tables["updates"])


def _require(holds: Any, otherwise: str) -> None:
    if not np.all(holds):
        raise FormatError(otherwise)


def _are_distinct(cells: Rows, *others: NDArray[Any]) -> bool:
    return len(np.unique(np.stack([cells["x"], cells["y"], cells["z"], *others], 1), axis=0)) == len(cells)


def _check_stacks(content: Content, stacks: Rows) -> None:
    rules, items = content.rules.items.array, stacks["item"]
    _require((stacks["count"] == 0) == (items == NO_ITEM), "a stack has an item or a count, but not both")
    _require(stacks["count"] <= rules["stack"][items], "a stack holds more than its item allows")
    _require(stacks["wear"] < np.maximum(rules["uses"][items], 1), "an item is worn past its last use")


def _check_entities(content: Content, entities: Rows, made: int) -> None:
    kinds, ids = entities["kind"], entities["id"]
    _require(kinds != EntityKind.GONE, "an entity is gone")
    _require((np.diff(ids, prepend=0) > 0) & (ids <= made), "the entities' ids are out of order")
    _require((kinds != EntityKind.ITEM) | (entities["stack"]["count"] > 0), "a dropped item is empty")
    can_burst = content.rules.mobs.array["attack"][entities["species"]] == Attack.BLAST
    is_primed = kinds == EntityKind.PRIMED_BLOCK
    can_blow = content.rules.blocks.array["blast"][entities["block"]] > 0
    _require(~is_primed | can_blow, "a block that cannot blow is primed")
    _require(can_burst | is_primed | (entities["mind"]["fuse"] == 0), "a mob that cannot burst has a fuse")


def _check_heap(updates: Rows) -> None:
    """In the order of `engine.schedule`."""
    cells, parents = updates["cell"], np.arange(max(len(updates) - 1, 0)) // 2
    tied = np.ones(len(parents), bool)
    for key in updates["due"], cells["y"], cells["z"], cells["x"], updates["survey"]:
        _require(~tied | (key[parents] <= key[1:]), "the block updates are out of order")
        tied &= key[parents] == key[1:]
