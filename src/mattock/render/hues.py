"""Colours as hue, saturation and value, each from 0 to 1, and chance for varying them."""

import math

from mattock.jit import inline, kernel
from mattock.jit.random import Generator, uniform

Colour = tuple[float, float, float]


@inline
def within(random: Generator, low: float, high: float) -> float:
    return low + (high - low) * uniform(random)


@inline
def stray(random: Generator, most: float) -> float:
    """Up to `most` either way, and more often little than much."""
    return most * (uniform(random) - uniform(random))


@inline
def factor(random: Generator, most: float) -> float:
    """From `1 / most` to `most`, and more often near 1."""
    return math.exp(stray(random, math.log(most)))


@kernel
def to_hsv(red: float, green: float, blue: float) -> Colour:
    """From channels of 0 to 255."""
    value = max(red, green, blue)
    chroma = value - min(red, green, blue)
    if chroma == 0:
        return 0.0, 0.0, value / 255
    if value == red:
        sixths = (green - blue) / chroma
    else:
        sixths = 2 + (blue - red) / chroma if value == green else 4 + (red - green) / chroma
    return sixths / 6, chroma / value, value / 255


@inline
def _dimming(sixths: float) -> float:
    turned = sixths - 6 * math.floor(sixths / 6)
    return max(min(turned, 4 - turned, 1.0), 0.0)


@kernel
def to_rgb(hue: float, saturation: float, value: float) -> Colour:
    """The hue wraps around, and the other two stop at 1."""
    brightest = 255 * min(value, 1.0)
    chroma = brightest * min(saturation, 1.0)
    return (
        brightest - chroma * _dimming(6 * hue + 5),
        brightest - chroma * _dimming(6 * hue + 3),
        brightest - chroma * _dimming(6 * hue + 1),
    )
