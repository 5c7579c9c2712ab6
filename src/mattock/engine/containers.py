"""Putting items into chests and furnaces, and taking them out."""

from mattock.content.rules import NO_ITEM, Range, Station
from mattock.engine.chunks import rule_at
from mattock.engine.drops import spill
from mattock.engine.events import log_event
from mattock.engine.furnaces import COOKED, COOKING_TICKS, FUEL, RAW, tick_furnace
from mattock.engine.geometry import is_simulated
from mattock.engine.inventory import bag_of, count_among, is_among, move_items
from mattock.engine.state import NOBODY, Cell, Container, EventKind, Player, Stack, WorldState
from mattock.engine.stations import find_station
from mattock.jit import Array, inline, kernel


@kernel
def container_row(world: WorldState, cell: Cell, station: int) -> int:
    """Makes an empty one if there is none yet."""
    row = world.core.container_count
    for index in range(row):
        other = world.containers[index]
        if (other.cell.x, other.cell.y, other.cell.z, other.station) == (cell.x, cell.y, cell.z, station):
            return index
    world.containers[row] = Container()
    container = world.containers[row]
    world.core.container_count = row + 1
    container.cell, container.station, container.user = cell, station, NOBODY
    return row


@kernel
def _reach_container(world: WorldState, player: Player, first: int, last: int) -> int:
    """Its row, or -1."""
    cell = Cell()
    station = find_station(world, player, first, last, cell)
    return container_row(world, cell, station) if station != Station.NONE else -1


@kernel
def _transfer(
    world: WorldState, player: Player, kind: int, stack: Stack, slots: Array[Stack], count: int
) -> int:
    item = stack.item
    moved = move_items(world.rules, stack, slots, count)
    if moved:
        log_event(world, kind, player.index, item, moved, player.body.position)
    return moved


@kernel
def store(world: WorldState, player: Player, wanted: Range, count: int) -> None:
    if count_among(world.rules, bag_of(player), wanted) == 0:
        return
    row = _reach_container(world, player, Station.CHEST, Station.CHEST)
    for stack in bag_of(player):
        if row >= 0 and is_among(world.rules, wanted, stack.item):
            count -= _transfer(world, player, EventKind.STORE, stack, world.containers[row].slots, count)


@kernel
def take(world: WorldState, player: Player, wanted: Range, count: int) -> None:
    if world.core.container_count == 0:
        return
    row = _reach_container(world, player, Station.FURNACE, Station.CHEST)
    if row < 0:
        return
    slots = world.containers[row].slots
    for slot in range(len(slots) - 1, -1, -1):  # so a furnace gives what it made before its fuel
        if is_among(world.rules, wanted, slots[slot].item):
            count -= _transfer(world, player, EventKind.TAKE, slots[slot], bag_of(player), count)


@kernel
def add_fuel(world: WorldState, player: Player, wanted: Range, count: int) -> None:
    if count_among(world.rules, bag_of(player), wanted) == 0:
        return
    row = _reach_container(world, player, Station.FURNACE, Station.FURNACE)
    for stack in bag_of(player):
        if row >= 0 and world.rules.items[stack.item].fuel and is_among(world.rules, wanted, stack.item):
            slot = world.containers[row].slots[FUEL : FUEL + 1]
            count -= _transfer(world, player, EventKind.STORE, stack, slot, count)


@kernel
def _top_up_fuel(world: WorldState, player: Player, furnace: Container) -> None:
    """Add enough for what is loaded, from the stack that gets furthest. Tools and stations are spared."""
    items, fuel = world.rules.items, furnace.slots[FUEL]
    lacking = furnace.slots[RAW].count * COOKING_TICKS - furnace.progress - furnace.burning
    best, furthest = fuel.item, 0
    for stack in bag_of(player):
        rule = items[stack.item]
        is_spare = rule.uses == 0 and rule.leftover == NO_ITEM and not world.rules.blocks[rule.places].station
        covered = min(stack.count * rule.fuel, lacking)
        if fuel.count == 0 and is_spare and (covered, rule.fuel) > (furthest, items[best].fuel):
            best, furthest = stack.item, covered
    if items[best].fuel == 0:
        return
    count = -(-lacking // items[best].fuel) - fuel.count
    for stack in bag_of(player):
        if count > 0 and stack.item == best:
            count -= _transfer(world, player, EventKind.STORE, stack, furnace.slots[FUEL : FUEL + 1], count)


@inline
def _smelts_into(world: WorldState, stack: Stack, wanted: Range) -> bool:
    result = world.rules.items[stack.item].smelts_to
    return result != NO_ITEM and is_among(world.rules, wanted, result)


@kernel
def smelt(world: WorldState, player: Player, wanted: Range, count: int) -> None:
    """Collect what is done, load what smelts into the wanted items, and see to the fuel."""
    has_business = world.core.container_count > 0
    for stack in bag_of(player):
        has_business |= _smelts_into(world, stack, wanted)
    row = _reach_container(world, player, Station.FURNACE, Station.FURNACE) if has_business else -1
    if row < 0:
        return
    furnace = world.containers[row]
    for slot in COOKED, FUEL:
        done = furnace.slots[slot]
        if slot == COOKED or world.rules.items[done.item].fuel == 0:  # an empty bucket would block the fuel
            _transfer(world, player, EventKind.TAKE, done, bag_of(player), done.count)
    for stack in bag_of(player):
        if _smelts_into(world, stack, wanted):
            count -= _transfer(world, player, EventKind.STORE, stack, furnace.slots[RAW : RAW + 1], count)
            furnace.user = player.index
    _top_up_fuel(world, player, furnace)


@kernel
def tick_containers(world: WorldState) -> None:
    """Cook, and spill those whose block is gone: one a tick, which bounds the room that a tick needs."""
    core, gone = world.core, -1
    for row in range(core.container_count):
        container = world.containers[row]
        cell, is_furnace = container.cell, container.station == Station.FURNACE
        is_settled = container.checked == core.changes + 1 and not is_furnace
        if is_settled or not is_simulated(world, cell.x + 0.5, cell.y + 0.5, cell.z + 0.5):
            continue
        if rule_at(world, cell.x, cell.y, cell.z).station != container.station:
            gone = row
        elif is_furnace:
            tick_furnace(world, container)
        else:
            container.checked = core.changes + 1
    if gone >= 0:
        cell = world.containers[gone].cell
        spill(world, world.containers[gone].slots, cell.x + 0.5, cell.y + 0.4, cell.z + 0.5)
        core.container_count -= 1
        world.containers[gone] = world.containers[core.container_count]
