"""Checks of a setting and a scene, which may come from a file or from a user's own code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, EVENT_COLUMNS, ITEM_COLUMNS, Material
from mattock.mmo.scene import Scene, Setting

MAX_SIZE = 8192
ID, TEMPER, ROW, COLUMN = range(4)  # of an entity


def check_setting(setting: Setting) -> None:
    if not isinstance(setting, Setting):
        raise InputError(f"expected a Setting, as from env.realm.setting(), not a {type(setting).__name__}")
    size = checks.integer("a setting's size", setting.size, 2, MAX_SIZE)
    checks.integer("a setting's border", setting.border, 0, (size - 1) // 2)
    if not len(setting.names) == len(setting.teams) == len(setting.tasks):
        raise InputError("a setting needs as many teams and tasks as names")


def check_scene(setting: Setting, scene: Scene) -> None:
    if not isinstance(scene, Scene):
        raise InputError(f"expected a Scene, as from env.realm.scene(), not a {type(scene).__name__}")
    size, players = setting.size, len(setting.names)
    checks.integer("a scene's tick", scene.tick, 0, 2**31)
    _check_array("tiles", scene.tiles, np.uint8, size, size)
    _check_array("fog", scene.fog, np.float32, size // 2)
    _check_array("entities", scene.entities, np.int16, None, len(ENTITY_COLUMNS))
    _check_array("items", scene.items, np.int16, None, len(ITEM_COLUMNS))
    _check_array("attacks", scene.attacks, np.int16, None, 3)
    _check_array("events", scene.events, np.int16, None, len(EVENT_COLUMNS))
    _check_array("progress", scene.progress, np.float32, players)
    check_range("materials", scene.tiles, 0, len(Material) - 1)
    check_range("entities' rows and columns", scene.entities[:, ROW : COLUMN + 1], 0, size - 1)
    check_range("entities' ids", scene.entities[:, ID], -(2**15), players)
    check_range("styles of attack", scene.attacks[:, 2], 1, 3)
    if np.isnan(scene.fog).any():
        raise InputError("a scene's fog must be numbers, and it holds NaN")


def check_range(name: str, values: NDArray[Any], least: int, most: int) -> None:
    if values.size and not least <= values.min() <= values.max() <= most:
        found = values.min() if values.min() < least else values.max()
        raise InputError(f"a scene's {name} must be from {least:,} to {most:,}, not {found:,}")


def _check_array(name: str, array: Any, dtype: type[np.generic], *shape: int | None) -> None:
    is_array = isinstance(array, np.ndarray)
    fits = is_array and array.dtype == dtype and array.ndim == len(shape)
    if not fits or any(wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        found = f"{array.dtype} {array.shape}" if is_array else f"a {type(array).__name__}"
        raise InputError(f"a scene's {name} must be {np.dtype(dtype)} of shape ({wanted}), not {found}")
