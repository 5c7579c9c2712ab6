"""Draws scenes in 3D. A tile is one block: x is its column, and z its row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock import checks
from mattock.mmo.diorama.cast import Cast
from mattock.mmo.diorama.director import Director
from mattock.mmo.diorama.haze import add_fog
from mattock.mmo.diorama.land import Land
from mattock.mmo.diorama.stage import Stage
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.scene_checks import check_scene, check_setting
from mattock.mmo.scene_fog import fog_by_line

__all__ = ["Diorama"]

_MOST_SMOOTHED = 1920 * 1080  # pixels


class Diorama:
    """For the scenes of one episode. Given them in order, it moves its camera smoothly."""

    def __init__(self, setting: Setting) -> None:
        check_setting(setting)
        self.setting, self._stage = setting, Stage()
        self._land, self._cast = Land(self._stage, setting), Cast(self._stage, setting)
        self._director = Director(setting)

    def draw(
        self, scene: Scene, size: tuple[int, int] = (640, 360), follow: int | None = None
    ) -> NDArray[np.uint8]:
        """An RGB image of `(width, height)`: the wide view, or a close one of the agent with that id."""
        width, height = checks.image_size(size)
        if follow is not None:
            follow = checks.integer("follow", follow, 1, len(self.setting.names))
        check_scene(self.setting, scene)
        shot = self._director.shoot(scene, follow, width / height)
        self._land.build(scene.tiles, shot.rows, shot.columns)
        self._cast.place(scene, shot)
        # Tiles a few pixels wide would shimmer, so a frame is drawn at twice the size.
        scale = 2 if width * height <= _MOST_SMOOTHED else 1
        is_foggy = bool((fog := fog_by_line(self.setting, scene)).any())
        large, depth = self._stage.photograph(shot, (scale * width, scale * height), is_foggy)
        image: NDArray[Any] = np.array(Image.fromarray(large).reduce(scale))
        return add_fog(image, depth[::scale, ::scale], shot, fog) if is_foggy else image
