"""Moves boxes through the blocks."""

import math
from typing import Annotated

from mattock.content.rules import Box
from mattock.engine.cache import Column
from mattock.engine.chunks import column_at, section_of
from mattock.engine.state import Body, WorldState
from mattock.jit import Array, Struct, inline, kernel

_TOUCH = 1e-7  # overlaps this small are rounding errors
_SNEAK_STEP = 0.05


class Bounds(Struct):
    low: Annotated[Array[float], 3]
    high: Annotated[Array[float], 3]


@kernel
def bound_body(body: Body, sideways: float, upright: float, bounds: Bounds) -> None:
    """A body's box, grown on every side."""
    at, half = body.position, body.width / 2 + sideways
    bounds.low[0], bounds.low[1], bounds.low[2] = at.x - half, at.y - upright, at.z - half
    bounds.high[0], bounds.high[1], bounds.high[2] = at.x + half, at.y + body.height + upright, at.z + half


@inline
def shift(bounds: Bounds, axis: int, distance: float) -> None:
    bounds.low[axis] += distance
    bounds.high[axis] += distance


@inline
def _overlaps_along(bounds: Bounds, axis: int, box: Box, corner: int) -> bool:
    return (
        bounds.high[axis] > corner + box.low[axis] / 16 + _TOUCH
        and bounds.low[axis] < corner + box.high[axis] / 16 - _TOUCH
    )


@inline
def overlaps_box(bounds: Bounds, box: Box, x: int, y: int, z: int) -> bool:
    return (
        _overlaps_along(bounds, 0, box, x)
        and _overlaps_along(bounds, 1, box, y)
        and _overlaps_along(bounds, 2, box, z)
    )


@inline
def _cells_along(bounds: Bounds, axis: int) -> tuple[int, int]:
    """Start and stop. A fence reaches half a block above its own cell."""
    return math.floor(bounds.low[axis] - 0.5 * (axis == 1)), math.floor(bounds.high[axis]) + 1


@inline
def _nearest_in_chunk(
    world: WorldState, column: Column, swept: Bounds, axis: int, front: float, sign: float
) -> float:
    nearest = math.inf
    west, east = _cells_along(swept, 0)
    bottom, top = _cells_along(swept, 1)
    north, south = _cells_along(swept, 2)
    for y in range(bottom, top):
        states = section_of(world, column, y >> 4).states
        for z in range(max(north, 16 * column.z), min(south, 16 * column.z + 16)):
            for x in range(max(west, 16 * column.x), min(east, 16 * column.x + 16)):
                solid = world.rules.blocks[states[(y & 15) << 8 | (z & 15) << 4 | x & 15]].collision
                for box in world.rules.boxes[solid.start : solid.stop]:
                    if overlaps_box(swept, box, x, y, z):
                        corner = x if axis == 0 else y if axis == 1 else z
                        gap = (corner + (box.low[axis] if sign > 0 else box.high[axis]) / 16 - front) * sign
                        if gap > -_TOUCH:  # a body that is already inside a box may leave it
                            nearest = min(nearest, max(gap, 0.0))
    return nearest


@kernel
def _nearest_obstacle(world: WorldState, swept: Bounds, axis: int, front: float, sign: float) -> float:
    """How far ahead of the plane `front` the first box within `swept` begins; infinity if none does."""
    nearest = math.inf
    west, east = _cells_along(swept, 0)
    north, south = _cells_along(swept, 2)
    for chunk_z in range(north >> 4, (south + 15) >> 4):
        for chunk_x in range(west >> 4, (east + 15) >> 4):
            column = column_at(world, chunk_x, chunk_z)
            nearest = min(nearest, _nearest_in_chunk(world, column, swept, axis, front, sign))
    return nearest


@kernel
def is_obstructed(world: WorldState, bounds: Bounds) -> bool:
    return _nearest_obstacle(world, bounds, 1, bounds.low[1] - 2, 1.0) < math.inf


@kernel
def slide(world: WorldState, bounds: Bounds, axis: int, distance: float) -> float:
    """Move along one axis until something is in the way, and return how far that was."""
    if distance == 0:
        return 0.0
    swept, sign = Bounds(), math.copysign(1.0, distance)
    for each in range(3):
        swept.low[each], swept.high[each] = bounds.low[each], bounds.high[each]
    front = bounds.high[axis] if distance > 0 else bounds.low[axis]
    end = front + distance + 2 * _TOUCH * sign
    swept.low[axis], swept.high[axis] = min(front, end), max(front, end)
    distance = sign * min(abs(distance), _nearest_obstacle(world, swept, axis, front, sign))
    shift(bounds, axis, distance)
    return distance


@kernel
def _slide_level(world: WorldState, bounds: Bounds, dx: float, dz: float) -> tuple[float, float]:
    if abs(dz) > abs(dx):
        dz = slide(world, bounds, 2, dz)
        return slide(world, bounds, 0, dx), dz
    dx = slide(world, bounds, 0, dx)
    return dx, slide(world, bounds, 2, dz)


@kernel
def fits_at(world: WorldState, body: Body, dx: float, dy: float, dz: float) -> bool:
    bounds = Bounds()
    bound_body(body, 0.0, 0.0, bounds)
    shift(bounds, 0, dx)
    shift(bounds, 1, dy)
    shift(bounds, 2, dz)
    return not is_obstructed(world, bounds)


@inline
def _shorten(distance: float) -> float:
    return 0.0 if abs(distance) <= _SNEAK_STEP else distance - math.copysign(_SNEAK_STEP, distance)


@kernel
def _keep_to_edge(world: WorldState, body: Body, drop: float) -> tuple[float, float]:
    dx, dz = body.velocity.x, body.velocity.z
    while dx != 0 and fits_at(world, body, dx, -drop, 0.0):
        dx = _shorten(dx)
    while dz != 0 and fits_at(world, body, 0.0, -drop, dz):
        dz = _shorten(dz)
    while dx != 0 and dz != 0 and fits_at(world, body, dx, -drop, dz):
        dx, dz = _shorten(dx), _shorten(dz)
    return dx, dz


@kernel
def move_body(world: WorldState, body: Body, step_height: float, sneaking: bool) -> None:
    """Move by the velocity, stepping up low obstacles, and stop the velocity along each blocked axis."""
    velocity, bounds = body.velocity, Bounds()
    want_x, want_z = velocity.x, velocity.z
    if sneaking and body.on_ground and velocity.y <= 0:
        want_x, want_z = _keep_to_edge(world, body, step_height)
    bound_body(body, 0.0, 0.0, bounds)
    dy = slide(world, bounds, 1, velocity.y)
    dx, dz = _slide_level(world, bounds, want_x, want_z)
    stopped = dy != velocity.y
    landed = stopped and velocity.y < 0
    if step_height > 0 and (landed or body.on_ground) and (dx != want_x or dz != want_z):
        bound_body(body, 0.0, 0.0, bounds)
        rise = slide(world, bounds, 1, step_height)
        step_x, step_z = _slide_level(world, bounds, want_x, want_z)
        if step_x**2 + step_z**2 > dx**2 + dz**2:
            dx, dz, dy = step_x, step_z, rise + slide(world, bounds, 1, velocity.y - rise)
            stopped = dy > velocity.y + _TOUCH
            landed = stopped and velocity.y < 0
    body.position.x += dx
    body.position.y += dy
    body.position.z += dz
    if landed:  # every surface is at a whole sixteenth, so the feet can be put exactly on it
        body.position.y = math.floor(body.position.y * 16 + 0.5) / 16
    body.stride += math.sqrt(dx * dx + dz * dz)
    body.fall += max(-dy, 0.0)
    body.on_ground, body.blocked = landed, dx != want_x or dz != want_z
    velocity.x *= dx == want_x
    velocity.y *= not stopped
    velocity.z *= dz == want_z
