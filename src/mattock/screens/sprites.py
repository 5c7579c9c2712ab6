"""Pictures that are ready to lay over a frame, and the kernels that do so."""

import ctypes
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mattock.jit import Array, Pool, Struct, i32, inline, kernel, u8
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
    spans: Pool[i32]  # the columns at which each row starts and stops showing
    x: int  # of its top left corner, from where it is put
    y: int


@inline
def _blend_row(pixels: Array[u8], colours: Array[u8], clearness: Array[u8], length: int, light: int) -> None:
    whole = length - length % LANES
    for at in range(0, whole, LANES):
        under = load_ints(pixels, at) * (load_ints(clearness, at) + 1)
        store(pixels, at, (load_ints(colours, at) * light + under) >> 8)
    for at in range(whole, length):
        pixels[at] = (colours[at] * light + pixels[at] * (clearness[at] + 1)) >> 8


@kernel
def blend(target: Surface, layer: Layer, x: int, y: int, light: int) -> None:
    x, y, width = x + layer.x, y + layer.y, layer.colours.width
    for row in range(max(-y, 0), min(layer.colours.height, target.height - y)):
        left, right = max(layer.spans[2 * row], -x), min(layer.spans[2 * row + 1], target.width - x)
        if left < right:
            source, to = 3 * (row * width + left), 3 * ((y + row) * target.width + x + left)
            colours, clearness = layer.colours.pixels[source:], layer.clearness.pixels[source:]
            _blend_row(target.pixels[to:], colours, clearness, 3 * (right - left), light)


@kernel
def darken(target: Surface) -> None:
    """To a half."""
    pixels = target.pixels[: len(target.pixels)]
    for at in range(len(pixels)):
        pixels[at] >>= 1


KERNELS = (blend, darken)


def point_at_image(surface: Surface, image: NDArray[np.uint8]) -> None:
    """At a writable, contiguous image of the surface's size. `Pool.over` would cost more than the drawing."""
    surface.pixels.address = ctypes.addressof(ctypes.c_char.from_buffer(image))  # type: ignore[attr-defined, arg-type]


def surface_over(image: NDArray[np.uint8]) -> Surface:
    return Surface(Pool.over(image, u8), image.shape[1], image.shape[0])


class Sprite:
    __slots__ = ("_planes", "layer")

    def __init__(self, planes: NDArray[np.uint8], spans: NDArray[np.int32], x: int, y: int) -> None:
        self._planes, self.layer = planes, Layer(*map(surface_over, planes), Pool.over(spans, i32), x, y)

    @classmethod
    def of(cls, picture: Image.Image, scale: int = 1, x: int = 0, y: int = 0) -> Self:
        """From RGBA, cut down to what shows. `x` and `y` are scaled too."""
        left, top, right, bottom = picture.getbbox() or (0, 0, 1, 1)
        picture = picture.crop((left, top, right, bottom))
        picture = picture.resize((picture.width * scale, picture.height * scale), Image.Resampling.NEAREST)
        *colours, opacity = picture.convert("RGBa").split()
        planes = np.stack([np.asarray(Image.merge("RGB", bands)) for bands in (colours, [opacity] * 3)])
        np.invert(planes[1], out=planes[1])
        shows = np.asarray(opacity) > 0
        starts, stops = shows.argmax(axis=1), picture.width - shows[:, ::-1].argmax(axis=1)
        stops = np.minimum(stops + (starts - stops) % LANES, picture.width)  # whole vectors are quicker
        spans = np.stack([starts, stops * shows.any(axis=1)], axis=1, dtype=np.int32)
        return cls(planes, spans, (x + left) * scale, (y + top) * scale)

    def copy(self) -> Self:
        return type(self)(self._planes.copy(), self.layer.spans.array, self.layer.x, self.layer.y)

    def draw(self, frame: Surface, x: int, y: int) -> None:
        blend(frame, self.layer, x, y, FULL)

    def add(self, other: "Sprite", x: int, y: int) -> None:
        """Lay another over this one, within its outline."""
        own = self.layer
        blend(own.colours, other.layer, x - own.x, y - own.y, FULL)
        blend(own.clearness, other.layer, x - own.x, y - own.y, 0)
