"""Directions, and small questions about where things are."""

import math

from mattock.content.rules import Property
from mattock.engine.state import Body, Cell, Vec3, WorldState
from mattock.jit import inline

DOWN, UP = 2, 3  # faces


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
    return int(facing == 3) - int(facing == 1), int(facing == 0) - int(facing == 2)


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
def is_simulated(world: WorldState, x: float, y: float, z: float) -> bool:
    for player in world.players:
        at = player.body.position
        if (at.x - x) ** 2 + (at.y - y) ** 2 + (at.z - z) ** 2 <= world.core.simulation_distance**2:
            return True
    return False
