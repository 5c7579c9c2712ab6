"""One thread's working memory for drawing frames of one size.

Pixels are kept in tiles of 4×4, one vector each, and a patch is 4×4 tiles. Drawing leaves three words in each
pixel, from which `shading` makes its colour once:

    nearness   1 / depth, or 0 for the sky
    surface    label << 16 | corner shadows (2 bits each) << 8 | block light << 4 | sky light
    paint      texture << 16 | flushed << 15 | shade (0 to 31) << 10 | axis << 8 | row << 4 | column

The row and column count only where the axis is `ANY_AXIS`; on a block's face they follow from the position.
"""

from typing import Annotated

import numpy as np

from mattock.checks import MAX_VIEW_DISTANCE
from mattock.content.rules import MAX_BOXES
from mattock.engine.cache import FACE_GROUPS, SECTION_VOLUME
from mattock.jit import Array, Pool, Struct, f32, i32, u8
from mattock.jit.simd import LANES

GROUP_CAPACITY = SECTION_VOLUME * MAX_BOXES
FACE_WORDS = 3
ANY_AXIS = 3
FULL_SHADE = 31
FLUSHED = 1 << 15
Triple = Annotated[Array[f32], 3]


class Lens(Struct):
    """A camera, as maps between pixels and positions relative to the eye."""

    eye: Annotated[Array[float], 3]
    far: f32
    focal_length: f32  # in pixels
    hole_depth: f32  # beyond it, foliage is drawn without holes
    to_column: Triple  # column times depth
    to_row: Triple
    to_depth: Triple
    ray_per_column: Triple
    ray_per_row: Triple
    ray_extents: Annotated[Array[f32], 6]  # how far any ray goes against the normal of each direction of face
    walls: Annotated[Array[f32], 3 * LANES]  # of the view, as inward normals: [axis, wall]


class ChunkOffset(Struct):
    x: i32
    z: i32


class Canvas(Struct):
    width: int
    height: int
    tiles_across: int
    tiles_down: int
    patches_across: int
    patches_down: int
    lens: Lens
    has_water: bool
    farthest: Pool[f32]  # no more than the least nearness in each tile, with room to read a patch from any
    nearness: Pool[f32]
    surface: Pool[i32]
    paint: Pool[i32]
    water: Pool[i32]  # the bits of the nearest water's nearness, with its light as the low byte
    # A pixel's ray, of depth 1, is an entry for its column plus one for its row: [axis, tile, lane].
    rays_across: Pool[f32]
    rays_down: Pool[f32]
    patch_rays_across: Pool[f32]  # the same for the centres of tiles: [axis, patch, lane]
    patch_rays_down: Pool[f32]
    # For one row of tiles: where each pixel is on its block's face, and its texel.
    strip_us: Pool[f32]
    strip_vs: Pool[f32]
    strip_texels: Pool[i32]
    strip_colours: Pool[i32]  # four rows of finished pixels
    strip_depths: Pool[f32]
    strip_labels: Pool[i32]
    chunk_order: Pool[ChunkOffset]  # nearest first
    grouped_faces: Pool[i32]  # a section's faces while it is being meshed
    oversized_mesh: Pool[i32]
    colours: Pool[u8]  # a frame on its way to being made gray or stacked
    unretouched: Pool[u8]  # a frame with a pixel more at each end of a row


def make_canvas(width: int, height: int) -> Canvas:
    canvas = Canvas(width, height, -(-width // 4), -(-height // 4), -(-width // 16), -(-height // 16))
    for pixels in canvas.nearness, canvas.surface, canvas.paint, canvas.water:
        pixels.resize(canvas.tiles_across * canvas.tiles_down * LANES)
    canvas.rays_across.resize(3 * canvas.tiles_across * LANES)
    canvas.rays_down.resize(3 * canvas.tiles_down * LANES)
    canvas.farthest.resize(((canvas.tiles_down + 3) * canvas.tiles_across // LANES + 2) * LANES)
    canvas.patch_rays_across.resize(3 * canvas.patches_across * LANES)
    canvas.patch_rays_down.resize(3 * canvas.patches_down * LANES)
    strips = canvas.strip_us, canvas.strip_vs, canvas.strip_texels
    for strip in *strips, canvas.strip_colours, canvas.strip_depths, canvas.strip_labels:
        strip.resize(canvas.tiles_across * LANES)
    reach = range(-MAX_VIEW_DISTANCE // 16 - 1, MAX_VIEW_DISTANCE // 16 + 2)
    offsets = sorted(((x, z) for x in reach for z in reach), key=lambda at: at[0] ** 2 + at[1] ** 2)
    canvas.chunk_order.point_at(np.array(offsets, ChunkOffset.dtype))
    for faces in canvas.grouped_faces, canvas.oversized_mesh:
        faces.resize(FACE_WORDS * FACE_GROUPS * GROUP_CAPACITY)
    canvas.colours.resize(3 * width * height)
    canvas.unretouched.resize(3 * (width + 2) * height)
    return canvas
