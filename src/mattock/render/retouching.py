"""Softens or sharpens a finished frame and bends its tones, where a world's light is randomised."""

from mattock.jit import Array, inline, kernel, u8
from mattock.jit.simd import LANES, Floats, floats, ints, load_ints, maximum, minimum, store
from mattock.render.canvas import Canvas
from mattock.render.lighting import Lighting


@inline
def _copy_with_margins(colours: Array[u8], copy: Array[u8], length: int) -> None:
    """One row, with its first and last pixels repeated."""
    for start in range(0, length, LANES):
        at = min(start, length - LANES)
        store(copy, 3 + at, load_ints(colours, at))
    for channel in range(3):
        copy[channel], copy[3 + length + channel] = colours[channel], colours[length - 3 + channel]


@inline
def _lifted(tones: Floats, lift: Floats) -> Floats:
    """A parabola through black and white, which costs far less than a power."""
    tones = minimum(maximum(tones, 0.0), 255.0)
    return tones + lift * tones * (255 - tones)


@kernel
def retouch(canvas: Canvas, lighting: Lighting, colours: Array[u8]) -> None:
    length, pitch, copy = 3 * canvas.width, 3 * (canvas.width + 2), canvas.unretouched[0:]
    if length < LANES:  # too narrow for a vector, and for anything to be seen
        return
    for y in range(canvas.height):
        _copy_with_margins(colours[y * length :], copy[y * pitch :], length)
    softness, lift = floats(lighting.softness), floats(lighting.lift / 255)
    for y in range(canvas.height):
        row = y * pitch + 3
        above, below = row - pitch * (y > 0), row + pitch * (y < canvas.height - 1)
        for start in range(0, length, LANES):
            at = min(start, length - LANES)
            own = load_ints(copy, row + at)
            around = load_ints(copy, row + at - 3) + load_ints(copy, row + at + 3)
            around += load_ints(copy, above + at) + load_ints(copy, below + at)
            tones = floats(own) + softness * floats(around - (own << 2))
            store(colours, y * length + at, ints(_lifted(tones, lift) + 0.5))
