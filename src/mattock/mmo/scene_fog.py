"""Where a scene's fog does harm."""

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.scene import Scene, Setting

_HARMFUL = 0.5


def fog_by_ring(setting: Setting, scene: Scene) -> NDArray[np.float32]:
    """By distance from the array's edge, and 0 where it does no harm.

    The land's last row and column lie in fog from the start, but that harms only once the fog has moved.
    """
    has_set_in = scene.fog[min(setting.border, len(scene.fog) - 1)] > 0
    return np.where(has_set_in & (scene.fog > _HARMFUL), np.minimum(scene.fog, 2**15), 0).astype(np.float32)


def fog_by_line(setting: Setting, scene: Scene) -> NDArray[np.float32]:
    """By row, or by column. Fog grows outwards, so a tile has the thicker of its row's and its column's."""
    size, lines = setting.size, np.arange(setting.size)
    fog = fog_by_ring(setting, scene).take(np.minimum(lines, size - 1 - lines), mode="clip")
    fog[np.abs(lines - size // 2) <= setting.safe_radius] = 0
    return np.asarray(fog)
