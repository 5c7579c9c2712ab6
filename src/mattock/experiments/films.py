"""What a video shows of a world: one player from behind, or several from above and through their own eyes."""

import colorsys
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from mattock.experiments.panels import GAP, SHADE, badge
from mattock.experiments.tracking import TICKS_PER_MOMENT, Floats, Moment, camera_axes, plan_cameras
from mattock.world import Camera, World

_SUPERSAMPLING = 2
_OVERVIEW_YAW, _OVERVIEW_PITCH, _OVERVIEW_FOV = 200.0, 52.0, 50.0
_WIDEST_OVERVIEW = 28.0  # from the middle, in blocks; anyone further shows only in their own view
_LABEL_HEIGHT = 2.6


def _photograph(
    world: World, size: tuple[int, int], camera: Camera | None, player: int = 0, far: float = 64
) -> Image.Image:
    large = size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING
    pixels = world.render(large, player=player, camera=camera, view_distance=far)
    return Image.fromarray(pixels).reduce(_SUPERSAMPLING)


class SoloFilm:
    def __init__(self, moments: Sequence[Moment], size: tuple[int, int]) -> None:
        plan = plan_cameras(moments, aspect=size[0] / size[1])
        self._size, self._cameras = size, (camera for camera in plan for _ in range(TICKS_PER_MOMENT))

    def shoot(self, world: World, scores: Floats) -> Image.Image:
        return _photograph(world, self._size, next(self._cameras, None))


def feet_of(world: World) -> Floats:
    return np.array([player.position for player in world.players])


class CrowdFilm:
    """A still overview of everywhere that the players will go, and beside it a tile for each of them."""

    def __init__(self, places: Sequence[Floats], size: tuple[int, int]) -> None:
        (width, height), players = size, len(places[0])
        self._columns = 1 if players < 4 else math.ceil(math.sqrt(players))
        rows = math.ceil(players / self._columns)
        self._size, self._overview = size, (width * 11 // 20, height)
        self._tile = (width - self._overview[0]) // self._columns, (height + GAP) // rows

        points = np.concatenate(places)
        points = points[np.linalg.norm(points - points[0], axis=1) <= 2 * _WIDEST_OVERVIEW]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2 + (0, 1, 0)
        radius = min(np.linalg.norm(points - middle, axis=1).max() + 2, _WIDEST_OVERVIEW)
        self._focal = height / 2 / math.tan(math.radians(_OVERVIEW_FOV / 2))
        self._axes = camera_axes(np.array([_OVERVIEW_YAW]), np.array([_OVERVIEW_PITCH]))[0]
        eye = middle - self._axes[0] * radius * self._focal / (min(self._overview) / 2)
        self._camera = Camera(tuple(eye), _OVERVIEW_YAW, _OVERVIEW_PITCH, _OVERVIEW_FOV)

    def shoot(self, world: World, scores: Floats) -> Image.Image:
        frame, overview = (
            Image.new("RGB", self._size, SHADE),
            _photograph(world, self._overview, self._camera, far=128),
        )
        text_size = max(self._size[1] // 36, 8)
        inner = max(self._tile[0] - GAP, 1), max(self._tile[1] - GAP, 1)
        for index, feet in enumerate(feet_of(world)):
            red, green, blue = (
                round(255 * part) for part in colorsys.hsv_to_rgb(index / len(scores) + 0.5, 0.55, 1)
            )
            ahead, right, up = self._axes @ (feet + np.array((0, _LABEL_HEIGHT, 0)) - self._camera.position)
            if ahead > 1:
                label = badge(str(index), text_size, (red, green, blue))
                left = (overview.width - label.width) / 2 + self._focal * right / ahead
                top = overview.height / 2 - label.height - self._focal * up / ahead
                overview.paste(label, (round(left), round(top)), label)
            tile = _photograph(world, inner, None, index)
            label = badge(f"{index}:  score {round(scores[index], 1):g}", text_size, (red, green, blue))
            tile.paste(label, (GAP, tile.height - label.height - GAP), label)
            row, column = divmod(index, self._columns)
            frame.paste(tile, (overview.width + GAP + column * self._tile[0], row * self._tile[1]))
        frame.paste(overview)
        return frame
