"""Lists the faces of a section that can be seen.

A face is a rectangle across an axis, in three words. Its own axes u and v are z and y across x, x and z
across y, and x and y across z. Places are sixteenths of a block, from the section's corner.

    span    last v << 24 | first v << 16 | last u << 8 | first u
    sheet   texture << 16 | layer << 8 | plane (less 1 if it faces forward)
    look    label << 16 | corner shadows << 8 | block light << 4 | sky light

Neighbours with the same sheet and look become one face, since a pixel's texel and shadow follow from its
position. Faces are grouped by direction, then again by direction for those inside foliage, and then come
plants, whose span is their cell. A mesh holds all its spans, then all its sheets, and then all its looks.
"""

from typing import Annotated

from mattock.content.rules import BlockRule, Box, Fluid, Layer
from mattock.engine.cache import FACE_GROUPS, Blocks, Column, Mesh
from mattock.engine.chunks import get_block, section_of
from mattock.engine.geometry import DOWN, UP, face_normal
from mattock.engine.light import LightField, levels_in, light_section, opaque_row
from mattock.engine.state import Cell, WorldState
from mattock.jit import Array, Struct, i32, inline, kernel
from mattock.jit.simd import LANES, lowest_bit
from mattock.render.canvas import FACE_WORDS, GROUP_CAPACITY, Canvas
from mattock.render.merging import ALONG_U, ALONG_V, merge_faces

INNER_GROUPS = 6
PLANT_GROUP = 12
_WHOLE = 15 << 24 | 15 << 8


class _Mesher(Struct):
    field: LightField
    origin: Cell
    counts: Annotated[Array[i32], FACE_GROUPS]
    extent: Annotated[Array[int], 3]  # along each axis, a bit for every layer that has a face
    with_inner: bool


class _Places(Struct):
    next: Annotated[Array[i32], 17]


@inline
def face_axes(face: int) -> tuple[int, int, int]:
    axis = face >> 1
    return axis, 2 if axis == 0 else 0, 2 if axis == 1 else 1


@inline
def _add(mesher: _Mesher, faces: Array[i32], group: int, span: int, sheet: int, look: int) -> None:
    at = FACE_WORDS * (group * GROUP_CAPACITY + mesher.counts[group])
    faces[at], faces[at + 1], faces[at + 2] = span, sheet, look
    mesher.counts[group] += 1


@inline
def _include(mesher: _Mesher, x_bits: int, y: int, z: int) -> None:
    mesher.extent[0] |= x_bits
    mesher.extent[1] |= 1 << y
    mesher.extent[2] |= 1 << z


@inline
def _block_span(face: int, x: int, y: int, z: int) -> int:
    """The part of a span that says which block it is in."""
    return (z if face < 2 else x) * 0x1010 | (z if face >> 1 == 1 else y) * 0x1010_0000


@inline
def _block_sheet(rule: BlockRule, face: int, x: int, y: int, z: int) -> int:
    return rule.textures[face] << 16 | rule.layer << 8 | (x if face < 2 else y if face < 4 else z) << 4


@inline
def _brightest(levels: int, rule: BlockRule) -> int:
    return levels & 15 | max(levels >> 4, rule.emission) << 4


@inline
def _three_along_u(field: LightField, face: int, x: int, y: int, z: int, v: int) -> int:
    """Opacity as three bits, around a block and `v` steps along the face's v axis."""
    if face >= 2:
        return opaque_row(field, y + v * (face >= 4), z + v * (face < 4)) >> x + 15 & 7
    near = opaque_row(field, y + v, z - 1)
    middle = opaque_row(field, y + v, z)
    far = opaque_row(field, y + v, z + 1)
    return near >> x + 16 & 1 | (middle >> x + 16 & 1) << 1 | (far >> x + 16 & 1) << 2


@inline
def _corner_shadow(side: int, other_side: int, diagonal: int) -> int:
    return (side & 1) + (other_side & 1) + ((diagonal | side & other_side) & 1)


@inline
def _corner_shadows(field: LightField, face: int, x: int, y: int, z: int) -> int:
    """Ambient occlusion from the opaque blocks around x, y, z, which is the block in front of the face."""
    below, level = _three_along_u(field, face, x, y, z, -1), _three_along_u(field, face, x, y, z, 0)
    above = _three_along_u(field, face, x, y, z, 1)
    return (
        _corner_shadow(level, below >> 1, below)
        | _corner_shadow(level >> 2, below >> 1, below >> 2) << 2
        | _corner_shadow(level, above >> 1, above) << 4
        | _corner_shadow(level >> 2, above >> 1, above >> 2) << 6
    )


@inline
def _uncovered(field: LightField, face: int, y: int, z: int) -> int:
    """Bit x is set where the neighbour on that side is not opaque."""
    dx, dy, dz = face_normal(face)
    return ~opaque_row(field, y + dy, z + dz) >> 16 + dx & 0xFFFF


@inline
def _neighbour(world: WorldState, mesher: _Mesher, blocks: Blocks, x: int, y: int, z: int) -> BlockRule:
    if (x | y | z) & ~15:
        origin = mesher.origin
        return world.rules.blocks[get_block(world, origin.x + x, origin.y + y, origin.z + z)]
    return world.rules.blocks[blocks.states[y << 8 | z << 4 | x]]


@kernel
def _add_cubes(
    world: WorldState, mesher: _Mesher, blocks: Blocks, faces: Array[i32], row: int, cubes: int
) -> None:
    y, z, field = row >> 4, row & 15, mesher.field
    for face in range(6):
        left = cubes & _uncovered(field, face, y, z)
        if not left:
            continue
        _include(mesher, left, y, z)
        dx, dy, dz = face_normal(face)
        while left:
            x, left = lowest_bit(left), left & left - 1
            rule, group = world.rules.blocks[blocks.states[row << 4 | x]], face
            if not rule.opaque:
                other = _neighbour(world, mesher, blocks, x + dx, y + dy, z + dz)
                if rule.layer == Layer.FOLIAGE and other.layer == Layer.FOLIAGE:
                    if not mesher.with_inner:
                        continue
                    group += INNER_GROUPS
                elif other.block == rule.block and other.cube:
                    continue
            look = rule.block << 16 | _brightest(levels_in(field, x + dx, y + dy, z + dz), rule)
            if rule.layer != Layer.FOLIAGE:
                look |= _corner_shadows(field, face, x + dx, y + dy, z + dz) << 8
            sheet = _block_sheet(rule, face, x, y, z) | 15 * (face & 1)
            _add(mesher, faces, group, _block_span(face, x, y, z) | _WHOLE, sheet, look)


@kernel
def _add_box_face(mesher: _Mesher, faces: Array[i32], rule: BlockRule, box: Box, face: int, at: int) -> None:
    x, y, z = at & 15, at >> 8, at >> 4 & 15
    axis, u, v = face_axes(face)
    plane = box.high[axis] - 1 if face & 1 else box.low[axis]
    levels = levels_in(mesher.field, x, y, z)
    if plane == 15 * (face & 1):  # flush with the side of its block
        if not _uncovered(mesher.field, face, y, z) >> x & 1:
            return
        dx, dy, dz = face_normal(face)
        levels = levels_in(mesher.field, x + dx, y + dy, z + dz)
    within = box.high[v] - 1 << 24 | box.low[v] << 16 | box.high[u] - 1 << 8 | box.low[u]
    span, sheet = _block_span(face, x, y, z) | within, _block_sheet(rule, face, x, y, z) | plane
    _include(mesher, 1 << x, y, z)
    _add(mesher, faces, face, span, sheet, rule.block << 16 | _brightest(levels, rule))


@kernel
def _fluid_height(
    world: WorldState, mesher: _Mesher, blocks: Blocks, fluid: int, x: int, y: int, z: int
) -> int:
    """In sixteenths; 0 if the block does not hold this fluid."""
    rule = _neighbour(world, mesher, blocks, x, y, z)
    if rule.fluid != fluid:
        return 0
    if _neighbour(world, mesher, blocks, x, y + 1, z).fluid == fluid:
        return 16
    return 14 - (rule.level.value & 7) * 12 // 7


@kernel
def _add_fluid(world: WorldState, mesher: _Mesher, blocks: Blocks, faces: Array[i32], at: int) -> None:
    x, y, z, box = at & 15, at >> 8, at >> 4 & 15, Box()
    fluid = world.rules.blocks[blocks.states[at]].fluid
    state = world.landscape.water if fluid == Fluid.WATER else blocks.states[at]
    height = _fluid_height(world, mesher, blocks, fluid, x, y, z)
    box.high[0], box.high[1], box.high[2] = 16, height, 16
    for face in range(6):
        dx, dy, dz = face_normal(face)
        if face == UP or face == DOWN:
            box.low[1] = 0
            shown = _neighbour(world, mesher, blocks, x, y + dy, z).fluid != fluid
        else:  # only the part above the neighbour's surface
            box.low[1] = _fluid_height(world, mesher, blocks, fluid, x + dx, y, z + dz)
            shown = box.low[1] < height
        if shown:
            _add_box_face(mesher, faces, world.rules.blocks[state], box, face, at)


@kernel
def _add_row(world: WorldState, mesher: _Mesher, blocks: Blocks, faces: Array[i32], row: int) -> None:
    cubes, y, z = blocks.opaque[row], row >> 4, row & 15
    others = blocks.filled[row] & ~cubes
    while others:
        x, others = lowest_bit(others), others & others - 1
        rule = world.rules.blocks[blocks.states[row << 4 | x]]
        if rule.fluid != Fluid.NONE:
            _add_fluid(world, mesher, blocks, faces, row << 4 | x)
        if rule.cube:
            cubes |= 1 << x
        elif rule.layer == Layer.CROSS:
            _include(mesher, 1 << x, y, z)
            look = rule.block << 16 | _brightest(levels_in(mesher.field, x, y, z), rule)
            _add(mesher, faces, PLANT_GROUP, row << 4 | x, rule.textures[0] << 16, look)
        elif rule.layer != Layer.HIDDEN:
            for box in world.rules.boxes[rule.boxes.start : rule.boxes.stop]:
                for face in range(6):
                    _add_box_face(mesher, faces, rule, box, face, row << 4 | x)
    _add_cubes(world, mesher, blocks, faces, row, cubes)


@kernel
def _pack_group(faces: Array[i32], count: int, group: int, packed: Array[i32], total: int) -> None:
    """By plane, so that any eye which sees these faces meets them from front to back."""
    places, flip = _Places(), 15 * (group & 1)
    for at in range(0, FACE_WORDS * count, FACE_WORDS):
        places.next[(faces[at + 1] >> 4 & 15 ^ flip) + 1] += 1
    for plane in range(1, 16):
        places.next[plane] += places.next[plane - 1]
    for at in range(0, FACE_WORDS * count, FACE_WORDS):
        plane = faces[at + 1] >> 4 & 15 ^ flip
        for word in range(FACE_WORDS):
            packed[word * total + places.next[plane]] = faces[at + word]
        places.next[plane] += 1


@inline
def is_usable(world: WorldState, mesh: Mesh) -> bool:
    overwritten = world.cache.faces_written - mesh.start > len(world.cache.faces)
    return mesh.current and (mesh.group_starts[FACE_GROUPS] == 0 or not overwritten)


@inline
def mesh_words(world: WorldState, canvas: Canvas, mesh: Mesh) -> Array[i32]:
    return (
        world.cache.faces[mesh.start % len(world.cache.faces) :]
        if mesh.current
        else canvas.oversized_mesh[0:]
    )


@kernel
def build_mesh(world: WorldState, canvas: Canvas, column: Column, section: int, with_inner: bool) -> None:
    """A mesh too large for the cache is left in the canvas, good for this frame alone."""
    mesher, mesh, cache = _Mesher(), column.meshes[section], world.cache
    mesher.origin.x, mesher.origin.y, mesher.origin.z = 16 * column.x, 16 * section, 16 * column.z
    mesher.with_inner, mesh.has_inner = with_inner, with_inner
    blocks, lowest, highest = section_of(world, column, section), 16, -1
    for row in range(256):
        if blocks.filled[row]:
            lowest, highest = min(lowest, row >> 4), row >> 4
    if highest >= 0:
        light_section(world, column.x, section, column.z, (lowest - 1, highest + 1), mesher.field)
    for row in range(16 * lowest, 16 * highest + 16):
        if blocks.filled[row]:
            _add_row(world, mesher, blocks, canvas.grouped_faces, row)

    for group in range(PLANT_GROUP):
        faces = canvas.grouped_faces[FACE_WORDS * group * GROUP_CAPACITY :]
        mesher.counts[group] = merge_faces(faces, merge_faces(faces, mesher.counts[group], ALONG_U), ALONG_V)
    for group in range(FACE_GROUPS):
        mesh.group_starts[group + 1] = mesh.group_starts[group] + mesher.counts[group]
    for axis in range(3):
        mesh.low[axis], mesh.high[axis] = lowest_bit(mesher.extent[axis] | 1 << 16), 0
        while mesher.extent[axis] >> mesh.high[axis]:
            mesh.high[axis] += 1
    words = FACE_WORDS * mesh.group_starts[FACE_GROUPS] + LANES  # faces are loaded 16 at a time
    mesh.current = words <= len(cache.faces)
    if mesh.current:
        room = len(cache.faces) - cache.faces_written % len(cache.faces)
        mesh.start = cache.faces_written + room * (words > room)
        cache.faces_written = mesh.start + words
    packed, starts = mesh_words(world, canvas, mesh), mesh.group_starts
    for group in range(FACE_GROUPS):
        faces = canvas.grouped_faces[FACE_WORDS * group * GROUP_CAPACITY :]
        _pack_group(faces, mesher.counts[group], group, packed[starts[group] :], starts[FACE_GROUPS])
