"""Points the camera, and projects positions that are given relative to the eye."""

import math

from mattock.engine.chunks import rule_at
from mattock.engine.geometry import look_vector
from mattock.engine.hash_layers import ZOOM_LAYER
from mattock.engine.state import NOBODY, Vec3, WorldState
from mattock.jit import Array, Struct, f32, inline, kernel
from mattock.jit.random import hash_position, unit_interval
from mattock.jit.simd import (
    LANES,
    Floats,
    bits,
    floats,
    lane_numbers,
    largest,
    load_floats,
    load_tile,
    lowest_bit,
    select,
    smallest,
    store,
)
from mattock.render.canvas import Canvas

_CLEARANCE = 2e-4
_BLOCK_PIXELS_FOR_HOLES = 5.0
TILE_RADIUS = 1.6  # in pixels: 1.5, and room for rounding
_WHOLE_PATCH = 0xFFFF
FAR_WALL = 4
_ROOM = 0.1  # in pixels, between the outermost ones and the walls of the view
_MOST_ZOOM = 1.3  # in or out, where the field of view is randomised

Bounds = tuple[int, int, int, int]  # the first and last tiles across, and down


class Viewpoint(Struct):
    eye: Vec3
    yaw: float
    pitch: float
    fov: float  # vertical, in degrees
    far: float
    viewer: int  # the player whose body is not drawn, or -1


@inline
def _off_the_grid(coordinate: float, other_side: int) -> float:
    """Faces lie on whole sixteenths, and an eye exactly in a face's plane would see through it."""
    plane = math.floor(coordinate * 16 + 0.5) / 16
    if abs(coordinate - plane) >= _CLEARANCE:
        return coordinate
    return plane - _CLEARANCE if (coordinate < plane) != (other_side != 0) else plane + _CLEARANCE


@inline
def _in_a_box(world: WorldState, x: float, y: float, z: float) -> bool:
    drawn = rule_at(world, math.floor(x), math.floor(y), math.floor(z)).boxes
    x, y, z = x % 1 * 16, y % 1 * 16, z % 1 * 16
    inside = False
    for box in world.rules.boxes[drawn.start : drawn.stop]:
        inside |= (
            box.low[0] < x < box.high[0] and box.low[1] < y < box.high[1] and box.low[2] < z < box.high[2]
        )
    return inside


@kernel
def _clear_eye(world: WorldState, eye: Vec3) -> tuple[float, float, float]:
    """The eye, moved off any plane that it lies in, to a side that is in the open if one is."""
    for sides in range(8):
        x, y = _off_the_grid(eye.x, sides & 1), _off_the_grid(eye.y, sides & 2)
        z = _off_the_grid(eye.z, sides & 4)
        if not _in_a_box(world, x, y, z):
            break
    return x, y, z


@inline
def _zoom(seed: int) -> float:
    return math.pow(_MOST_ZOOM, 2 * unit_interval(hash_position(seed, 0, ZOOM_LAYER, 0)) - 1)


@kernel
def aim_camera(world: WorldState, canvas: Canvas, viewpoint: Viewpoint) -> None:
    lens = canvas.lens
    lens.eye[0], lens.eye[1], lens.eye[2] = _clear_eye(world, viewpoint.eye)
    focal = canvas.height / 2 / math.tan(math.radians(viewpoint.fov) / 2)
    if world.core.randomized.fov and viewpoint.viewer != NOBODY:  # a free camera keeps its own
        focal *= _zoom(world.core.seed)
    lens.far, lens.focal_length, lens.hole_depth = viewpoint.far, focal, focal / _BLOCK_PIXELS_FOR_HOLES
    forward = look_vector(viewpoint.yaw, viewpoint.pitch)
    down = look_vector(viewpoint.yaw, viewpoint.pitch + 90)
    right = look_vector(viewpoint.yaw + 90, 0.0)
    centre_x, centre_y = (canvas.width - 1) / 2, (canvas.height - 1) / 2
    for axis in range(3):
        lens.to_depth[axis] = forward[axis]
        lens.to_column[axis] = right[axis] * focal + forward[axis] * centre_x
        lens.to_row[axis] = down[axis] * focal + forward[axis] * centre_y
        sideways = (abs(right[axis]) * canvas.width + abs(down[axis]) * canvas.height) / (2 * focal)
        lens.ray_extents[2 * axis], lens.ray_extents[2 * axis + 1] = (
            sideways + forward[axis],
            sideways - forward[axis],
        )
        wall, column, row, depth = axis * LANES, lens.to_column[axis], lens.to_row[axis], forward[axis]
        lens.walls[wall], lens.walls[wall + 1] = (
            column + _ROOM * depth,
            (canvas.width - 1 + _ROOM) * depth - column,
        )
        lens.walls[wall + 2], lens.walls[wall + 3] = (
            row + _ROOM * depth,
            (canvas.height - 1 + _ROOM) * depth - row,
        )
        lens.walls[wall + FAR_WALL] = -depth
        for tile in range(canvas.tiles_across):
            across = (floats((lane_numbers() & 3) + 4 * tile) - centre_x) * (right[axis] / focal)
            store(canvas.rays_across, (axis * canvas.tiles_across + tile) * LANES, across)
        for tile in range(canvas.tiles_down):
            rows = floats((lane_numbers() >> 2) + 4 * tile) - centre_y
            below = rows * (down[axis] / focal) + forward[axis]
            store(canvas.rays_down, (axis * canvas.tiles_down + tile) * LANES, below)
        lens.ray_per_column[axis], lens.ray_per_row[axis] = right[axis] / focal, down[axis] / focal
        for patch in range(canvas.patches_across):
            across = (floats((lane_numbers() & 3) + 4 * patch) * 4 + (1.5 - centre_x)) * (right[axis] / focal)
            store(canvas.patch_rays_across, (axis * canvas.patches_across + patch) * LANES, across)
        for patch in range(canvas.patches_down):
            rows = floats((lane_numbers() >> 2) + 4 * patch) * 4 + (1.5 - centre_y)
            below = rows * (down[axis] / focal) + forward[axis]
            store(canvas.patch_rays_down, (axis * canvas.patches_down + patch) * LANES, below)
    for at in range(0, len(canvas.farthest), LANES):
        store(canvas.farthest, at, floats(0.0))
    canvas.has_water = False


@inline
def tile_rays(canvas: Canvas, axis: int, tile_x: int, tile_y: int) -> Floats:
    across = load_floats(canvas.rays_across, (axis * canvas.tiles_across + tile_x) * LANES)
    return across + load_floats(canvas.rays_down, (axis * canvas.tiles_down + tile_y) * LANES)


@inline
def patch_rays(canvas: Canvas, axis: int, patch_x: int, patch_y: int) -> Floats:
    across = load_floats(canvas.patch_rays_across, (axis * canvas.patches_across + patch_x) * LANES)
    return across + load_floats(canvas.patch_rays_down, (axis * canvas.patches_down + patch_y) * LANES)


@inline
def tiles_within(bounds: Bounds, patch_x: int, patch_y: int) -> int:
    """A bit for each of a patch's 4×4 tiles."""
    left, right, top, bottom = bounds
    above, below = max(top - 4 * patch_y, 0), max(4 * patch_y + 3 - bottom, 0)
    columns = 15 << max(left - 4 * patch_x, 0) & 15 >> max(4 * patch_x + 3 - right, 0)
    return _WHOLE_PATCH << 4 * above & _WHOLE_PATCH >> 4 * below & columns * 0x1111


@inline
def farthest_in(canvas: Canvas, patch_x: int, patch_y: int) -> Floats:
    return load_tile(canvas.farthest, 4 * (patch_y * canvas.tiles_across + patch_x), canvas.tiles_across)


@inline
def project(onto: Array[f32], x: Floats, y: Floats, z: Floats) -> Floats:
    return x * onto[0] + y * onto[1] + z * onto[2]


@kernel
def tiles_covered(canvas: Canvas, x: Floats, y: Floats, z: Floats) -> tuple[int, int, int, int, float]:
    """The first and last tiles, across and down, that the hull of some points may touch; its least depth.

    The range down is empty if the hull covers no pixel.
    """
    lens, last_x, last_y = canvas.lens, canvas.width - 1, canvas.height - 1
    column = project(lens.to_column, x, y, z)
    row = project(lens.to_row, x, y, z)
    depth = project(lens.to_depth, x, y, z)
    in_front = bits(depth > 0.0) and bits(column >= 0.0) and bits(row >= 0.0)
    if not (in_front and bits(column <= depth * last_x) and bits(row <= depth * last_y)):
        return 0, 0, 0, -1, math.inf
    if bits(depth < 0.01):
        return 0, last_x >> 2, 0, last_y >> 2, 0.0
    column, row = column / depth, row / depth
    left = math.ceil(max(smallest(column) - 0.01, 0.0))
    right = math.floor(min(largest(column) + 0.01, last_x))
    top, bottom = math.ceil(max(smallest(row) - 0.01, 0.0)), math.floor(min(largest(row) + 0.01, last_y))
    if left > right or top > bottom:
        return 0, 0, 0, -1, math.inf
    return left >> 2, right >> 2, top >> 2, bottom >> 2, smallest(depth)


@kernel
def visible_depth(canvas: Canvas, low: tuple[float, float, float], high: tuple[float, float, float]) -> float:
    """The least depth of a box; infinity if it is out of view or behind what has been drawn."""
    corner = lane_numbers()
    left, right, top, bottom, depth = tiles_covered(
        canvas,
        select((corner & 1) > 0, floats(high[0]), low[0]),
        select((corner & 2) > 0, floats(high[1]), low[1]),
        select((corner & 4) > 0, floats(high[2]), low[2]),
    )
    if depth == 0:
        return depth
    nearness = floats(1 / depth)
    for patch_y in range(top >> 2, (bottom >> 2) + 1):
        for patch_x in range(left >> 2, (right >> 2) + 1):
            tiles = tiles_within((left, right, top, bottom), patch_x, patch_y)
            tiles &= bits(farthest_in(canvas, patch_x, patch_y) < nearness)
            while tiles:
                lane, tiles = lowest_bit(tiles), tiles & tiles - 1
                tile = (4 * patch_y + (lane >> 2)) * canvas.tiles_across + 4 * patch_x + (lane & 3)
                if bits(load_floats(canvas.nearness, tile * LANES) < nearness):
                    return depth
    return math.inf
