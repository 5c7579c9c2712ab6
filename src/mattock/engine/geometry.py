"""Directions, and small questions about where things are."""

import math

from mattock.content.rules import BlockRule, Facing, Property
from mattock.engine.state import Body, Cell, Vec3, WorldState
from mattock.jit import inline

WEST, EAST, DOWN, UP, NORTH, SOUTH = range(6)  # faces
NO_FACE = 6  # the block itself: its normal is all zeros


@inline
def look_vector(yaw: float, pitch: float) -> tuple[float, float, float]:
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return -math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)


@inline
def face_normal(face: int) -> tuple[int, int, int]:
    sign, axis = 2 * (face & 1) - 1, face >> 1
    return sign * (axis == 0), sign * (axis == 1), sign * (axis == 2)


@inline
def facing_step(facing: int) -> tuple[int, int]:
    """The x and z of a `Facing`."""
    x = int(facing == Facing.EAST) - int(facing == Facing.WEST)
    z = int(facing == Facing.SOUTH) - int(facing == Facing.NORTH)
    return x, z


@inline
def with_value(state: int, field: Property, value: int) -> int:
    """The state with one property changed. `field` is from the rule of a state that has its present value."""
    return state + (value - field.value) * field.stride


@inline
def set_cell(cell: Cell, x: int, y: int, z: int) -> None:
    cell.x, cell.y, cell.z = x, y, z


@inline
def set_vector(vector: Vec3, x: float, y: float, z: float) -> None:
    vector.x, vector.y, vector.z = x, y, z


@inline
def block_position(body: Body, above_feet: float) -> tuple[int, int, int]:
    return math.floor(body.position.x), math.floor(body.position.y + above_feet), math.floor(body.position.z)


@inline
def section_gap(low: int, high: int, section: int) -> int:
    """Along one axis, from a run of blocks to a section and its border."""
    return max(16 * section - 1 - high, low - (16 * section + 16), 0)


@inline
def is_solid(rule: BlockRule) -> bool:
    return rule.collision.stop > rule.collision.start


@inline
def distance_between(a: Vec3, b: Vec3) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2)


@inline
def yaw_towards(x: float, z: float) -> float:
    return math.degrees(math.atan2(-x, z))


@inline
def wrap_angle(degrees: float) -> float:
    return degrees - 360 * math.floor((degrees + 180) / 360)


@inline
def is_near_player(world: WorldState, x: float, y: float, z: float, distance: float) -> bool:
    for player in world.players:
        at = player.body.position
        if (at.x - x) ** 2 + (at.y - y) ** 2 + (at.z - z) ** 2 <= distance**2:
            return True
    return False


@inline
def is_simulated(world: WorldState, x: float, y: float, z: float) -> bool:
    return is_near_player(world, x, y, z, world.core.simulation_distance)
