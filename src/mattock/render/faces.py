"""Draws a mesh's rectangles: each one that survives `culling` is tested against its tiles."""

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
    select,
    smallest,
    store,
)
from mattock.render.canvas import Canvas, Lens
from mattock.render.culling import Frustum, Survivors, cull, drop_hidden, in_reach, set_frustum
from mattock.render.mesher import face_axes
from mattock.render.projection import TILE_RADIUS, Bounds, farthest_in, patch_rays, tiles_within

FACE_SHADES = (21, 21, 17, 31, 26, 26)  # out of 31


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
    nearest: f32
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
            near = patch_rays(canvas, axis, patch_x, patch_y) * face.inverse_plane
            in_front = minimum(near * 1.0001 + near_slack, face.nearest) > farthest_in(
                canvas, patch_x, patch_y
            )
            if not bits(in_front):
                continue
            off_u = absolute(patch_rays(canvas, u, patch_x, patch_y) - near * face.centre_u)
            off_v = absolute(patch_rays(canvas, v, patch_x, patch_y) - near * face.centre_v)
            touched = (off_u <= near * face.half_u + u_slack) & (off_v <= near * face.half_v + v_slack)
            tiles = tiles_within(bounds, patch_x, patch_y) & bits(touched & in_front)
            while tiles:
                lane, tiles = lowest_bit(tiles), tiles & tiles - 1
                x, y = 4 * patch_x + (lane & 3), 4 * patch_y + (lane >> 2)
                after = _draw_tile(rules, face, across, down, pixels, x, y, (y * pitch + x) * LANES)
                farthest[y * pitch + x] = smallest(after)


@kernel
def draw_faces(
    rules: Rules,
    canvas: Canvas,
    faces: tuple[Array[i32], Array[i32], Array[i32]],
    direction: int,
    corner: Array[f32],
    max_depth: float,
) -> None:
    """Draw as many faces as there are `looks`, all of one direction, in a section with this lowest corner."""
    (axis, u, v), (spans, sheets, looks) = face_axes(direction), faces
    start, end = in_reach(canvas.lens, sheets, len(looks), direction, corner, max_depth)
    if start == end:
        return
    frustum, survivors, face, pitch = Frustum(), Survivors(), _Face(), canvas.tiles_across
    set_frustum(frustum, canvas, direction, corner, max_depth)
    pixels = canvas.nearness[0:], canvas.surface[0:], canvas.paint[0:], canvas.water[0:]
    farthest = canvas.farthest[0:]
    rays, step = canvas.rays_across, canvas.tiles_across * LANES
    across = rays[axis * step :], rays[u * step :], rays[v * step :]
    rays, step = canvas.rays_down, canvas.tiles_down * LANES
    down = rays[axis * step :], rays[u * step :], rays[v * step :]
    face_paint, face.row_flip = FACE_SHADES[direction] << 10 | axis << 8, 0 if axis == 1 else 15
    face.corner_u, face.corner_v, face.hole_nearness = corner[u], corner[v], 1 / canvas.lens.hole_depth
    for first in range(start, end, LANES):
        left_to_draw = cull(
            canvas, frustum, load_ints(spans, first), load_ints(sheets, first), direction, corner, survivors
        )
        left_to_draw = drop_hidden(
            canvas, survivors, left_to_draw & bits(lane_numbers() < len(looks) - first)
        )
        while left_to_draw:
            lane, left_to_draw = lowest_bit(left_to_draw), left_to_draw & left_to_draw - 1
            sheet = sheets[first + lane]
            face.layer, face.texture = sheet >> 8 & 255, sheet >> 16 & 0xFFFF
            face.surface, face.paint = looks[first + lane], sheet & ~0xFFFF | face_paint
            face.inverse_plane = survivors.inverse_plane[lane]
            face.centre_u, face.centre_v = survivors.centre_u[lane], survivors.centre_v[lane]
            face.half_u, face.half_v = survivors.half_u[lane], survivors.half_v[lane]
            canvas.has_water |= face.layer == Layer.WATER
            left, top, tiles = int(survivors.left[lane]), int(survivors.top[lane]), int(survivors.tiles[lane])
            if not tiles:
                face.nearest = survivors.nearest[lane]
                bounds = left, int(survivors.right[lane]), top, int(survivors.bottom[lane])
                _draw_by_patches(rules, canvas, face, direction, across, down, pixels, bounds)
            while tiles:
                bit, tiles = lowest_bit(tiles), tiles & tiles - 1
                x, y = left + (bit & 3), top + (bit >> 2)
                after = _draw_tile(rules, face, across, down, pixels, x, y, (y * pitch + x) * LANES)
                farthest[y * pitch + x] = smallest(after)
