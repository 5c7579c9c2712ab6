"""What a world can always work out again from its seed and its edits. Losing any of it changes nothing."""

from typing import Annotated

from mattock.jit import Array, Pool, Struct, i32, u8, u16

SECTIONS = 16  # in a column
SECTION_VOLUME = 16**3
TREE_CELLS = 6  # of 4×4 columns, along each side of a chunk and its margin
WIDEST_CROWN = 3
FACE_GROUPS = 13
DYE_WORDS = 3  # for each texture
EMPTY_SLOT = 1  # every section of air shares it; slot 0 means "not loaded"
LIGHT_MEMOS = 128


class Blocks(Struct):
    """One 16³ section. A block is at `y << 8 | z << 4 | x`; a mask has bit x of row `y << 4 | z`."""

    states: Annotated[Array[u16], SECTION_VOLUME]
    filled: Annotated[Array[u16], 256]
    opaque: Annotated[Array[u16], 256]
    glowing: Annotated[Array[u16], 256]
    may_glow: bool


class SlotUse(Struct):
    last_used: int
    column: i32
    section: i32


class Mesh(Struct):
    """Where the renderer keeps a section's faces."""

    current: bool
    has_inner: bool  # the faces inside foliage, which only a near eye can see
    low: Annotated[Array[u8], 3]
    high: Annotated[Array[u8], 3]
    start: int  # counts every word ever written to `Cache.faces`, so that being overwritten shows
    group_starts: Annotated[Array[i32], FACE_GROUPS + 1]


class Tree(Struct):
    x: i32  # relative to the chunk
    y: i32
    z: i32
    top: i32  # the heights of its highest and lowest leaves
    lowest_leaves: i32
    trunk: u8
    species: u8
    crown: u8
    widest: u8  # the radius of its crown, at most
    tapers: bool  # its crown narrows downwards too
    gaps: u8  # of 256 leaves at the rim of its crown, so many are left out
    shape: i32  # random bits


class Column(Struct):
    """A chunk: 16×16 blocks at every height. Its maps are indexed by `z << 4 | x`."""

    x: i32
    z: i32
    next: i32  # in the same bucket, plus one
    section_count: u8  # those above hold only air
    tree_count: u8
    highest_ground: u8
    highest_roof: u8
    sky_known: bool
    last_used: int  # 0 if free
    slots: Annotated[Array[i32], SECTIONS]
    edits: Annotated[Array[i32], SECTIONS]  # index into the world's edits, plus one
    ground: Annotated[Array[u8], 256]  # height of the natural surface block
    biomes: Annotated[Array[u8], 256]
    soils: Annotated[Array[u8], 256]
    roofs: Annotated[Array[u8], 256]  # caves stay below these heights
    plants: Annotated[Array[u8], 256]
    plant_heights: Annotated[Array[u8], 256]  # 0 where there is none
    sky_floor: Annotated[Array[u16], 256]  # the lowest height that sky light falls straight to
    trees: Annotated[Array[Tree], TREE_CELLS**2]
    meshes: Annotated[Array[Mesh], SECTIONS]


class LightMemo(Struct):
    key: int
    revision: int
    levels: u8


class Cache(Struct):
    clock: int
    revision: int  # grows whenever light may have changed
    faces_written: int
    columns: Pool[Column]
    column_buckets: Pool[i32]
    slots: Pool[Blocks]
    slot_uses: Pool[SlotUse]
    edit_buckets: Pool[i32]
    faces: Pool[i32]  # a ring
    has_dyes: bool  # these three are the renderer's, for randomised textures
    mip_bias: float
    dyes: Pool[i32]
    light_memos: Annotated[Array[LightMemo], LIGHT_MEMOS]
