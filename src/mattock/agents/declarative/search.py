"""A* over the moves of a `Terrain`. If the goal is too far, it gives the way that gets nearest."""

import math
from typing import Annotated

from mattock.agents.declarative.terrain import Terrain, list_moves
from mattock.engine.state import Cell
from mattock.jit import Array, Pool, Struct, f32, i32, inline, kernel

MOST_NODES, SLOTS, MOST_BARRED = 6000, 2**14, 16
_ACROSS, _UP_OR_DOWN = 6.0, 14.0  # ticks a block; above the least, which trades a little length for speed
_SHARE_OF_COST = 0.15  # in choosing among ways that fall short


class Region(Struct):
    """Where the feet may end: within `radius` steps of a column, from `low` to `high`."""

    x: int
    z: int
    radius: int
    low: int
    high: int
    hollow_from: int  # in the column itself, only below this height


class Node(Struct):
    cell: Cell
    cost: f32
    priority: f32
    parent: i32


class Search(Struct):
    nodes: Pool[Node]
    slots: Pool[i32]  # a hash table of the best node in each cell, plus one
    heap: Pool[i32]
    greed: float  # multiplies the guess at what is left
    node_count: int
    heap_size: int
    barred: Annotated[Array[Cell], MOST_BARRED]  # where a move has failed
    barred_count: int


@kernel
def ticks_to(goal: Region, x: int, y: int, z: int) -> float:
    """A guess, which is 0 only inside."""
    east, south = abs(x - goal.x), abs(z - goal.z)
    if east + south == 0 and y >= goal.hollow_from:
        return _ACROSS + _UP_OR_DOWN * max(y - goal.high, 0)
    across = max(east + south - goal.radius, 0) * math.hypot(east, south) / max(east + south, 1)
    return _ACROSS * across + _UP_OR_DOWN * max(goal.low - y, y - goal.high, 0)


@inline
def _is_same(one: Cell, other: Cell) -> bool:
    return one.x == other.x and one.y == other.y and one.z == other.z


@kernel
def _slot_of(search: Search, cell: Cell) -> int:
    slot = (cell.x * 73_856_093 ^ cell.y * 19_349_663 ^ cell.z * 83_492_791) & SLOTS - 1
    while search.slots[slot] and not _is_same(search.nodes[search.slots[slot] - 1].cell, cell):
        slot = slot + 1 & SLOTS - 1
    return slot


@kernel
def _push(search: Search, goal: Region, cell: Cell, cost: float, parent: int) -> None:
    slot, index = _slot_of(search, cell), search.node_count
    if index == MOST_NODES or (search.slots[slot] and search.nodes[search.slots[slot] - 1].cost <= cost + 1):
        return
    node, at = search.nodes[index], search.heap_size
    node.cell, node.cost, node.parent = cell, cost, parent
    node.priority = cost + search.greed * ticks_to(goal, cell.x, cell.y, cell.z)
    search.slots[slot], search.node_count, search.heap_size = index + 1, index + 1, at + 1
    while at and search.nodes[search.heap[at - 1 >> 1]].priority > node.priority:
        search.heap[at], at = search.heap[at - 1 >> 1], at - 1 >> 1
    search.heap[at] = index


@kernel
def _pop(search: Search) -> int:
    search.heap_size -= 1
    heap, nodes, size, at = search.heap, search.nodes, search.heap_size, 0
    first, last = heap[0], heap[size]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and nodes[heap[child + 1]].priority < nodes[heap[child]].priority
        if nodes[heap[child]].priority >= nodes[last].priority:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return first


@inline
def _is_barred(search: Search, cell: Cell) -> bool:
    is_barred = False
    for other in search.barred[: min(search.barred_count, MOST_BARRED)]:
        is_barred |= _is_same(other, cell)
    return is_barred


@kernel
def find_way(search: Search, land: Terrain, start: Cell, goal: Region) -> int:
    """The last node of the way. Node 0 is the start."""
    for slot in range(SLOTS):
        search.slots[slot] = 0
    search.node_count = search.heap_size = 0
    _push(search, goal, start, 0.0, 0)
    best, least = 0, math.inf
    while search.heap_size and search.node_count < MOST_NODES:
        index = _pop(search)
        node = search.nodes[index]
        if search.slots[_slot_of(search, node.cell)] != index + 1 or (
            index and _is_barred(search, node.cell)
        ):
            continue
        left = ticks_to(goal, node.cell.x, node.cell.y, node.cell.z)
        if left == 0:
            return index
        if index and left + _SHARE_OF_COST * node.cost < least:
            best, least = index, left + _SHARE_OF_COST * node.cost
        for move in land.moves[: list_moves(land, node.cell.x, node.cell.y, node.cell.z)]:
            _push(search, goal, move.to, node.cost + move.cost, index)
    return best
