"""Finds which of 16 faces may show, and the tiles that each may cover. `mesher` describes a face's words."""

from typing import Annotated

from mattock.jit import Array, Struct, f32, i32, inline
from mattock.jit.simd import (
    LANES,
    Floats,
    Ints,
    Mask,
    absolute,
    bits,
    floats,
    ints,
    lane_numbers,
    load_floats,
    load_tile,
    lowest_bit,
    maximum,
    minimum,
    rough_multiply_add,
    round_down,
    round_up,
    select,
    store,
)
from mattock.render.canvas import Canvas, Lens
from mattock.render.mesher import face_axes
from mattock.render.projection import FAR_WALL, project

_OVERLAP = 1e-4  # of neighbouring faces, so that rounding opens no cracks between them
_NEAR = 1e-5
_BLOCK_RADIUS = 0.87

_FloatLanes = Annotated[Array[f32], LANES]
_IntLanes = Annotated[Array[i32], LANES]
_Corners = tuple[Floats, Floats, Floats, Floats, Floats]  # the plane, the first and last u, and those of v


class Frustum(Struct):
    """How far a face reaches inside each wall of the view: a weight for each of `_Corners`, and an offset."""

    terms: Annotated[Array[f32], 6 * LANES]  # [term, wall]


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
    nearest: _FloatLanes
    tiles: _IntLanes  # a bit for each of the 4×4 from its top left one; 0 if it may reach further


@inline
def set_frustum(frustum: Frustum, canvas: Canvas, face: int, corner: Array[f32], max_depth: float) -> None:
    """For the faces of one direction in one section."""
    (axis, u, v), walls, terms = face_axes(face), canvas.lens.walls, frustum.terms
    along_axis = load_floats(walls, axis * LANES)
    along_u, along_v = load_floats(walls, u * LANES), load_floats(walls, v * LANES)
    at_corner = along_axis * corner[axis] + along_u * corner[u] + along_v * corner[v]
    at_corner += select(lane_numbers() == FAR_WALL, floats(min(max_depth, canvas.lens.far + 0.01)), 0.0)
    store(terms, 0, along_axis)
    store(terms, LANES, minimum(along_u, 0.0))
    store(terms, 2 * LANES, maximum(along_u, 0.0))
    store(terms, 3 * LANES, minimum(along_v, 0.0))
    store(terms, 4 * LANES, maximum(along_v, 0.0))
    beyond_last = along_axis * (face & 1) + maximum(along_u, 0.0) + maximum(along_v, 0.0)
    store(terms, 5 * LANES, at_corner * 16 + beyond_last)


@inline
def in_reach(
    lens: Lens, sheets: Array[i32], count: int, face: int, corner: Array[f32], max_depth: float
) -> tuple[int, int]:
    """Faces are sorted by their plane, so most that are behind the eye or too far can be left out."""
    nearest = -16 - corner[face >> 1] if face & 1 else corner[face >> 1]
    flip, reach = 15 * (face & 1), lens.ray_extents[face] * min(max_depth, lens.far)
    first = 0
    while first + LANES < count and nearest + (sheets[first + LANES - 1] >> 4 & 15 ^ flip) + 1 < 0:
        first += LANES
    end = first
    while end < count and nearest + (sheets[end] >> 4 & 15 ^ flip) < reach:
        end += LANES
    return first, end


@inline
def _inside(frustum: Frustum, wall: int, corners: _Corners) -> Floats:
    terms = frustum.terms[wall:]
    reach = rough_multiply_add(corners[0], terms[0], floats(terms[5 * LANES]))
    reach = rough_multiply_add(corners[1], terms[LANES], reach)
    reach = rough_multiply_add(corners[2], terms[2 * LANES], reach)
    reach = rough_multiply_add(corners[3], terms[3 * LANES], reach)
    return rough_multiply_add(corners[4], terms[4 * LANES], reach)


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
    at_a, at_b, at_c, at_d = a * nearness[0], b * nearness[1], c * nearness[2], d * nearness[3]
    first = maximum(minimum(minimum(at_a, at_b), minimum(at_c, at_d)) - 0.01, 0.0)
    last = minimum(maximum(maximum(at_a, at_b), maximum(at_c, at_d)) + 0.01, size - 1)
    if bits(crosses):
        first = select(crosses & (minimum(minimum(a, b), minimum(c, d)) < 0.0), 0.0, first)
        last = select(crosses & (maximum(maximum(a, b), maximum(c, d)) > 0.0), size - 1, last)
    return round_up(first), round_down(last)


@inline
def _set_bounds(
    survivors: Survivors, live: Mask, pixels: tuple[Floats, Floats, Floats, Floats], depth: Floats
) -> int:
    left, right, top, bottom = pixels
    live &= (left <= right) & (top <= bottom)
    first_x, last_x = ints(select(live, left, 0.0)) >> 2, ints(select(live, right, 0.0)) >> 2
    first_y, last_y = ints(select(live, top, 0.0)) >> 2, ints(select(live, bottom, 0.0)) >> 2
    store(survivors.left, 0, first_x)
    store(survivors.right, 0, last_x)
    store(survivors.top, 0, first_y)
    store(survivors.bottom, 0, last_y)
    store(survivors.nearest, 0, 1 / maximum(depth - 10 * _OVERLAP, _NEAR))
    more_x, more_y = last_x - first_x, last_y - first_y
    tiles = ((ints(0x2222) << (more_x & 3)) - 0x1111) & ((ints(16) << 4 * (more_y & 3)) - 1)
    store(survivors.tiles, 0, select((more_x | more_y) < 4, tiles, 0))
    return bits(live)


@inline
def cull(
    canvas: Canvas,
    frustum: Frustum,
    spans: Ints,
    sheets: Ints,
    face: int,
    corner: Array[f32],
    survivors: Survivors,
) -> int:
    """A bit for each face that may cover a pixel."""
    lens, (axis, u, v) = canvas.lens, face_axes(face)
    first_u, last_u = floats(spans & 255), floats(spans >> 8 & 255)
    first_v, last_v = floats(spans >> 16 & 255), floats(spans >> 24)
    corners = floats(sheets & 255), first_u, last_u, first_v, last_v
    plane = (corners[0] + (face & 1)) * (1 / 16) + corner[axis]
    inside = minimum(
        minimum(_inside(frustum, 0, corners), _inside(frustum, 1, corners)),
        minimum(_inside(frustum, 2, corners), _inside(frustum, 3, corners)),
    )
    live = minimum(inside, minimum(_inside(frustum, FAR_WALL, corners), plane * (1 - 2 * (face & 1)))) > 0.0
    if not bits(live):
        return 0

    half_u, half_v = (last_u - first_u + 1) * (1 / 32), (last_v - first_v + 1) * (1 / 32)
    centre_u, centre_v = first_u * (1 / 16) + half_u + corner[u], first_v * (1 / 16) + half_v + corner[v]
    gap_u, gap_v = maximum(absolute(centre_u) - half_u, 0.0), maximum(absolute(centre_v) - half_v, 0.0)
    live &= plane * plane + gap_u * gap_u + gap_v * gap_v < (lens.far + 0.01) ** 2
    to_column, to_row, to_depth = lens.to_column, lens.to_row, lens.to_depth
    column = plane * to_column[axis] + centre_u * to_column[u] + centre_v * to_column[v]
    row = plane * to_row[axis] + centre_u * to_row[u] + centre_v * to_row[v]
    depth = plane * to_depth[axis] + centre_u * to_depth[u] + centre_v * to_depth[v]
    width, height = canvas.width, canvas.height
    depth_u, depth_v = half_u * to_depth[u], half_v * to_depth[v]
    depth_spread = absolute(depth_u) + absolute(depth_v)
    live &= depth + depth_spread > 0.0
    nearness = (
        1 / maximum(depth - depth_u - depth_v, _NEAR),
        1 / maximum(depth + depth_u - depth_v, _NEAR),
        1 / maximum(depth - depth_u + depth_v, _NEAR),
        1 / maximum(depth + depth_u + depth_v, _NEAR),
    )
    crosses = live & (depth - depth_spread < _NEAR)
    left, right = _tile_range(column, half_u * to_column[u], half_v * to_column[v], nearness, crosses, width)
    top, bottom = _tile_range(row, half_u * to_row[u], half_v * to_row[v], nearness, crosses, height)
    store(survivors.inverse_plane, 0, 1 / plane)
    store(survivors.centre_u, 0, centre_u)
    store(survivors.centre_v, 0, centre_v)
    store(survivors.half_u, 0, half_u + _OVERLAP)
    store(survivors.half_v, 0, half_v + _OVERLAP)
    return _set_bounds(survivors, live, (left, right, top, bottom), depth - depth_spread)


@inline
def _pixel_range(
    centre: Floats, onto: Array[f32], depth: Floats, lens: Lens, size: int
) -> tuple[Floats, Floats]:
    """The first and last pixel centre that a block may cover on one axis, if it is wholly before the eye."""
    middle, ahead = centre / depth, lens.to_depth
    stray = absolute(onto[0] - middle * ahead[0]) + absolute(onto[1] - middle * ahead[1])
    stray = (stray + absolute(onto[2] - middle * ahead[2])) * 0.5 / (depth - _BLOCK_RADIUS) + 0.01
    return round_up(maximum(middle - stray, 0.0)), round_down(minimum(middle + stray, size - 1))


@inline
def cull_blocks(canvas: Canvas, x: Floats, y: Floats, z: Floats, survivors: Survivors) -> int:
    """As `cull`, for whole blocks with these centres."""
    lens, width, height = canvas.lens, canvas.width, canvas.height
    depth, distance_squared = project(lens.to_depth, x, y, z), x * x + y * y + z * z
    is_ahead = depth > _BLOCK_RADIUS + 0.01
    column, row, safe = (
        project(lens.to_column, x, y, z),
        project(lens.to_row, x, y, z),
        maximum(depth, _BLOCK_RADIUS + 0.01),
    )
    left, right = _pixel_range(column, lens.to_column, safe, lens, width)
    top, bottom = _pixel_range(row, lens.to_row, safe, lens, height)
    bounds = (
        select(is_ahead, left, 0.0),
        select(is_ahead, right, width - 1),
        select(is_ahead, top, 0.0),
        select(is_ahead, bottom, height - 1),
    )
    margin = lens.focal_length + max(width, height)  # more than a block adds to a column or row
    live = (distance_squared < (lens.far + 1) ** 2) & (depth > -_BLOCK_RADIUS)
    live &= (
        (column > -margin)
        & (column < depth * width + margin)
        & (row > -margin)
        & (row < depth * height + margin)
    )
    return _set_bounds(survivors, live, bounds, depth - _BLOCK_RADIUS)


@inline
def drop_hidden(canvas: Canvas, survivors: Survivors, faces: int) -> int:
    """Narrows small faces to the tiles in which nothing drawn is nearer. A bit for each face that is left."""
    farthest, pitch, left = canvas.farthest[0:], canvas.tiles_across, 0
    while faces:  # with no other branch, as half of them are hidden
        lane, faces = lowest_bit(faces), faces & faces - 1
        drawn = load_tile(farthest, survivors.top[lane] * pitch + survivors.left[lane], pitch)
        covered = survivors.tiles[lane]
        survivors.tiles[lane] = tiles = covered & bits(drawn < survivors.nearest[lane])
        left |= ((covered == 0) | (tiles != 0)) << lane
    return left
