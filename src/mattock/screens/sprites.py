"""Pictures that are ready to lay over a frame, and the kernels that do so."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock.jit import Pool, Struct, inline, kernel, u8
from mattock.jit.simd import LANES, load_ints, store

FULL = 256  # light


class Surface(Struct):
    pixels: Pool[u8]  # rows of red, green and blue
    width: int
    height: int


class Layer(Struct):
    """Both planes have a byte for each byte of a frame, so that blending need not know of pixels."""

    colours: Surface  # multiplied by their opacity
    clearness: Surface


@inline
def _blended(under: int, colour: int, clearness: int, light: int) -> int:
    return (colour * light + under * (clearness + 1)) >> 8


@kernel
def _blend(target: Surface, layer: Layer, x: int, y: int, light: int) -> None:
    width, pixels = layer.colours.width, target.pixels
    colours, clearness = layer.colours.pixels, layer.clearness.pixels
    left = max(-x, 0)
    length = 3 * (min(width, target.width - x) - left)
    whole = length - length % LANES
    for row in range(max(-y, 0), min(layer.colours.height, target.height - y) if length > 0 else 0):
        source, to = 3 * (row * width + left), 3 * ((y + row) * target.width + x + left)
        for at in range(0, whole, LANES):
            under = load_ints(pixels, to + at) * (load_ints(clearness, source + at) + 1)
            store(pixels, to + at, (load_ints(colours, source + at) * light + under) >> 8)
        for at in range(whole, length):
            pixels[to + at] = _blended(pixels[to + at], colours[source + at], clearness[source + at], light)


@kernel
def darken(target: Surface) -> None:
    """To a half."""
    pixels = target.pixels[: len(target.pixels)]
    for at in range(len(pixels)):
        pixels[at] >>= 1


KERNELS = (_blend, darken)


class Sprite:
    """It is drawn with its top left corner `(x, y)` from where it is put."""

    __slots__ = ("_layer", "_planes", "height", "width", "x", "y")

    def __init__(self, planes: NDArray[np.uint8], x: int = 0, y: int = 0) -> None:
        self._planes, self.x, self.y = planes, x, y
        _, self.height, self.width, _ = planes.shape
        self._layer = Layer(*(Surface(Pool.over(plane, u8), self.width, self.height) for plane in planes))

    @classmethod
    def of(cls, picture: Image.Image, scale: int = 1, x: int = 0, y: int = 0) -> Self:
        """From RGBA, cut down to what shows. `x` and `y` are scaled too."""
        left, top, right, bottom = picture.getbbox() or (0, 0, 1, 1)
        picture = picture.crop((left, top, right, bottom))
        picture = picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.NEAREST)
        *colours, opacity = picture.convert("RGBa").split()
        planes = np.stack([Image.merge("RGB", colours), Image.merge("RGB", [opacity] * 3)])
        np.invert(planes[1], out=planes[1])
        return cls(planes, (x + left) * scale, (y + top) * scale)

    def copy(self) -> Self:
        return type(self)(self._planes.copy(), self.x, self.y)

    def draw(self, frame: Surface, x: int, y: int, light: int = FULL) -> None:
        _blend(frame, self._layer, x + self.x, y + self.y, light)

    def add(self, other: "Sprite", x: int, y: int) -> None:
        """Lay another over this one."""
        other.draw(self._layer.colours, x - self.x, y - self.y)
        other.draw(self._layer.clearness, x - self.x, y - self.y, light=0)
