"""Follows a line of sight through the blocks."""

import math
from typing import Annotated

from mattock.content.rules import Box
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.collision import Bounds, bound_body
from mattock.engine.geometry import look_vector, set_cell
from mattock.engine.state import Body, Cell, Vec3, WorldState
from mattock.jit import Array, Struct, inline, kernel, u8, u16


class Ray(Struct):
    origin: Annotated[Array[float], 3]
    direction: Annotated[Array[float], 3]  # of length 1
    cell: Annotated[Array[int], 3]  # the block that it has reached


class Hit(Struct):
    cell: Cell
    state: u16  # air if nothing was hit
    face: u8
    distance: float
    height: float  # of the point hit, above the bottom of its block


@kernel
def start_ray(body: Body, eye_height: float, ray: Ray) -> None:
    ray.origin[0] = body.position.x
    ray.origin[1] = body.position.y + eye_height
    ray.origin[2] = body.position.z
    ray.direction[0], ray.direction[1], ray.direction[2] = look_vector(body.yaw, body.pitch)
    for axis in range(3):
        ray.cell[axis] = math.floor(ray.origin[axis])


@kernel
def join_points(start: Vec3, rise: float, end: Vec3, end_rise: float, ray: Ray) -> float:
    """Start a ray from above one point to above another, and return how far that is."""
    x, y, z = end.x - start.x, end.y + end_rise - start.y - rise, end.z - start.z
    length = math.sqrt(x * x + y * y + z * z)
    if length == 0:
        y = 1.0
    scale = 1 / length if length else 1.0
    ray.origin[0], ray.origin[1], ray.origin[2] = start.x, start.y + rise, start.z
    ray.direction[0], ray.direction[1], ray.direction[2] = x * scale, y * scale, z * scale
    for axis in range(3):
        ray.cell[axis] = math.floor(ray.origin[axis])
    return length


@kernel
def advance_ray(ray: Ray) -> float:
    """Enter the next block, and return the distance from the origin at which that happens."""
    nearest, crossed = math.inf, 0
    for axis in range(3):
        if ray.direction[axis] != 0:
            distance = (ray.cell[axis] + (ray.direction[axis] > 0) - ray.origin[axis]) / ray.direction[axis]
            if distance < nearest:
                nearest, crossed = distance, axis
    ray.cell[crossed] += 1 if ray.direction[crossed] > 0 else -1
    return nearest


@kernel
def enter_bounds(ray: Ray, bounds: Bounds) -> tuple[float, int]:
    """The distance and the face at which a ray enters a box; infinity if it misses."""
    entry, leaving, face = -math.inf, math.inf, 0
    for axis in range(3):
        direction, low, high = ray.direction[axis], bounds.low[axis], bounds.high[axis]
        if direction == 0:
            if not low <= ray.origin[axis] <= high:
                return math.inf, 0
            continue
        near = ((low if direction > 0 else high) - ray.origin[axis]) / direction
        if near > entry:
            entry, face = near, 2 * axis + (direction < 0)
        leaving = min(leaving, ((high if direction > 0 else low) - ray.origin[axis]) / direction)
    return (max(entry, 0.0) if max(entry, 0.0) <= leaving else math.inf), face


@inline
def _enter_box(ray: Ray, box: Box) -> tuple[float, int]:
    bounds = Bounds()
    for axis in range(3):
        bounds.low[axis] = ray.cell[axis] + box.low[axis] / 16
        bounds.high[axis] = ray.cell[axis] + box.high[axis] / 16
    return enter_bounds(ray, bounds)


@kernel
def cast_ray(world: WorldState, ray: Ray, reach: float, hit: Hit) -> None:
    """Fill a new `hit` with the first block that can be aimed at."""
    hit.distance = reach
    travelled = 0.0
    while travelled <= reach:
        state = get_block(world, ray.cell[0], ray.cell[1], ray.cell[2])
        outline = world.rules.blocks[state].outline
        if outline.high[1] > 0:
            distance, face = _enter_box(ray, outline)
            if distance <= reach:
                set_cell(hit.cell, ray.cell[0], ray.cell[1], ray.cell[2])
                hit.state, hit.face, hit.distance = state, face, distance
                hit.height = ray.origin[1] + distance * ray.direction[1] - ray.cell[1]
                return
        travelled = advance_ray(ray)


@kernel
def aim(world: WorldState, body: Body, eye_height: float, reach: float, hit: Hit) -> None:
    ray = Ray()
    start_ray(body, eye_height, ray)
    cast_ray(world, ray, reach, hit)


@kernel
def distance_to_solid(world: WorldState, ray: Ray, reach: float) -> float:
    """How far a ray gets before a block that a body would collide with; at most `reach`."""
    travelled = 0.0
    while travelled < reach:
        solid, nearest = rule_at(world, ray.cell[0], ray.cell[1], ray.cell[2]).collision, reach
        for box in world.rules.boxes[solid.start : solid.stop]:
            nearest = min(nearest, _enter_box(ray, box)[0])
        if nearest < reach:
            return nearest
        travelled = advance_ray(ray)
    return reach


@kernel
def can_see(world: WorldState, start: Vec3, rise: float, end: Vec3, end_rise: float) -> bool:
    ray = Ray()
    length = join_points(start, rise, end, end_rise, ray)
    return distance_to_solid(world, ray, length) == length


@kernel
def distance_to_body(ray: Ray, body: Body, margin: float) -> float:
    """Infinity if the ray misses it."""
    bounds = Bounds()
    bound_body(body, margin, margin, bounds)
    return enter_bounds(ray, bounds)[0]
