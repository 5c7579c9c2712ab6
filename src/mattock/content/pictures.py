"""Reads PNG files of any size and colour type as 16×16 textures."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from mattock.content.schema import Picture
from mattock.errors import InputError

MAX_IMAGE_BYTES = 2**24
MAX_TOTAL_BYTES = 2**28  # of a pack or a mod
_MAX_WIDTH, _MAX_HEIGHT = 1024, 32_768  # an animation is a tall strip
_MAX_TOTAL_PIXELS = 2**28
_LEAST_SOLID_ALPHA = 100  # under a half, so that thin frames survive being reduced
_HOLE_SHADE = 0.6


def read_pictures(files: Mapping[str, bytes]) -> dict[str, Picture]:
    """By the names that errors should give. Every size is checked before any image is decoded."""
    pixels = 0
    for name, data in files.items():
        with _opened(name, data) as image:
            width, height = image.size
        if width > _MAX_WIDTH or height > _MAX_HEIGHT:
            raise InputError(
                f"{name}: it is {width:,}×{height:,} pixels, and the limit is {_MAX_WIDTH:,}×{_MAX_HEIGHT:,}"
            )
        if (pixels := pixels + width * height) > _MAX_TOTAL_PIXELS:
            raise InputError(f"{name}: with it, the images pass the limit of {_MAX_TOTAL_PIXELS:,} pixels")
    return {name: _picture(name, data) for name, data in files.items()}


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[Image.Image]:
    try:
        with PngImageFile(io.BytesIO(data)) as image:
            yield image
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{name}: it is not a PNG image, or is damaged ({error})") from None


def _picture(name: str, data: bytes) -> Picture:
    with _opened(name, data) as image:
        frame = image.crop((0, 0, image.width, min(image.size)))  # the first of an animation
        if frame.mode.startswith("I"):  # 16-bit gray, which Pillow would clip
            frame = Image.fromarray((np.asarray(frame) >> 8).astype(np.uint8))
        picture = np.array(frame.convert("RGBA").resize((16, 16), Image.Resampling.BOX))
    solid = picture[..., 3] >= _LEAST_SOLID_ALPHA
    picture[..., 3] = solid
    if solid.any():  # opaque blocks and distant foliage show the colour of a hole
        picture[~solid, :3] = _HOLE_SHADE * picture[solid, :3].mean(axis=0)
    return picture
