"""Mobs, dropped items, arrows and falling blocks, as live views of the engine's state."""

import bisect
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.engine import state
from mattock.engine.batch import Batch
from mattock.engine.drops import spawn_item
from mattock.engine.population import add_mob
from mattock.engine.state import EntityKind, Vec3, WorldState
from mattock.errors import InputError, StateError
from mattock.world.actor import Actor
from mattock.world.inventory import held_item_id

MAX_ENTITIES = 4096  # for those that are asked for; the game's own always get room
THINGS = {kind.name.lower(): kind for kind in EntityKind if kind not in (EntityKind.GONE, EntityKind.MOB)}


class Entity(Actor):
    """One of `World.entities()`. Once it is gone, anything but `exists` and `id` raises `StateError`."""

    __slots__ = ("id",)

    def __init__(self, batch: Batch, world: WorldState, entity_id: int) -> None:
        super().__init__(batch, world)
        self.id = entity_id

    def _row(self) -> int | None:
        ids = _rows(self._world)["id"]
        row = bisect.bisect_left(ids, self.id)
        return row if row < len(ids) and ids[row] == self.id else None

    @property
    def _state(self) -> state.Entity:
        if (row := self._row()) is None:
            raise StateError(f"entity {self.id} is no longer in the world")
        return self._world.entities[row]

    @property
    def exists(self) -> bool:
        return self._row() is not None

    @property
    def name(self) -> str:
        """A mob's name, or "item", "arrow", "falling_block" or "primed_block"."""
        own = self._state
        is_mob = own.kind == EntityKind.MOB
        return self._batch.content.mob_names[own.species] if is_mob else EntityKind(own.kind).name.lower()

    @property
    def max_health(self) -> float:
        own = self._state
        return self._batch.content.rules.mobs[own.species].health if own.kind == EntityKind.MOB else 0.0

    @property
    def stack(self) -> tuple[str, int] | None:
        """The item and the count of a dropped item, or of a player's arrow."""
        stack = self._state.stack
        return (self._batch.content.item_names[stack.item], stack.count) if stack.count else None

    @property
    def shorn(self) -> bool:
        return self._state.shorn

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entity) and other._world is self._world and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        if not self.exists:
            return f"<Entity {self.id}, gone>"
        return f"<Entity {self.id}, {self.name} at ({', '.join(f'{value:.2f}' for value in self.position)})>"


def _rows(world: WorldState) -> NDArray[np.void]:
    return world.entities.array[: world.core.entity_count]


def find_entities(batch: Batch, world: WorldState, name: str | None) -> list[Entity]:
    rows = _rows(world)
    if isinstance(name, str) and (thing := THINGS.get(name.strip().lower().removeprefix("minecraft:"))):
        rows = rows[rows["kind"] == thing]
    elif name is not None:
        rows = rows[(rows["kind"] == EntityKind.MOB) & batch.content.mob_mask(name)[rows["species"]]]
    return [Entity(batch, world, entity_id) for entity_id in rows["id"].tolist()]


def _make_room_for_one(batch: Batch, world: WorldState) -> None:
    if world.core.entity_count >= MAX_ENTITIES:
        raise InputError(
            f"the world already holds {world.core.entity_count:,} entities, and the limit is {MAX_ENTITIES:,}"
        )
    batch.make_room(world, entities=1)


def summon(batch: Batch, world: WorldState, mob: str, position: Sequence[float], yaw: float | None) -> Entity:
    species, point = batch.content.mob_id(mob), checks.point("position", position)
    yaw = None if yaw is None else math.remainder(checks.number("yaw", yaw), 360)
    with batch.lock:
        _make_room_for_one(batch, world)
        add_mob(world, species, *point)
        entity = Entity(batch, world, world.core.entities_made)
        if yaw is not None:
            entity._state.body.yaw = yaw
    return entity


def drop_item(batch: Batch, world: WorldState, item: str, position: Sequence[float], count: int) -> Entity:
    item_id, point = held_item_id(batch.content, item), checks.point("position", position)
    count = checks.integer("count", count, 1, batch.content.rules.items[item_id].stack)
    with batch.lock:
        _make_room_for_one(batch, world)
        spawn_item(world, item_id, count, *point)
        entity = Entity(batch, world, world.core.entities_made)
        entity._state.body.velocity = Vec3()
    return entity
