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
    store,
)
from mattock.render.canvas import Canvas
from mattock.render.mesher import face_axes

FACE_SHADES = (21, 21, 17, 31, 26, 26)  # out of 31
_OVERLAP = 1e-4  # of neighbouring faces, so that rounding opens no cracks between them
_NEAR = 1e-5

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


@kernel
def draw_faces(
    rules: Rules,
    canvas: Canvas,
    shapes: Array[i32],
    looks: Array[i32],
    face: int,
    corner: Array[f32],
    max_depth: float,
) -> None:
    """Draw as many faces as there are `looks`, all of one direction, in a section with this lowest corner."""
    axis, u, v = face_axes(face)
    survivors = Survivors()
    nearness, surfaces, paints, water = canvas.nearness, canvas.surface, canvas.paint, canvas.water
    across, down, pitch = canvas.tiles_across * LANES, canvas.tiles_down * LANES, canvas.tiles_across
    plane_across = canvas.rays_across[axis * across :]
    u_across = canvas.rays_across[u * across :]
    v_across = canvas.rays_across[v * across :]
    plane_down = canvas.rays_down[axis * down :]
    u_down = canvas.rays_down[u * down :]
    v_down = canvas.rays_down[v * down :]
    face_paint, row_flip = FACE_SHADES[face] << 10 | axis << 8, 0 if axis == 1 else 15
    corner_u = floats(corner[u])
    corner_v = floats(corner[v])
    hole_nearness = floats(1 / canvas.lens.hole_depth)
    for first in range(0, len(looks), LANES):
        left_to_draw = _cull(canvas, load_ints(shapes, first), face, corner, max_depth, survivors)
        left_to_draw &= bits(lane_numbers() < len(looks) - first)
        while left_to_draw:
            lane, left_to_draw = lowest_bit(left_to_draw), left_to_draw & left_to_draw - 1
            look = looks[first + lane]
            rule = rules.blocks[look >> 16 & 0xFFFF]
            layer, texture = rule.layer, rule.textures[face]
            surface, paint = rule.block << 16 | look & 0xFFFF, texture << 16 | face_paint
            inverse_plane = survivors.inverse_plane[lane]
            centre_u, centre_v = survivors.centre_u[lane], survivors.centre_v[lane]
            half_u, half_v = survivors.half_u[lane], survivors.half_v[lane]
            left, right, bottom = survivors.left[lane], survivors.right[lane], survivors.bottom[lane]
            x, y = left, survivors.top[lane]
            while y <= bottom:  # one loop for both axes: most faces touch one tile, and branches cost
                at = (y * pitch + x) * LANES
                near = (
                    load_floats(plane_across, x * LANES) + load_floats(plane_down, y * LANES)
                ) * inverse_plane
                ray_u = load_floats(u_across, x * LANES) + load_floats(u_down, y * LANES)
                ray_v = load_floats(v_across, x * LANES) + load_floats(v_down, y * LANES)
                before = load_floats(nearness, at)
                hit = (absolute(ray_u - near * centre_u) <= near * half_u) & (near > before)
                hit &= absolute(ray_v - near * centre_v) <= near * half_v
                if layer == Layer.WATER:
                    lit = select(hit, float_bits(near) & ~255 | look & 255, 0)
                    store(water, at, maximum(lit, load_ints(water, at)))
                else:
                    if layer != Layer.OPAQUE:
                        holed = hit if layer == Layer.CUTOUT else hit & (near > hole_nearness)
                        if bits(holed):
                            depth = select(holed, 1 / near, 0.0)
                            column = ints((ray_u * depth - corner_u) * 16)
                            row = ints((ray_v * depth - corner_v) * 16)
                            hit &= ~holed | is_drawn(rules, texture, row ^ row_flip, column)
                    store(nearness, at, select(hit, near, before))
                    store(surfaces, at, select(hit, surface, load_ints(surfaces, at)))
                    store(paints, at, select(hit, paint, load_ints(paints, at)))
                x, y = (x + 1, y) if x < right else (left, y + 1)
