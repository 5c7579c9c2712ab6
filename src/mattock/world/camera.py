"""Free cameras, and taking a picture of one world."""

import functools
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.engine.batch import Batch, CacheSize
from mattock.engine.state import NOBODY, Player, Vec3, WorldState
from mattock.jit import Pool, f32, u8, u16
from mattock.render.canvas import Canvas, make_canvas
from mattock.render.frame import draw_frame
from mattock.render.projection import Viewpoint

DEFAULT_FOV = 70.0
_CAMERA_RADIUS = 30 * checks.WORLD_RADIUS  # a player can walk or fall beyond where one can be put


@dataclass(frozen=True)
class Camera:
    """An eye anywhere. Yaw 0 faces +z and 90 faces -x; pitch 90 is straight down; `fov` is vertical."""

    position: tuple[float, float, float]
    yaw: float = 0.0
    pitch: float = 0.0
    fov: float = DEFAULT_FOV

    def __post_init__(self) -> None:
        checked = {
            "position": checks.point("the camera's position", self.position, _CAMERA_RADIUS),
            "yaw": checks.number("the camera's yaw", self.yaw),
            "pitch": checks.number("the camera's pitch", self.pitch, -90, 90),
            "fov": checks.field_of_view(self.fov),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


class Frame(NamedTuple):
    image: NDArray[np.uint8]
    depth: NDArray[np.float32]  # in blocks along the camera's axis; the view distance where nothing is seen
    labels: NDArray[np.uint16]  # indices into `World.label_names`


def angles_towards(start: Sequence[float], end: Sequence[float]) -> tuple[float, float]:
    """The yaw and the pitch."""
    x, y, z = (there - here for there, here in zip(end, start, strict=True))
    return math.degrees(math.atan2(-x, z)), math.degrees(math.atan2(-y, math.hypot(x, z)))


def take_picture(
    batch: Batch, world: WorldState, eye: Camera | Player, size: tuple[int, int], far: float, layers: bool
) -> Frame:
    """Without `layers`, the depth and the labels are empty."""
    (width, height), far = checks.image_size(size), checks.view_distance(far)
    image, (depths, labels) = np.empty((height, width, 3), np.uint8), _NO_LAYERS
    if layers:
        depths, labels = _layers(width, height)
    canvas, viewpoint = _canvas(threading.get_ident(), width, height), _viewpoint(eye, far)
    with batch.lock:
        batch.grow_cache(world, CacheSize.for_view(far, height, batch.players.shape[1]))
        draw_frame(world, canvas, viewpoint, Pool.over(image, u8), depths, labels)
    shape = (height, width) if layers else (0, 0)
    return Frame(image, depths.array.reshape(shape), labels.array.reshape(shape))


def _viewpoint(eye: Camera | Player, far: float) -> Viewpoint:
    if isinstance(eye, Camera):
        yaw = eye.yaw % 360 if abs(eye.yaw) > 360 else eye.yaw
        return Viewpoint(Vec3(*eye.position), yaw, eye.pitch, eye.fov, far, NOBODY)
    body, at = eye.body, eye.body.position
    return Viewpoint(
        Vec3(at.x, at.y + eye.eye_height, at.z), body.yaw, body.pitch, DEFAULT_FOV, far, eye.index
    )


def _layers(width: int, height: int) -> tuple[Pool[float], Pool[int]]:
    pixels = width * height
    return Pool.over(np.empty(pixels, np.float32), f32), Pool.over(np.empty(pixels, np.uint16), u16)


_NO_LAYERS = _layers(0, 0)


@functools.lru_cache(maxsize=4)
def _canvas(thread: int, width: int, height: int) -> Canvas:
    return make_canvas(width, height)
