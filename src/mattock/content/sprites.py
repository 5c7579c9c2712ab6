"""Reads pictures typed as text into the same shades that patterns give."""

import functools

import numpy as np

from mattock.content.patterns import SECOND, Shades
from mattock.errors import InputError

_SYMBOLS = ".12345abcdeABCDE"  # a hole, then dark to light in each of three palettes
_TO_SHADES = bytes.maketrans(_SYMBOLS.encode(), bytes(range(len(_SYMBOLS))))


@functools.cache
def sprite_shades(text: str, fit: str) -> Shades:
    """Rows are separated by white space. One that ends in | goes on as its own mirror image."""
    rows = [row[:-1] + row[-2::-1] if row.endswith("|") else row for row in text.split()]
    if strange := set("".join(rows)) - set(_SYMBOLS):
        raise InputError(f"a sprite cannot hold {min(strange)!r}; use {_SYMBOLS}")
    height, width = len(rows), max(map(len, rows), default=0)
    if not 0 < max(height, width) <= 16 or min(map(len, rows)) != width:
        raise InputError(f"a sprite must be a rectangle up to 16×16, but has rows of {[*map(len, rows)]}")
    drawn = np.frombuffer("".join(rows).encode().translate(_TO_SHADES), np.uint8).reshape(height, width)

    steps = np.arange(16)
    if fit == "tile":
        return drawn[steps[:, None] % height, steps % width].astype(np.float64)
    if fit == "stretch":
        return drawn[steps[:, None] * height // 16, steps * width // 16].astype(np.float64)
    shades = np.zeros((16, 16))
    top, left = (16 - height) // (2 if fit == "icon" else 1), (16 - width) // 2
    shades[top : top + height, left : left + width] = drawn
    return _outlined(shades) if fit == "icon" else shades


def _outlined(shades: Shades) -> Shades:
    """Edged with the darkest shade of whichever palette is next to the edge, to stand out on any ground."""
    padded = np.zeros((18, 18))
    padded[1:-1, 1:-1] = shades
    beside = np.maximum.reduce([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    return np.where((shades == 0) & (beside > 0), (beside - 1) // SECOND * SECOND + 1, shades)
