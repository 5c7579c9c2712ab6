"""Lays the deadly fog over a finished picture, by the tile that each pixel shows."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock.mmo.artwork import FOG_COLOUR
from mattock.mmo.diorama.stage import Shot


def add_fog(
    image: NDArray[np.uint8], depth: NDArray[np.float32], shot: Shot, fog: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """`fog` is as `fog_by_line` gives it."""
    (height, width), camera = depth.shape, shot.camera
    yaw, pitch = math.radians(camera.yaw), math.radians(camera.pitch)
    focal = height / 2 / math.tan(math.radians(camera.fov) / 2)
    right = (np.arange(width, dtype=np.float32) - (width - 1) / 2) / focal
    down = (np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2) / focal
    ahead = math.cos(pitch) - down * math.sin(pitch)
    x = camera.position[0] - depth * (ahead * math.sin(yaw) + right * math.cos(yaw))
    z = camera.position[2] + depth * (ahead * math.cos(yaw) - right * math.sin(yaw))

    opacity = np.where(fog > 0, np.minimum(105 + 5 * fog, 170), 0).astype(np.uint8)
    mask = np.maximum(*(opacity.take(each.astype(np.int32), mode="clip") for each in (x, z)))
    picture = Image.fromarray(image)
    picture.paste(FOG_COLOUR, mask=Image.fromarray(mask * (depth < 0.999 * shot.far)))
    return np.array(picture)
