"""The slots of a player, a chest or a furnace, as a live view."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from mattock import checks
from mattock.content import Content
from mattock.content.rules import NO_ITEM, Station
from mattock.engine.batch import Batch
from mattock.engine.chunks import get_block
from mattock.engine.containers import container_row
from mattock.engine.furnaces import FURNACE_SLOTS
from mattock.engine.state import (
    BAG_SLOTS,
    CHEST_SLOTS,
    OFFHAND_SLOT,
    PLAYER_SLOTS,
    Cell,
    Container,
    Stack,
    WorldState,
)
from mattock.errors import InputError, StateError
from mattock.jit import Array, as_numpy

PLAYER_SLOT_NAMES = {
    "feet": BAG_SLOTS,
    "legs": BAG_SLOTS + 1,
    "chest": BAG_SLOTS + 2,
    "head": BAG_SLOTS + 3,
    "offhand": OFFHAND_SLOT,
}


def held_item_id(content: Content, item: str) -> int:
    if (item_id := content.item_id(item)) == NO_ITEM:
        raise InputError(f"{item!r} is not an item that can be held")
    return item_id


class Inventory:
    """Each slot reads and is set as `(item, count)`, or `None` if it is empty.

    A player's slots 0 to 8 are the hotbar and 9 to 35 the bag. The rest also go by the names "feet", "legs",
    "chest", "head" and "offhand".
    """

    def __init__(
        self, content: Content, slots: Callable[[bool], Array[Stack]], size: int = PLAYER_SLOTS
    ) -> None:
        """`slots` is told whether they are wanted for writing."""
        self._content, self._slots, self._size = content, slots, size

    def __len__(self) -> int:
        return self._size

    def _index(self, slot: int | str) -> int:
        if isinstance(slot, str) and self._size == PLAYER_SLOTS:
            return PLAYER_SLOT_NAMES[checks.choice("slot", slot, PLAYER_SLOT_NAMES)]
        return checks.integer("slot", slot, -self._size, self._size - 1) % self._size

    def __getitem__(self, slot: int | str) -> tuple[str, int] | None:
        stack = self._slots(False)[self._index(slot)]
        return (self._content.item_names[stack.item], stack.count) if stack.count else None

    def __setitem__(self, slot: int | str, stack: tuple[str, int] | str | None) -> None:
        index, new = self._index(slot), Stack()
        if stack is not None:
            item, count = (
                (stack, 1) if isinstance(stack, str) else checks.parts("a stack", stack, "item, count")
            )
            new.item = held_item_id(self._content, item)
            new.count = checks.integer(
                f"a count of {item}", count, 1, self._content.rules.items[new.item].stack
            )
        self._slots(True)[index] = new

    def __iter__(self) -> Iterator[tuple[str, int] | None]:
        return (self[slot] for slot in range(len(self)))

    def __contains__(self, item: str | tuple[str, int] | None) -> bool:
        """A name or a tag asks for any of it. Anything else is compared with the slots."""
        return self.count(item) > 0 if isinstance(item, str) else item in list(self)

    def count(self, item: str) -> int:
        """How many of an item, or of a tag such as "#logs"."""
        slots = as_numpy(self._slots(False))
        return int(slots["count"][self._content.item_mask(item)[slots["item"]]].sum())

    def counts(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for item, count in filter(None, self):
            totals[item] += count
        return dict(totals)

    def uses_left(self, slot: int | str) -> int:
        """Before the tool or armour in a slot breaks; 0 for anything that does not wear."""
        stack = self._slots(False)[self._index(slot)]
        return self._content.rules.items[stack.item].uses - stack.wear

    def remove(self, item: str | None = None, count: int | None = None) -> int:
        """Up to `count` of an item or a tag, or by default all of everything. Returns how many went."""
        slots = as_numpy(self._slots(False))
        held = slots["count"].astype(int) * (
            1 if item is None else self._content.item_mask(item)[slots["item"]]
        )
        if count is not None:
            held = np.diff(np.minimum(held.cumsum(), checks.integer("count", count, 0, 2**31)), prepend=0)
        slots["count"] = slots["count"] - held
        slots[slots["count"] == 0] = 0
        return int(held.sum())

    def clear(self) -> None:
        self.remove()

    def __repr__(self) -> str:
        return f"Inventory({self.counts()})"


def container_state(batch: Batch, world: WorldState, cell: Cell, station: int, writing: bool) -> Container:
    """A view, which goes stale at the next tick or `make_room`."""
    with batch.lock:
        count = world.core.container_count
        if writing or count == len(world.containers):
            batch.make_room(world, containers=1)
        row = container_row(world, cell, station)
        if row == count and not writing:  # a look must not change the world
            world.core.container_count = count
            return Container()
        return world.containers[row]


def container_at(batch: Batch, world: WorldState, position: tuple[int, int, int]) -> Inventory:
    def station_there() -> int:
        with batch.lock:
            return batch.content.rules.blocks[get_block(world, *position)].station

    def slots(writing: bool) -> Array[Stack]:
        if station_there() != station:
            raise StateError(f"the {Station(station).name.lower()} at {position} is gone")
        return container_state(batch, world, Cell(*position), station, writing).slots

    if (station := station_there()) not in (Station.CHEST, Station.FURNACE):
        raise InputError(f"the block at {position} is not a chest or a furnace")
    return Inventory(batch.content, slots, CHEST_SLOTS if station == Station.CHEST else FURNACE_SLOTS)
