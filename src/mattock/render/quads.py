"""Draws parallelograms at any angle: plants, the boxes of models, and dropped items."""

import math

from mattock.content.rules import Rules
from mattock.jit import Array, Struct, f32, i32, inline, kernel, u16
from mattock.jit.simd import (
    LANES,
    Floats,
    bits,
    floats,
    ints,
    lane_numbers,
    load_floats,
    load_ints,
    lowest_bit,
    minimum,
    select,
    store,
)
from mattock.render.canvas import ANY_AXIS, FULL_SHADE, Canvas, Lens
from mattock.render.culling import Survivors, cull_blocks, drop_hidden
from mattock.render.faces import is_drawn
from mattock.render.mesher import face_axes
from mattock.render.projection import (
    TILE_RADIUS,
    farthest_in,
    patch_rays,
    tile_rays,
    tiles_covered,
    tiles_within,
)

Vector = tuple[float, float, float]
_PLANT_INSET = 0.08
_PLANT_SHADE = 28


class Pose(Struct):
    """Places a model relative to the eye: rotate about x, then turn by the yaw, then move."""

    x: float
    y: float
    z: float
    yaw: float  # these angles are in radians
    tilt: float
    twist: float  # about the vertical, before the tilt
    surface: int
    flush: int


@inline
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def _moved(a: Vector, direction: Vector, distance: float) -> Vector:
    return a[0] + direction[0] * distance, a[1] + direction[1] * distance, a[2] + direction[2] * distance


@inline
def _along(weights: Vector, x: Floats, y: Floats, z: Floats) -> Floats:
    return x * weights[0] + y * weights[1] + z * weights[2]


@inline
def _slack(lens: Lens, weights: Vector) -> float:
    """How far a linear function of the ray can be, in a tile, from its value at the centre."""
    across, down = lens.ray_per_column, lens.ray_per_row
    return TILE_RADIUS * (
        abs(_dot(weights, (across[0], across[1], across[2])))
        + abs(_dot(weights, (down[0], down[1], down[2])))
    )


@inline
def _tiles_touched(
    canvas: Canvas, patch_x: int, patch_y: int, to_nearness: Vector, to_column: Vector, to_row: Vector
) -> int:
    """A bit for each tile of a patch in which the quad may show."""
    x, y = patch_rays(canvas, 0, patch_x, patch_y), patch_rays(canvas, 1, patch_x, patch_y)
    z, lens = patch_rays(canvas, 2, patch_x, patch_y), canvas.lens
    near = _along(to_nearness, x, y, z) * 1.0001 + _slack(lens, to_nearness)
    u, u_slack = _along(to_column, x, y, z), floats(_slack(lens, to_column))
    v, v_slack = _along(to_row, x, y, z), floats(_slack(lens, to_row))
    inside = (u + u_slack >= 0.0) & (u - u_slack <= near) & (v + v_slack >= 0.0) & (v - v_slack <= near)
    return bits(inside & (near > farthest_in(canvas, patch_x, patch_y)))


@inline
def _draw_tile(
    rules: Rules,
    canvas: Canvas,
    tile: tuple[int, int],
    weights: tuple[Vector, Vector, Vector],
    surface: int,
    paint: int,
) -> None:
    tile_x, tile_y = tile
    x, y = tile_rays(canvas, 0, tile_x, tile_y), tile_rays(canvas, 1, tile_x, tile_y)
    z, at = tile_rays(canvas, 2, tile_x, tile_y), (tile_y * canvas.tiles_across + tile_x) * LANES
    near, u, v = _along(weights[0], x, y, z), _along(weights[1], x, y, z), _along(weights[2], x, y, z)
    before = load_floats(canvas.nearness, at)
    hit = (near > before) & (u >= 0.0) & (u <= near) & (v >= 0.0) & (v <= near)
    if bits(hit):
        scale = select(hit, 16 / near, 0.0)
        column, row = minimum(ints(u * scale), 15), minimum(ints(v * scale), 15)
        hit &= is_drawn(rules, paint >> 16, row, column)
        texels = row << 4 | column | (paint | ANY_AXIS << 8)
        store(canvas.nearness, at, select(hit, near, before))
        store(canvas.surface, at, select(hit, surface, load_ints(canvas.surface, at)))
        store(canvas.paint, at, select(hit, texels, load_ints(canvas.paint, at)))


@kernel
def draw_quad(
    rules: Rules, canvas: Canvas, corner: Vector, across: Vector, down: Vector, surface: int, paint: int
) -> None:
    """Show a whole texture from its top left `corner`, on both sides and with its holes."""
    is_right, is_low = floats(lane_numbers() & 1), floats(lane_numbers() >> 1 & 1)
    left, right, top, bottom, _ = tiles_covered(
        canvas,
        is_right * across[0] + is_low * down[0] + corner[0],
        is_right * across[1] + is_low * down[1] + corner[1],
        is_right * across[2] + is_low * down[2] + corner[2],
    )
    normal = _cross(across, down)
    volume = _dot(corner, normal)
    if bottom < top or abs(volume) < 1e-9:
        return
    # Nearness, and each texture coordinate times nearness, are linear in a pixel's ray.
    to_nearness = _scaled(normal, 1 / volume)
    to_column, to_row = _scaled(_cross(down, corner), 1 / volume), _scaled(_cross(corner, across), 1 / volume)
    for patch_y in range(top >> 2, (bottom >> 2) + 1):
        for patch_x in range(left >> 2, (right >> 2) + 1):
            tiles = tiles_within((left, right, top, bottom), patch_x, patch_y)
            if tiles & tiles - 1:
                tiles &= _tiles_touched(canvas, patch_x, patch_y, to_nearness, to_column, to_row)
            while tiles:
                lane, tiles = lowest_bit(tiles), tiles & tiles - 1
                tile = 4 * patch_x + (lane & 3), 4 * patch_y + (lane >> 2)
                _draw_tile(rules, canvas, tile, (to_nearness, to_column, to_row), surface, paint)


@kernel
def draw_plants(
    rules: Rules, canvas: Canvas, cells: Array[i32], sheets: Array[i32], looks: Array[i32], corner: Array[f32]
) -> None:
    survivors, span = Survivors(), 1 - 2 * _PLANT_INSET
    for first in range(0, len(looks), LANES):
        at = load_ints(cells, first)
        x = floats(at & 15) + corner[0]
        y = floats(at >> 8 & 15) + corner[1]
        z = floats(at >> 4 & 15) + corner[2]
        in_view = cull_blocks(canvas, x + 0.5, y + 0.5, z + 0.5, survivors)
        left_to_draw = drop_hidden(canvas, survivors, in_view & bits(lane_numbers() < len(looks) - first))
        while left_to_draw:
            lane, left_to_draw = lowest_bit(left_to_draw), left_to_draw & left_to_draw - 1
            cell, surface = cells[first + lane], looks[first + lane]
            paint = sheets[first + lane] | _PLANT_SHADE << 10
            west = corner[0] + (cell & 15) + _PLANT_INSET
            top = corner[1] + (cell >> 8) + 1.0
            north = corner[2] + (cell >> 4 & 15) + _PLANT_INSET
            draw_quad(rules, canvas, (west, top, north), (span, 0.0, span), (0.0, -1.0, 0.0), surface, paint)
            draw_quad(
                rules, canvas, (west, top, north + span), (span, 0.0, -span), (0.0, -1.0, 0.0), surface, paint
            )


@inline
def _turned(a: float, b: float, angle: float) -> tuple[float, float]:
    return a * math.cos(angle) - b * math.sin(angle), b * math.cos(angle) + a * math.sin(angle)


@kernel
def rotate(pose: Pose, x: float, y: float, z: float) -> Vector:
    x, z = _turned(x, z, pose.twist)
    y, z = _turned(y, z, pose.tilt)
    x, z = _turned(x, z, pose.yaw)
    return x, y, z


@kernel
def draw_box(
    rules: Rules, canvas: Canvas, pose: Pose, low: Vector, high: Vector, textures: Array[u16]
) -> None:
    axes = rotate(pose, 1.0, 0.0, 0.0), rotate(pose, 0.0, 1.0, 0.0), rotate(pose, 0.0, 0.0, 1.0)
    for face in range(6):
        axis, u, v = face_axes(face)
        top, bottom = (low[v], high[v]) if axis == 1 else (high[v], low[v])
        corner = _moved((pose.x, pose.y, pose.z), axes[axis], high[axis] if face & 1 else low[axis])
        corner = _moved(_moved(corner, axes[u], low[u]), axes[v], top)
        normal = _scaled(axes[axis], 2.0 * (face & 1) - 1)
        if _dot(corner, normal) < 0:
            shade = (
                0.68 * normal[0] ** 2
                + 0.84 * normal[2] ** 2
                + (1.0 if normal[1] > 0 else 0.55) * normal[1] ** 2
            )
            paint = textures[face] << 16 | pose.flush | int(shade * FULL_SHADE + 0.5) << 10
            across, down = _scaled(axes[u], high[u] - low[u]), _scaled(axes[v], bottom - top)
            draw_quad(rules, canvas, corner, across, down, pose.surface, paint)
