"""Draws a mesh's rectangles: culls and bounds 16 at a time, then tests each survivor against its tiles."""

from typing import Annotated

from mattock.content.rules import Layer, Rules
from mattock.jit import Array, Struct, f32, i32, inline, kernel
from mattock.jit.simd import (
    LANES,
    Floats,
    Ints,
    Mask,
    absolute,
    bits,
    float_bits,
    floats,
    ints,
    lane_numbers,
    load_floats,
    load_ints,
    lowest_bit,
    maximum,
    minimum,
    permute,
    round_down,
    round_up,
    select,
    smallest,
    store,
)
from mattock.render.canvas import Canvas, Lens
from mattock.render.mesher import face_axes
from mattock.render.projection import TILE_RADIUS, Bounds, patch_rays, tiles_within

FACE_SHADES = (21, 21, 17, 31, 26, 26)  # out of 31
_OVERLAP = 1e-4  # of neighbouring faces, so that rounding opens no cracks between them
_NEAR = 1e-5
_TILES_FOR_PATCHES = 6

_FloatLanes = Annotated[Array[f32], LANES]
_IntLanes = Annotated[Array[i32], LANES]


class Survivors(Struct):
    """Sixteen faces, relative to the eye."""

    inverse_plane: _FloatLanes
    centre_u: _FloatLanes
    centre_v: _FloatLanes
    half_u: _FloatLanes
    half_v: _FloatLanes
    left: _IntLanes
    right: _IntLanes
    top: _IntLanes
    bottom: _IntLanes


@inline
def _spread(half_u: Floats, half_v: Floats, along_u: f32, along_v: f32) -> Floats:
    """How far a linear function can stray, within a face, from its value at the centre."""
    return half_u * abs(along_u) + half_v * abs(along_v)


@inline
def _tile_range(
    centre: Floats,
    along_u: Floats,
    along_v: Floats,
    nearness: tuple[Floats, Floats, Floats, Floats],
    crosses: Mask,
    size: int,
) -> tuple[Floats, Floats]:
    """The first and last pixel centre covered on one axis. A face that passes the eye runs to the edge."""
    a, b = centre - along_u - along_v, centre + along_u - along_v
    c, d = centre - along_u + along_v, centre + along_u + along_v
    runs_back = crosses & (minimum(minimum(a, b), minimum(c, d)) < 0.0)
    runs_on = crosses & (maximum(maximum(a, b), maximum(c, d)) > 0.0)
    a, b, c, d = a * nearness[0], b * nearness[1], c * nearness[2], d * nearness[3]
    first = select(runs_back, 0.0, maximum(minimum(minimum(a, b), minimum(c, d)) - 0.01, 0.0))
    last = select(runs_on, size - 1, minimum(maximum(maximum(a, b), maximum(c, d)) + 0.01, size - 1))
    return round_up(first), round_down(last)


@inline
def _cull(
    canvas: Canvas, shapes: Ints, face: int, corner: Array[f32], max_depth: float, survivors: Survivors
) -> int:
    """A bit for each face that may cover a pixel."""
    lens = canvas.lens
    axis, u, v = face_axes(face)
    half_u, half_v = floats((shapes >> 24 & 15) + 1) * (1 / 32), floats((shapes >> 28) + 1) * (1 / 32)
    plane = floats((shapes & 255) + (face & 1)) * (1 / 16) + corner[axis]
    centre_u = floats(shapes >> 8 & 255) * (1 / 16) + half_u + corner[u]
    centre_v = floats(shapes >> 16 & 255) * (1 / 16) + half_v + corner[v]
    to_column, to_row, to_depth = lens.to_column, lens.to_row, lens.to_depth
    column = plane * to_column[axis] + centre_u * to_column[u] + centre_v * to_column[v]
    row = plane * to_row[axis] + centre_u * to_row[u] + centre_v * to_row[v]
    depth = plane * to_depth[axis] + centre_u * to_depth[u] + centre_v * to_depth[v]
    depth_spread = _spread(half_u, half_v, to_depth[u], to_depth[v])
    live = (
        (plane * (1 - 2 * (face & 1)) > 0.0)
        & (depth + depth_spread > 0.0)
        & (depth - depth_spread < max_depth)
    )
    live &= plane * plane + centre_u * centre_u + centre_v * centre_v < (lens.far + 0.75) ** 2
    width, height = canvas.width, canvas.height
    live &= column + _spread(half_u, half_v, to_column[u], to_column[v]) >= 0.0
    live &= row + _spread(half_u, half_v, to_row[u], to_row[v]) >= 0.0
    live &= column - depth * width < _spread(
        half_u, half_v, to_column[u] - to_depth[u] * width, to_column[v] - to_depth[v] * width
    )
    live &= row - depth * height < _spread(
        half_u, half_v, to_row[u] - to_depth[u] * height, to_row[v] - to_depth[v] * height
    )
    if not bits(live):
        return 0
    depth_u, depth_v = half_u * to_depth[u], half_v * to_depth[v]
    nearness = (
        1 / maximum(depth - depth_u - depth_v, _NEAR),
        1 / maximum(depth + depth_u - depth_v, _NEAR),
        1 / maximum(depth - depth_u + depth_v, _NEAR),
        1 / maximum(depth + depth_u + depth_v, _NEAR),
    )
    crosses = depth - depth_spread < _NEAR
    left, right = _tile_range(column, half_u * to_column[u], half_v * to_column[v], nearness, crosses, width)
    top, bottom = _tile_range(row, half_u * to_row[u], half_v * to_row[v], nearness, crosses, height)
    live &= (left <= right) & (top <= bottom)
    store(survivors.inverse_plane, 0, 1 / plane)
    store(survivors.centre_u, 0, centre_u)
    store(survivors.centre_v, 0, centre_v)
    store(survivors.half_u, 0, half_u + _OVERLAP)
    store(survivors.half_v, 0, half_v + _OVERLAP)
    store(survivors.left, 0, ints(select(live, left, 0.0)) >> 2)
    store(survivors.right, 0, ints(select(live, right, 0.0)) >> 2)
    store(survivors.top, 0, ints(select(live, top, 0.0)) >> 2)
    store(survivors.bottom, 0, ints(select(live, bottom, 0.0)) >> 2)
    return bits(live)


@inline
def is_drawn(rules: Rules, texture: int, row: Ints, column: Ints) -> Mask:
    """Whether these texels of a texture are not holes."""
    return (permute(load_ints(rules.cutouts, texture * 16), row) >> (column & 15) & 1) > 0


class _Face(Struct):
    """The one that is being drawn."""

    inverse_plane: f32
    centre_u: f32
    centre_v: f32
    half_u: f32
    half_v: f32
    corner_u: f32
    corner_v: f32
    hole_nearness: f32
    layer: i32
    texture: i32
    row_flip: i32
    surface: i32
    paint: i32


_Rays = tuple[Array[f32], Array[f32], Array[f32]]  # along the face's normal, u and v
_Pixels = tuple[Array[f32], Array[i32], Array[i32], Array[i32]]


@inline
def _draw_tile(
    rules: Rules, face: _Face, across: _Rays, down: _Rays, pixels: _Pixels, x: int, y: int, at: int
) -> Floats:
    """Returns the nearness that the tile has now."""
    nearness, surfaces, paints, water = pixels
    near = (load_floats(across[0], x * LANES) + load_floats(down[0], y * LANES)) * face.inverse_plane
    ray_u = load_floats(across[1], x * LANES) + load_floats(down[1], y * LANES)
    ray_v = load_floats(across[2], x * LANES) + load_floats(down[2], y * LANES)
    before = load_floats(nearness, at)
    hit = (absolute(ray_u - near * face.centre_u) <= near * face.half_u) & (near > before)
    hit &= absolute(ray_v - near * face.centre_v) <= near * face.half_v
    if face.layer == Layer.WATER:
        lit = select(hit, float_bits(near) & ~255 | face.surface & 255, 0)
        store(water, at, maximum(lit, load_ints(water, at)))
        return before
    if face.layer != Layer.OPAQUE:
        holed = hit if face.layer == Layer.CUTOUT else hit & (near > face.hole_nearness)
        if bits(holed):
            depth = select(holed, 1 / near, 0.0)
            column = ints((ray_u * depth - face.corner_u) * 16)
            row = ints((ray_v * depth - face.corner_v) * 16)
            hit &= ~holed | is_drawn(rules, face.texture, row ^ face.row_flip, column)
    after = select(hit, near, before)
    store(nearness, at, after)
    store(surfaces, at, select(hit, face.surface, load_ints(surfaces, at)))
    store(paints, at, select(hit, face.paint, load_ints(paints, at)))
    return after


@inline
def _stray(lens: Lens, axis: int, normal: int, slope: float) -> float:
    """How far `ray[axis] - slope * ray[normal]` can be, in a tile, from its value at the centre."""
    across = lens.ray_per_column[axis] - slope * lens.ray_per_column[normal]
    return TILE_RADIUS * (abs(across) + abs(lens.ray_per_row[axis] - slope * lens.ray_per_row[normal]))


@inline
def _draw_by_patches(
    rules: Rules,
    canvas: Canvas,
    face: _Face,
    direction: int,
    across: _Rays,
    down: _Rays,
    pixels: _Pixels,
    bounds: Bounds,
) -> None:
    """Tests 16 tiles at once, and draws only those that the face may touch and is not hidden in."""
    (axis, u, v), (left, right, top, bottom), lens = face_axes(direction), bounds, canvas.lens
    near_slack = _stray(lens, axis, axis, 0.0) * abs(face.inverse_plane)
    u_slack = floats(_stray(lens, u, axis, face.inverse_plane * face.centre_u) + near_slack * face.half_u)
    v_slack = floats(_stray(lens, v, axis, face.inverse_plane * face.centre_v) + near_slack * face.half_v)
    farthest, pitch = canvas.farthest, canvas.tiles_across
    for patch_y in range(top >> 2, (bottom >> 2) + 1):
        for patch_x in range(left >> 2, (right >> 2) + 1):
            patch = (patch_y * canvas.patches_across + patch_x) * LANES
            near = patch_rays(canvas, axis, patch_x, patch_y) * face.inverse_plane
            off_u = absolute(patch_rays(canvas, u, patch_x, patch_y) - near * face.centre_u)
            off_v = absolute(patch_rays(canvas, v, patch_x, patch_y) - near * face.centre_v)
            touched = (off_u <= near * face.half_u + u_slack) & (off_v <= near * face.half_v + v_slack)
            in_front = near * 1.0001 + near_slack > load_floats(farthest, patch)
            tiles = tiles_within(bounds, patch_x, patch_y) & bits(touched & in_front)
            while tiles:
                lane, tiles = lowest_bit(tiles), tiles & tiles - 1
                x, y = 4 * patch_x + (lane & 3), 4 * patch_y + (lane >> 2)
                after = _draw_tile(rules, face, across, down, pixels, x, y, (y * pitch + x) * LANES)
                farthest[patch + lane] = smallest(after)


@kernel
def draw_faces(
    rules: Rules,
    canvas: Canvas,
    shapes: Array[i32],
    looks: Array[i32],
    direction: int,
    corner: Array[f32],
    max_depth: float,
) -> None:
    """Draw as many faces as there are `looks`, all of one direction, in a section with this lowest corner."""
    axis, u, v = face_axes(direction)
    survivors, face, pitch = Survivors(), _Face(), canvas.tiles_across
    pixels = canvas.nearness[0:], canvas.surface[0:], canvas.paint[0:], canvas.water[0:]
    rays, step = canvas.rays_across, canvas.tiles_across * LANES
    across = rays[axis * step :], rays[u * step :], rays[v * step :]
    rays, step = canvas.rays_down, canvas.tiles_down * LANES
    down = rays[axis * step :], rays[u * step :], rays[v * step :]
    face_paint, face.row_flip = FACE_SHADES[direction] << 10 | axis << 8, 0 if axis == 1 else 15
    face.corner_u, face.corner_v, face.hole_nearness = corner[u], corner[v], 1 / canvas.lens.hole_depth
    for first in range(0, len(looks), LANES):
        left_to_draw = _cull(canvas, load_ints(shapes, first), direction, corner, max_depth, survivors)
        left_to_draw &= bits(lane_numbers() < len(looks) - first)
        while left_to_draw:
            lane, left_to_draw = lowest_bit(left_to_draw), left_to_draw & left_to_draw - 1
            look = looks[first + lane]
            rule = rules.blocks[look >> 16 & 0xFFFF]
            face.layer, face.texture = rule.layer, rule.textures[direction]
            face.surface, face.paint = rule.block << 16 | look & 0xFFFF, face.texture << 16 | face_paint
            face.inverse_plane = survivors.inverse_plane[lane]
            face.centre_u, face.centre_v = survivors.centre_u[lane], survivors.centre_v[lane]
            face.half_u, face.half_v = survivors.half_u[lane], survivors.half_v[lane]
            canvas.has_water |= rule.layer == Layer.WATER
            left, right = int(survivors.left[lane]), int(survivors.right[lane])
            top, bottom = int(survivors.top[lane]), int(survivors.bottom[lane])
            if (right - left + 1) * (bottom - top + 1) >= _TILES_FOR_PATCHES:
                bounds = left, right, top, bottom
                _draw_by_patches(rules, canvas, face, direction, across, down, pixels, bounds)
                continue
            x, y = left, top
            while y <= bottom:  # one loop for both axes: most faces touch one tile, and branches cost
                _draw_tile(rules, face, across, down, pixels, x, y, (y * pitch + x) * LANES)
                x, y = (x + 1, y) if x < right else (left, y + 1)
