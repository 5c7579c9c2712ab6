"""The moves that a player can make through charted land, and their cost in ticks.

A block that has not been seen is taken for stone. It is looked at before it is dug or stood on.
"""

import math
from enum import IntEnum
from typing import Annotated

from mattock.agents.declarative.chart import UNKNOWN, Chart, entry_at, fluid_beside, trodden_index
from mattock.content.rules import Fluid
from mattock.engine.caves import LAVA_LEVEL
from mattock.engine.state import WORLD_HEIGHT, Cell
from mattock.jit import REFERENCE, Array, Pool, Struct, f32, inline, kernel, u8

MOST_MOVES, MOST_MONSTERS = 20, 6
_WALK, _DIAGONAL, _JUMP, _DROP, _SWIM, _PILLAR, _BRIDGE = 4.0, 5.7, 9.0, 6.0, 10.0, 22.0, 60.0
_UNDER_WATER, _LETS_WATER_IN, _BRINGS_DOWN, _BY_LAVA = 30.0, 250.0, 40.0, 60.0
_IN_A_CAVE, _OPENS_A_CAVE, _BLIND_DROP = 60.0, 120.0, 5.0
_OVER_LAVA, _BY_A_MONSTER, _MONSTER_RANGE = 150.0, 200.0, 8.0
_SAFE_FALL, _SAFE_DIVE = 3, 16
_AFLOAT = 6.0  # times slower at digging


class Kind(IntEnum):
    OPEN = 0
    WATER = 1
    SOLID = 2
    OBSTACLE = 3  # must be dug, and cannot be stood on
    DEADLY = 4


class Move(Struct):
    to: Cell
    cost: f32


class Terrain(Struct):
    chart: Annotated[Chart, REFERENCE]
    kinds: Pool[u8]  # by the chart's entry
    digging: Pool[f32]  # likewise, with the tools at hand
    can_build: bool
    caves_below: int  # under this height, open space that is not its own is a cave
    fears_caves: bool  # monsters gather there
    monsters: Annotated[Array[Cell], MOST_MONSTERS]
    monster_count: int
    moves: Annotated[Array[Move], MOST_MOVES]
    move_count: int


@inline
def _kind(land: Terrain, x: int, y: int, z: int) -> int:
    return land.kinds[entry_at(land.chart, x, y, z)]


@inline
def _is_cave(land: Terrain, x: int, y: int, z: int) -> bool:
    is_open = y < land.caves_below and _kind(land, x, y, z) == Kind.OPEN
    return is_open and not land.chart.trodden[trodden_index(x, y, z)]


@kernel
def is_by_a_cave(land: Terrain, x: int, y: int, z: int) -> bool:
    across = _is_cave(land, x - 1, y, z) or _is_cave(land, x + 1, y, z)
    return across or _is_cave(land, x, y, z - 1) or _is_cave(land, x, y, z + 1) or _is_cave(land, x, y + 1, z)


@kernel
def _clearing(land: Terrain, x: int, y: int, z: int) -> float:
    entry = entry_at(land.chart, x, y, z)
    if land.kinds[entry] <= Kind.WATER:
        return 0.0
    fluid, above = fluid_beside(land.chart, x, y, z), entry_at(land.chart, x, y + 1, z)
    if land.kinds[entry] == Kind.DEADLY or fluid == Fluid.LAVA:
        return math.inf
    falls = above != UNKNOWN and land.chart.rules.blocks[above - 1].falls
    cost = land.digging[entry] + _OPENS_A_CAVE * (land.fears_caves and is_by_a_cave(land, x, y, z))
    return cost + _LETS_WATER_IN * (fluid == Fluid.WATER) + _BRINGS_DOWN * falls


@kernel
def _offer(land: Terrain, x: int, y: int, z: int, cost: float) -> None:
    if cost < math.inf and 0 < y < WORLD_HEIGHT - 2:
        cost += _SWIM * (_kind(land, x, y, z) == Kind.WATER) + _UNDER_WATER * (
            _kind(land, x, y + 1, z) == Kind.WATER
        )
        cost += _IN_A_CAVE * (land.fears_caves and _is_cave(land, x, y, z))
        cost += _BY_LAVA * (fluid_beside(land.chart, x, y - 1, z) == Fluid.LAVA)
        for at in land.monsters[: land.monster_count]:
            distance = math.sqrt((at.x - x) ** 2 + (at.y - y) ** 2 + (at.z - z) ** 2)
            cost += _BY_A_MONSTER * max(1 - distance / _MONSTER_RANGE, 0.0)
        move = land.moves[land.move_count]
        move.to.x, move.to.y, move.to.z, move.cost = x, y, z, cost
        land.move_count += 1


@kernel
def _offer_fall(land: Terrain, x: int, top: int, z: int, cost: float) -> None:
    """Into the block at `top`, once that is clear, and on down. Only a short drop may be onto the unseen."""
    for y in range(top, top - _SAFE_DIVE, -1):
        below = entry_at(land.chart, x, y - 1, z)
        if _kind(land, x, y, z) == Kind.WATER:
            _offer(land, x, y, z, cost + _DROP + top - y)
            return
        if land.kinds[below] > Kind.WATER:
            if land.kinds[below] == Kind.SOLID and top - y < (1 if below == UNKNOWN else _SAFE_FALL):
                _offer(land, x, y, z, cost + _DROP + 2 * (top - y))
            return


@inline
def _is_walkable(land: Terrain, x: int, y: int, z: int) -> bool:
    feet, floor = _kind(land, x, y, z), entry_at(land.chart, x, y - 1, z)
    is_firm = floor != UNKNOWN and land.kinds[floor] == Kind.SOLID
    return _kind(land, x, y + 1, z) == Kind.OPEN and (feet == Kind.WATER or (feet == Kind.OPEN and is_firm))


@kernel
def list_moves(land: Terrain, x: int, y: int, z: int) -> int:
    land.move_count = 0
    is_wet, under = _kind(land, x, y, z) == Kind.WATER, _kind(land, x, y - 1, z)
    slowness = _AFLOAT if is_wet and (under != Kind.SOLID or _kind(land, x, y + 1, z) == Kind.WATER) else 1.0
    headroom = _clearing(land, x, y + 2, z) * slowness
    for side in range(4):
        east, south = (side == 0) - (side == 1), (side == 2) - (side == 3)
        to_x, to_z = x + east, z + south
        head, feet = _clearing(land, to_x, y + 1, to_z) * slowness, _clearing(land, to_x, y, to_z) * slowness
        ahead, floor = _kind(land, to_x, y, to_z), _kind(land, to_x, y - 1, to_z)
        if floor == Kind.SOLID or ahead == Kind.WATER:
            _offer(land, to_x, y, to_z, _WALK + head + feet)
        elif land.can_build and floor != Kind.OBSTACLE and not is_wet:
            _offer(land, to_x, y, to_z, _BRIDGE + head + feet + _OVER_LAVA * (floor == Kind.DEADLY))
        if ahead == Kind.SOLID:
            _offer(
                land,
                to_x,
                y + 1,
                to_z,
                _JUMP + headroom + head + _clearing(land, to_x, y + 2, to_z) * slowness,
            )
        if ahead != Kind.WATER:
            _offer_fall(land, to_x, y - 1, to_z, head + feet + _clearing(land, to_x, y - 1, to_z) * slowness)
        corner_x, corner_z = to_x - south, to_z + east
        if (
            _is_walkable(land, to_x, y, to_z)
            and _is_walkable(land, corner_x, y, corner_z)
            and _is_walkable(land, x - south, y, z + east)
        ):
            _offer(land, corner_x, y, corner_z, _DIAGONAL)
    if _kind(land, x, y + 1, z) == Kind.WATER:
        _offer(land, x, y + 1, z, headroom)
    elif land.can_build and under == Kind.SOLID and not is_wet:
        _offer(land, x, y + 1, z, _PILLAR + headroom)
    is_blind = entry_at(land.chart, x, y - 2, z) == UNKNOWN
    if not is_wet and (not is_blind or y > LAVA_LEVEL + 3):
        _offer_fall(land, x, y - 1, z, _clearing(land, x, y - 1, z) + _BLIND_DROP * is_blind)
    return land.move_count
