"""Paints a few textured boxes in perspective, for the hands and the portrait. Slow, so its work is kept."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Pose = NDArray[np.float64]  # 4×4. The eye is at the origin, with x to the right and y up, and looks along -z
_LIGHT = np.array([-0.35, 0.85, 0.4])
# A face's top left corner, and its right and down, in a unit cube; in the order of a block's textures.
_FACES = np.array(
    [
        [(0, 1, 0), (0, 0, 1), (0, -1, 0)],
        [(1, 1, 1), (0, 0, -1), (0, -1, 0)],
        [(0, 0, 1), (1, 0, 0), (0, 0, -1)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(1, 1, 0), (-1, 0, 0), (0, -1, 0)],
        [(0, 1, 1), (1, 0, 0), (0, -1, 0)],
    ],
    np.float64,
)
_CORNERS = np.array([(0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)])


class Face(NamedTuple):
    texture: Image.Image
    frame: NDArray[np.float64]  # columns: its right, its down, and its top left corner
    brightness: float


def moved(x: float, y: float, z: float) -> Pose:
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def turned(x: float = 0, y: float = 0, z: float = 0) -> Pose:
    """In degrees, anticlockwise: about z, then x, then y."""
    pose = np.eye(4)
    for degrees, (a, b) in (z, (0, 1)), (x, (1, 2)), (y, (2, 0)):
        turn, cosine, sine = np.eye(4), math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn[[a, a, b, b], [a, b, a, b]] = cosine, -sine, sine, cosine
        pose = turn @ pose
    return pose


def box(pose: Pose, low: ArrayLike, high: ArrayLike, textures: Sequence[Image.Image]) -> list[Face]:
    """The faces that are turned to the eye."""
    spans = _FACES * np.subtract(high, low)
    spans[:, 0] += np.asarray(low)
    spans = spans @ pose[:3, :3].T
    spans[:, 0] += pose[:3, 3]
    normals = np.cross(spans[:, 2], spans[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return [
        Face(texture, span[[1, 2, 0]].T, min(0.74 + 0.3 * float(normal @ _LIGHT), 1.0))
        for texture, span, normal in zip(textures, spans, normals, strict=True)
        if normal @ span[0] < 0
    ]


def slab(pose: Pose, side: float, texture: Image.Image, layers: int) -> list[Face]:
    """An icon around the origin, made one texel thick from copies of it."""
    half = side / 2
    sheets = [
        pose[:3] @ np.array([(side, 0, -half), (0, -side, half), (0, 0, depth), (0, 0, 1)])
        for depth in np.linspace(-side / 32, side / 32, layers)
    ]
    return [Face(texture, sheet, 0.6) for sheet in sheets[:-1]] + [Face(texture, sheets[-1], 1.0)]


def paint(
    picture: Image.Image, faces: Iterable[Face], focal_length: float, centre: tuple[float, float]
) -> None:
    """In the order given. `centre` is the pixel that is straight ahead."""
    lens = np.array([(focal_length, 0, -centre[0]), (0, -focal_length, -centre[1]), (0, 0, -1)])
    for texture, frame, brightness in faces:
        to_picture = lens @ frame
        corners = to_picture @ _CORNERS
        corners = corners[:2] / corners[2]
        left, top = np.maximum(corners.min(axis=1), 0).astype(int).tolist()
        right, bottom = np.minimum(corners.max(axis=1) + 1, picture.size).astype(int).tolist()
        if left >= right or top >= bottom or abs(np.linalg.det(frame)) < 1e-9:
            continue
        shift = np.array([(1, 0, left), (0, 1, top), (0, 0, 1)])
        to_texture = np.diag([*texture.size, 1]) @ np.linalg.inv(to_picture) @ shift
        shaded = Image.fromarray((np.asarray(texture) * [*[brightness] * 3, 1]).astype(np.uint8))
        seen = shaded.transform(
            (right - left, bottom - top),
            Image.Transform.PERSPECTIVE,
            (to_texture / to_texture[2, 2]).flat[:8].tolist(),
        )
        picture.paste(seen, (left, top), seen)
