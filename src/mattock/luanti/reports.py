"""What our mod says, in Luanti's own axes: y is up, and a yaw of 0 faces +z and of 90 faces -x."""

from typing import Any

import msgspec

Stacks = list[tuple[str, int]]


class Cell(msgspec.Struct, frozen=True):
    x: int
    y: int
    z: int


class Node(msgspec.Struct, frozen=True):
    id: int
    walkable: bool = False
    groups: frozenset[str] = frozenset()


class Beginning(msgspec.Struct):
    version: str
    nodes: dict[str, Node]
    items: list[str]
    low: Cell  # the arena's corners
    high: Cell
    mods: list[str]
    mods_that_reset: list[str] = []  # their own variables


class Body(msgspec.Struct, array_like=True):
    x: float
    y: float
    z: float
    speed_x: float  # nodes a second
    speed_y: float
    speed_z: float
    yaw: float
    pitch: float
    on_ground: bool
    in_liquid: bool
    health: float
    breath: float
    slot: int  # from 1
    dig_progress: float
    eye_height: float
    reward: float
    has_ended: bool
    info: Any
    stacks: Stacks | bool  # False unless the inventory is observed


class Report(msgspec.Struct):
    bodies: list[Body]
    map_may_have_changed: bool
    has_entities: bool
    time_of_day: float
    ticks: int = 0
    events: list[tuple[str, int, str, float, float, float, int]] = []  # kind, agent, object, x, y, z, tick
