"""An open screen: its slots, tied to a player and to a block, and the events that working them makes."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from mattock.content.rules import NO_ITEM, Station
from mattock.engine import state as engine
from mattock.engine.aiming import Hit, aim
from mattock.engine.chunks import get_block
from mattock.engine.drops import spill, throw_items
from mattock.engine.events import log_event
from mattock.engine.furnaces import COOKING_TICKS, FUEL, RAW
from mattock.engine.state import BAG_SLOTS, OFFHAND_SLOT, Body, Cell, Container, EventKind, Stack, WorldState
from mattock.jit import Pool, as_numpy, kernel
from mattock.screens.layouts import BY_STATION, CHEST, FURNACE, INVENTORY
from mattock.screens.slots import Slots
from mattock.world import Player, World
from mattock.world.inventory import container_state

_SLACK = 3.5  # a screen stays open this much beyond the reach, which makes the usual 8 blocks


class Screen:
    """Call it with the batch's lock held."""

    def __init__(self, world: World, player: Player, station: Hit | None = None) -> None:
        self._world, self._player, self._content = world, player, world._batch.content
        self._cell = Cell.from_buffer_copy(bytes(station.cell)) if station else None
        block = self._content.rules.blocks[station.state] if station else None
        self._station = block.station if block else 0
        self.title = self._content.state_names[station.state].partition("[")[0] if station else ""
        self.layout = BY_STATION.get(self._station, INVENTORY)
        self.slots = Slots(self._content, self.layout, player._state.inventory)
        self.flame = self.progress = 0.0  # of a furnace, from 0 to 1
        self._full_flame = 1
        self._restarts, self._last_seen = world._backlog.restarts[world._state.index], player.position
        # The dead return within the same tick, with their hunger zeroed. `chewed` means nothing between
        # meals and is never zero after one, so it tells of any death, whatever caused it and whoever stepped.
        hunger = player._state.hunger
        hunger.chewed = max(hunger.chewed, 1)

    def stays_open(self) -> bool:
        """If not, it has been closed."""
        world, player, cell = self._world, self._player, self._cell
        if world._backlog.restarts[world._state.index] != self._restarts:
            return False  # the items that it held are of a past that has been undone
        if player._state.hunger.chewed == 0:
            if world._state.core.game_rules.keep_inventory:
                self.close()
            else:
                self._spill()
            return False
        self._last_seen = player.position
        if cell is not None:
            rules, centre = self._content.rules, (cell.x + 0.5, cell.y + 0.5, cell.z + 0.5)
            if (
                math.dist(centre, self._last_seen) > rules.physics.reach + _SLACK
                or rules.blocks[get_block(world._state, cell.x, cell.y, cell.z)].station != self._station
            ):
                self.close()
                return False
        return True

    def close(self) -> None:
        self.slots.put_away()
        self._throw()

    def look(self) -> None:
        """Bring the container's slots, flame and progress up to date."""
        if (furnace := self._container(writing=False)) and self.layout is FURNACE:
            if not furnace.burning:
                self._full_flame = 1
            elif furnace.burning > self._full_flame:  # the engine keeps only what is left of the flame
                next_fuel = self._content.rules.items[furnace.slots[FUEL].item].fuel
                self._full_flame = max(furnace.burning, next_fuel)
            self.flame, self.progress = furnace.burning / self._full_flame, furnace.progress / COOKING_TICKS

    @contextmanager
    def working(self) -> Iterator[Slots]:
        """What is done to the slots in this block is reported with the next step."""
        container, inventory = self._container(writing=True), self.slots.inventory
        before, worn = _tally(container), [inventory[at].item for at in range(BAG_SLOTS, OFFHAND_SLOT)]
        raw = (container.slots[RAW].item, container.slots[RAW].count) if container else (0, 0)
        yield self.slots
        after = _tally(container)
        if container and self.layout is FURNACE:
            loaded = container.slots[RAW]
            if loaded.count > raw[1] * (loaded.item == raw[0]):
                container.user = self._player.index
            if loaded.item != raw[0]:
                container.progress = 0
        put_on = Counter(
            inventory[at].item for at, was in enumerate(worn, BAG_SLOTS) if inventory[at].item not in (0, was)
        )
        changes = {
            EventKind.TAKE: before - after,
            EventKind.STORE: after - before,
            EventKind.CRAFT: self.slots.crafted,
            EventKind.EQUIP: put_on,
        }
        state, player = self._world._state, self._player._state
        for kind, counts in changes.items():
            for item, count in counts.items():
                with self._world._backlog.collecting(state.index):
                    log_event(state, kind, player.index, item, count, player.body.position)
        self.slots.crafted.clear()
        self._throw()

    def _container(self, writing: bool) -> Container | None:
        if self._cell is None or not (self.layout is CHEST or self.layout is FURNACE):
            return None
        container = container_state(
            self._world._batch, self._world._state, self._cell, self._station, writing
        )
        self.slots.contents = container.slots
        return container

    def _throw(self) -> None:
        state = self._world._state
        while self.slots.thrown:
            stack = self.slots.thrown.pop(0)
            with self._world._backlog.collecting(state.index):
                throw_items(state, self._player._state, stack, stack.count)

    def _spill(self) -> None:
        """Beside the rest of what the player had."""
        (x, y, z), state = self._last_seen, self._world._state
        stacks = np.array([as_numpy(stack) for stack in (self.slots.carried, *self.slots.grid)], Stack.dtype)
        self._world._batch.make_room(state, entities=len(stacks))
        spill(state, Pool.over(stacks, Stack), x, y + 0.5, z)


@kernel
def find_station_used(
    world: WorldState, player: engine.Player, pitch: float, yaw: float, afresh: bool, hit: Hit
) -> bool:
    """Whether the use button, after this turn, opens a table, a furnace or a chest."""
    if not afresh and (player.use_pause > 1 or player.hunger.meal != NO_ITEM or player.grip.ticks > 0):
        return False
    turned = Body()
    turned.position, turned.yaw = player.body.position, player.body.yaw + yaw
    turned.pitch = min(max(player.body.pitch + pitch, player.lowest_pitch), player.highest_pitch)
    aim(world, turned, player.eye_height, world.rules.physics.reach, hit)
    return world.rules.blocks[hit.state].station != Station.NONE


KERNELS = (find_station_used, get_block, log_event, spill, throw_items)


def _tally(container: Container | None) -> Counter[int]:
    counts: Counter[int] = Counter()
    for stack in container.slots if container else ():
        counts[stack.item] += stack.count
    return counts
