"""Frames and observations, as a page takes them."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock.recording import pixels
from mattock.recording.format import plain
from mattock.recording.pixels import Pixels

_EXACT_PIXELS = 128 * 128  # a frame this small is sent without loss, since it will be enlarged
_MOST_NUMBERS = 24


def packet(status: Mapping[str, Any], picture: bytes) -> bytes:
    """The length of the JSON as a little-endian uint32, the JSON, and the picture."""
    text = msgspec.json.encode(status, enc_hook=plain)
    return len(text).to_bytes(4, "little") + text + picture


def encode(frame: Pixels, exact: bool = False) -> bytes:
    file = io.BytesIO()
    if exact or frame.shape[0] * frame.shape[1] <= _EXACT_PIXELS:
        Image.fromarray(frame).save(file, "PNG", compress_level=1)
    else:
        Image.fromarray(frame).save(file, "JPEG", quality=88)
    return file.getvalue()


def show_observation(observation: Any, gray: bool = False, name: str | None = None) -> list[dict[str, str]]:
    """Each array as a picture or as text. The frames of a stack stand side by side, the oldest first."""
    if isinstance(observation, Mapping | tuple):
        parts = observation.items() if isinstance(observation, Mapping) else enumerate(observation)
        return [shown for key, part in parts for shown in show_observation(part, gray, str(key))]
    array = np.asarray(observation)
    name = name or ("image" if array.ndim >= 2 else "index" if array.ndim == 0 else "observation")
    shown = {"name": name, "shape": "×".join(map(str, array.shape))}
    if array.dtype == np.uint8 and array.ndim in (2, 3):
        frames = np.hstack(list(pixels.unstacked(pixels.video_for(array.shape, gray), array)))
        return [shown | {"picture": address_of(np.repeat(frames, 3 // frames.shape[2], axis=2))}]
    if array.ndim == 2 and name in ("depth", "labels"):
        return [shown | {"picture": address_of(_false_colours(array))}]
    return [shown | {"text": _numbers(array)}]


def show_action(action: Any, names: Sequence[str] | None = None) -> list[str]:
    """A discrete action's name, or the keys that are down."""
    if not isinstance(action, Mapping):
        return [names[int(action)] if names and np.ndim(action) == 0 else _numbers(np.asarray(action))]
    given = {key: np.asarray(value) for key, value in action.items()}
    return [
        key if value.size == 1 and value.item() == 1 else f"{key} {_numbers(value)}"
        for key, value in given.items()
        if value.dtype.kind not in "biuf" or value.any()
    ]


def address_of(frame: Pixels) -> str:
    return "data:image/png;base64," + base64.b64encode(encode(frame, exact=True)).decode()


def _false_colours(array: NDArray[Any]) -> Pixels:
    if array.dtype.kind == "f":
        return np.asarray(255 * (1 - array / max(array.max(), 1e-6)), np.uint8)
    return np.asarray(array[..., None].astype(np.int64) * (97, 57, 173) % 256, np.uint8)


def _numbers(array: NDArray[Any]) -> str:
    """Of a long array, the first entries that are not zero."""
    if array.dtype.kind not in "biuf":
        return str(array)[:200]
    values = array.ravel().astype(float)
    if len(values) <= _MOST_NUMBERS:
        return " ".join(f"{round(value, 2) + 0:g}" for value in values)
    filled = np.flatnonzero(values)
    first = [f"[{at}] {round(values[at], 2):g}" for at in filled[: _MOST_NUMBERS // 3]]
    return "  ".join(first) + f"  … {len(filled)} not zero" * (len(filled) > len(first)) or "all zero"
