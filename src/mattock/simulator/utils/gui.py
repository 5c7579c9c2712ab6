"""For `PlayCallback`'s `extra_draw_call`: each draws on `info["pov"]`."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from mattock.simulator.inner_env import Info

__all__ = ["CommandModeDrawCall", "PointDrawCall", "RecordDrawCall"]

_RED = 235, 60, 50


def PointDrawCall(info: Info, **kwargs: Any) -> Info:
    """The point of a `PointCallback`."""
    return info if info.get("point") is None else _with_dot(info, *info["point"])


def RecordDrawCall(info: Info, **kwargs: Any) -> Info:
    """A dot in the corner, while R has switched recording on."""
    return _with_dot(info, 16, 16) if info.get("R") else info


def CommandModeDrawCall(info: Info, **kwargs: Any) -> Info:
    """Draws nothing, since the page shows command mode itself."""
    return info


def _with_dot(info: Info, x: float, y: float) -> Info:
    picture = Image.fromarray(info["pov"])
    ImageDraw.Draw(picture).ellipse((x - 6, y - 6, x + 6, y + 6), _RED, "white", 2)
    return info | {"pov": np.array(picture)}
