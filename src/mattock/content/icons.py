"""Draws a block from a corner, as the icon of the item that places it."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mattock.content.schema import Boxes, Picture

_BRIGHTNESS = np.array([[160, 160, 160, 256], [256] * 4, [205, 205, 205, 256]])  # of 256, by axis


def block_icon(boxes: Boxes, faces: Sequence[Picture]) -> Picture:
    """Drawn at twice the size and shrunk, or fine patterns would turn to speckle."""
    large = block_picture(boxes, faces, 32).astype(np.int32)
    large *= large[..., 3:]
    rows = large[::2] + large[1::2]
    sums = rows[:, ::2] + rows[:, 1::2]
    icon: Picture = (sums // np.maximum(sums[..., 3:], 1)).astype(np.uint8)
    icon[..., 3] = sums[..., 3] >= 2
    return icon


def block_picture(boxes: Boxes, faces: Sequence[Picture], side: int) -> Picture:
    """`faces` are the six textures. The top and the south (left) and east (right) sides show."""
    texel, brightness = _view(boxes, side)
    texels = np.concatenate(faces[1::2]).reshape(-1, 4)
    return (texels.take(texel, axis=0) * brightness >> 8).astype(np.uint8)


@functools.cache
def _view(boxes: Boxes, side: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which texel each pixel sees, and how brightly; worked out once for all blocks of a shape."""
    down, right = (np.indices((side, side)) + 0.5) * (16 / side) - 8
    # Rays run along -(1, 1, 1). The offsets keep them off the edges of texels.
    across = right * (8 / 7)
    origin = np.stack([across + 0.01, -2 * down + 0.02, -across])
    corners = np.array(boxes, np.float64)[:, :, None, None]
    entries = corners[:, 3:] - origin
    nearness = entries.min(axis=1)
    nearness[nearness <= (corners[:, :3] - origin).max(axis=1)] = -99
    axis = np.take_along_axis(entries.argmin(axis=1), nearness.argmax(axis=0)[None], 0)[0]
    reach = nearness.max(axis=0)
    x, y, z = (origin + reach).astype(np.intp).clip(0, 15)
    row, column = np.where(axis == 1, z, 15 - y), np.where(axis == 0, z, x)
    return axis * 256 + row * 16 + column, _BRIGHTNESS[axis] * (reach > -99)[..., None]
