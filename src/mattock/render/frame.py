"""Draws a whole frame: sections from front to back, so that hidden ones are never even generated."""

import math

from mattock.engine.cache import FACE_GROUPS, Column, Mesh
from mattock.engine.chunks import bucket_of, column_at
from mattock.engine.geometry import set_vector
from mattock.engine.state import Player, WorldState
from mattock.jit import Array, Struct, f32, inline, kernel, u8, u16
from mattock.jit.simd import LANES, lowest_bit, prefetch
from mattock.render.canvas import Canvas, Triple
from mattock.render.faces import draw_faces
from mattock.render.figures import draw_figures
from mattock.render.mesher import INNER_GROUPS, PLANT_GROUP, build_mesh, is_usable, mesh_words
from mattock.render.projection import Viewpoint, aim_camera, visible_depth
from mattock.render.quads import draw_plants
from mattock.render.shading import shade

_BLOCK_DIAGONAL = 1.75
_PREFETCHED_COLUMNS = 25
# A section is tested by its whole box before it has a mesh, and by a tighter one after. The margins make sure
# that the first test passes whenever the second would, so the picture does not depend on the cache.
_MESH_MARGIN, _SECTION_MARGIN = 0.01, 0.05


class _Corner(Struct):
    at: Triple


@inline
def _gap(low: float, high: float) -> float:
    return max(low, -high, 0.0)


@inline
def _mesh_depth(canvas: Canvas, mesh: Mesh, x: float, y: float, z: float) -> float:
    """By its extent, which also covers the faces inside foliage that have not been listed yet."""
    low = x + mesh.low[0] - _MESH_MARGIN, y + mesh.low[1] - _MESH_MARGIN, z + mesh.low[2] - _MESH_MARGIN
    high = x + mesh.high[0] + _MESH_MARGIN, y + mesh.high[1] + _MESH_MARGIN, z + mesh.high[2] + _MESH_MARGIN
    return visible_depth(canvas, low, high) if mesh.high[0] else math.inf


@kernel
def _draw_section(world: WorldState, canvas: Canvas, column: Column, section: int) -> None:
    eye, mesh, corner = canvas.lens.eye, column.meshes[section], _Corner()
    x, y, z = 16 * column.x - eye[0], 16 * section - eye[1], 16 * column.z - eye[2]
    inner_depth, usable = canvas.lens.hole_depth + _BLOCK_DIAGONAL, is_usable(world, mesh)
    if usable:
        depth = _mesh_depth(canvas, mesh, x, y, z)
    else:
        low, high = -_SECTION_MARGIN, 16 + _SECTION_MARGIN
        depth = visible_depth(canvas, (x + low, y + low, z + low), (x + high, y + high, z + high))
    if depth == math.inf:
        return
    if not usable or (depth < inner_depth and not mesh.has_inner):
        build_mesh(world, canvas, column, section, depth < inner_depth)
    corner.at[0], corner.at[1], corner.at[2] = x, y, z
    starts, spans = mesh.group_starts, mesh_words(world, canvas, mesh)
    sheets, looks = spans[starts[FACE_GROUPS] :], spans[2 * starts[FACE_GROUPS] :]
    groups = 0
    for group in range(PLANT_GROUP if depth < inner_depth else INNER_GROUPS):
        axis, first, end = group % 6 >> 1, starts[group], starts[group + 1]
        faces_eye = (
            corner.at[axis] + mesh.low[axis] < 0 if group & 1 else corner.at[axis] + mesh.high[axis] > 0
        )
        if first < end and faces_eye:
            groups |= 1 << group
            for at in range(first, end + LANES - 1, LANES):
                prefetch(spans, at)
                prefetch(sheets, at)
                prefetch(looks, at)
    while groups:
        group, groups = lowest_bit(groups), groups & groups - 1
        first, end = starts[group], starts[group + 1]
        max_depth = math.inf if group < INNER_GROUPS else inner_depth
        faces = spans[first:], sheets[first:], looks[first:end]
        draw_faces(world.rules, canvas, faces, group % 6, corner.at, max_depth)
    first, end = starts[PLANT_GROUP], starts[FACE_GROUPS]
    draw_plants(world.rules, canvas, spans[first:], sheets[first:], looks[first:end], corner.at)


@inline
def _prefetch_columns(world: WorldState, canvas: Canvas, home_x: int, home_y: int, home_z: int) -> None:
    """In a batch they have left the CPU's cache since the last frame, and would be waited for one by one."""
    cache, ahead = world.cache, canvas.lens.to_depth
    for offset in canvas.chunk_order[:_PREFETCHED_COLUMNS]:
        bucket = bucket_of(cache.column_buckets, home_x + offset.x, 0, home_z + offset.z)
        if offset.x * ahead[0] + offset.z * ahead[2] > -0.5 and cache.column_buckets[bucket]:
            index = cache.column_buckets[bucket] - 1
            prefetch(cache.columns, index)
            for section in range(home_y - 2, home_y + 3):
                prefetch(cache.columns[index].meshes, section)


@kernel
def _draw_blocks(world: WorldState, canvas: Canvas) -> None:
    eye, far = canvas.lens.eye, canvas.lens.far
    home_x, home_y, home_z = math.floor(eye[0]) >> 4, math.floor(eye[1]) >> 4, math.floor(eye[2]) >> 4
    _prefetch_columns(world, canvas, home_x, home_y, home_z)
    for offset in canvas.chunk_order:
        if offset.x**2 + offset.z**2 > (far / 16 + 1.5) ** 2:
            break
        x, z = 16 * (home_x + offset.x) - eye[0], 16 * (home_z + offset.z) - eye[2]
        spare = far**2 - _gap(x, x + 16) ** 2 - _gap(z, z + 16) ** 2
        if spare <= 0:
            continue
        reach = math.sqrt(spare)
        if visible_depth(canvas, (x - 1, -reach, z - 1), (x + 17, reach, z + 17)) == math.inf:
            continue
        count = column_at(world, home_x + offset.x, home_z + offset.z).section_count
        lowest = max(math.floor(eye[1] - reach) >> 4, 0)
        highest = min(math.floor(eye[1] + reach) >> 4, count - 1)
        middle = max(min(home_y, highest), lowest)
        for step in range(highest - lowest + 1):  # up from the eye, and then down
            section = middle + step if middle + step <= highest else highest - step
            _draw_section(world, canvas, column_at(world, home_x + offset.x, home_z + offset.z), section)


@kernel
def draw_frame(
    world: WorldState,
    canvas: Canvas,
    viewpoint: Viewpoint,
    colours: Array[u8],
    depths: Array[f32],
    labels: Array[u16],
) -> None:
    """`depths` and `labels` may be empty."""
    aim_camera(world, canvas, viewpoint)
    _draw_blocks(world, canvas)
    draw_figures(world, canvas, viewpoint.viewer)
    shade(world, canvas, viewpoint.viewer, colours, depths, labels)


@inline
def look_from(player: Player, viewpoint: Viewpoint) -> None:
    at = player.body.position
    set_vector(viewpoint.eye, at.x, at.y + player.eye_height, at.z)
    viewpoint.yaw, viewpoint.pitch, viewpoint.viewer = player.body.yaw, player.body.pitch, player.index
