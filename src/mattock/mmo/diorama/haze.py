"""Lays the deadly fog over a finished picture, by the tile that each pixel shows."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock.mmo.artwork import FOG_COLOUR
from mattock.mmo.diorama.stage import Shot
from mattock.mmo.scene import Scene, Setting

HARMFUL = 0.5


def harms_anywhere(setting: Setting, scene: Scene) -> bool:
    return bool((scene.fog[max(setting.border - 1, 0) :] > HARMFUL).any())


def add_fog(
    image: NDArray[np.uint8], depth: NDArray[np.float32], shot: Shot, setting: Setting, scene: Scene
) -> NDArray[np.uint8]:
    (height, width), camera, size = depth.shape, shot.camera, setting.size
    yaw, pitch = math.radians(camera.yaw), math.radians(camera.pitch)
    focal = height / 2 / math.tan(math.radians(camera.fov) / 2)
    right = (np.arange(width, dtype=np.float32) - (width - 1) / 2) / focal
    down = (np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2) / focal
    ahead = math.cos(pitch) - down * math.sin(pitch)
    x = camera.position[0] - depth * (ahead * math.sin(yaw) + right * math.cos(yaw))
    z = camera.position[2] + depth * (ahead * math.cos(yaw) - right * math.sin(yaw))

    lines = np.arange(size)
    fog = scene.fog[np.minimum(lines, size - 1 - lines).clip(max=size // 2 - 1)]
    is_harmful = (fog > HARMFUL) & (np.abs(lines - size // 2) > setting.safe_radius)
    opacity = (is_harmful * (110 + 6 * fog).clip(0, 185)).astype(np.uint8)
    # Fog grows outwards, so a tile has the thicker of its row's and its column's.
    mask = np.maximum(*(opacity.take(each.astype(np.int32), mode="clip") for each in (x, z)))
    picture = Image.fromarray(image)
    picture.paste(FOG_COLOUR, mask=Image.fromarray(mask * (depth < 0.999 * shot.far)))
    return np.array(picture)
