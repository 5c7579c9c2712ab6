"""An empty voxel world that never ticks, and a camera that sees further than a player's."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content import load_content
from mattock.engine.batch import Batch, CacheSize
from mattock.engine.edits import write_block
from mattock.engine.state import NOBODY, Core, Terrain, Vec3
from mattock.jit import Pool, f32, prepare, u8, u16
from mattock.mmo import artwork
from mattock.render.canvas import ChunkOffset, make_canvas
from mattock.render.frame import draw_frame
from mattock.render.projection import Viewpoint
from mattock.world.camera import Camera

FLOOR = 4  # the height at which one stands
MOST_FAR = 512
_NOON = 6000
_CACHE = CacheSize(columns=4096, sections=1024, face_words=2**21)


class Shot(NamedTuple):
    camera: Camera
    far: float
    rows: slice  # the tiles that may be in view
    columns: slice
    is_distant: bool  # too far to make out a figure


class Stage:
    def __init__(self) -> None:
        prepare(draw_frame, write_block)
        self.content = load_content(artwork.FOLDER)
        self._batch = Batch(self.content, 1, 1, _CACHE)
        self.world = self._batch.worlds[0]
        self.world.core = Core(terrain=Terrain.VOID, time=_NOON)
        self.world.players[0].body.position = Vec3(0, -2 * MOST_FAR, 0)  # a world has one, out of sight here
        self._canvas = make_canvas(1, 1)
        x, z = np.indices((2 * (reach := MOST_FAR // 16 + 2) + 1,) * 2).reshape(2, -1) - reach
        self._chunk_order = np.rec.fromarrays([x, z], ChunkOffset.dtype)[
            np.argsort(x**2 + z**2, kind="stable")
        ]

    def make_room(self, **rows: int) -> None:
        self._batch.make_room(self.world, **rows)

    def set_blocks(self, blocks: Iterable[tuple[int, int, int, int]], sections: int) -> None:
        """Each is x, y, z and a state. They lie in no more than that many sections."""
        self.make_room(edits=sections)
        for x, y, z, state in blocks:
            write_block(self.world, x, y, z, state)

    def photograph(
        self, shot: Shot, size: tuple[int, int], with_depth: bool
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        (width, height), camera = size, shot.camera
        if (self._canvas.width, self._canvas.height) != size:
            self._canvas = make_canvas(width, height)
            self._canvas.chunk_order.point_at(np.asarray(self._chunk_order))
        image = np.empty((height, width, 3), np.uint8)
        depth = np.empty((height, width) if with_depth else (0, 0), np.float32)
        viewpoint = Viewpoint(Vec3(*camera.position), camera.yaw, camera.pitch, camera.fov, shot.far, NOBODY)
        outputs = Pool.over(image, u8), Pool.over(depth, f32), Pool.over(np.empty(0, np.uint16), u16)
        draw_frame(self.world, self._canvas, viewpoint, *outputs)
        return image, depth
