"""Tileable 16×16 patterns, as shades: 1 to 5 in a texture's first palette, 6 to 10 in its second, 0 a hole.

Chance comes from a hash and arithmetic stays basic, so every machine and NumPy version paints the same.
"""

import functools
import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.content.schema import Texture

Shades = NDArray[np.float64]

SECOND = 5  # added to a shade to take it from the next palette
_ROW, _COLUMN = np.indices((16, 16))
_DEPTH = np.minimum(np.minimum(_ROW, 15 - _ROW), np.minimum(_COLUMN, 15 - _COLUMN))  # from the edge
_WRAPPED = np.minimum(np.arange(16), 16 - np.arange(16))


def _chance(texture: Texture, purpose: str) -> Shades:
    """Independent values from -1 to 1."""
    digest = hashlib.shake_128(f"{texture.seed} {purpose}".encode()).digest(256)
    return (np.frombuffer(digest, np.uint8).reshape(16, 16) - 127.5) / 128


@functools.cache
def _blend(span: int) -> Shades:
    """Weights that interpolate between every `span`th value. They are exact, since it is a power of two."""
    weights: Shades = np.maximum(1 - _WRAPPED[(_ROW - _COLUMN) % 16] / span, 0) * (_COLUMN % span == 0)
    return weights


def _clouds(texture: Texture, width: int, height: int) -> Shades:
    clouds: Shades = _blend(height) @ _chance(texture, "clouds") @ _blend(width).T
    return clouds - float(clouds.sum()) / 256


def _shifted(values: NDArray[Any], down: int, right: int) -> NDArray[Any]:
    return values[(_ROW - down) % 16, (_COLUMN - right) % 16]


def _highest(values: Shades, share: float) -> NDArray[np.bool_]:
    return np.asarray(values > np.sort(values, axis=None)[max(255 - int(share * 256), 0)])


def _tone(texture: Texture, variation: Shades) -> Shades:
    return np.minimum(np.maximum(texture.shade + texture.contrast * variation, 1), 5)


def noise(texture: Texture) -> Shades:
    """Soft blotches of `size` under a fine grain."""
    return _tone(texture, _clouds(texture, *texture.size) + 0.4 * _chance(texture, "grain"))


def patches(texture: Texture) -> Shades:
    """Blotches of `size` that cover `amount`, with holes between them."""
    cover = _clouds(texture, *texture.size) + 0.2 * _chance(texture, "edge")
    return _tone(texture, _chance(texture, "grain")) * _highest(cover, texture.amount)


def _cells(texture: Texture) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """For each texel, the nearest of some scattered points `size` apart, and the offset from that point."""
    width, height = texture.size
    rows, columns = (grid[::height, ::width].ravel() for grid in (_ROW, _COLUMN))
    jitter = [_chance(texture, axis).ravel()[: len(rows)] for axis in "xy"]
    columns = columns + rows // height % 2 * (width // 2) + np.rint(jitter[0] * width * 0.35).astype(np.intp)
    rows = rows + np.rint(jitter[1] * height * 0.35).astype(np.intp)
    down = (np.arange(16)[:, None] - rows + 8) % 16 - 8
    right = (np.arange(16)[:, None] - columns + 8) % 16 - 8
    cell = ((down * width)[:, None] ** 2 + (right * height)[None] ** 2).argmin(axis=2)
    return cell, down[_ROW, cell], right[_COLUMN, cell]


def cells(texture: Texture) -> Shades:
    """Rounded stones of `size`, lit from the top left, with dark joints."""
    cell, _, _ = _cells(texture)
    joint = (cell != _shifted(cell, -1, 0)) | (cell != _shifted(cell, 0, -1))
    lit = _shifted(joint, 1, 0)
    stone = 0.6 * _chance(texture, "tone").ravel()[cell] + 0.7 * lit + 0.2
    return _tone(texture, np.where(joint, -1.2, stone) + 0.25 * _chance(texture, "grain"))


def pebbles(texture: Texture) -> Shades:
    """Like `cells`, but packed without joints."""
    cell, down, _ = _cells(texture)
    return _tone(texture, _chance(texture, "tone").ravel()[cell] - down * (1.6 / texture.size[1]))


def leaves(texture: Texture) -> Shades:
    """Tufts of `size`, bright on top, with small holes over `amount` of the area and shadow above those."""
    cell, down, right = _cells(texture)
    gaps = _clouds(texture, 2, 2) + 0.3 * (np.abs(down) + np.abs(right)) + 0.3 * _chance(texture, "edge")
    # Against the surroundings, so that the holes spread evenly and do not run together.
    around = sum(_shifted(gaps, *step) for step in ((0, 2), (2, 0), (0, -2), (-2, 0)))
    holes = _highest(gaps - 0.25 * around, texture.amount)
    tone = 0.5 * _chance(texture, "tone").ravel()[cell] - 0.35 * down + 0.6 * _chance(texture, "grain")
    return _tone(texture, tone - 0.8 * _shifted(holes, -1, 0) + 0.5 * _shifted(holes, 1, 0)) * ~holes


def bricks(texture: Texture) -> Shades:
    """Courses of bricks of `size`, with mortar from the second palette."""
    width, height = texture.size
    course = _ROW // height
    along = (_COLUMN + course % 2 * (width // 2)) % 16
    grain = _chance(texture, "grain")
    brick = 0.5 * _chance(texture, "tone")[course, along // width] + 0.3 * grain
    brick += 0.7 * (_ROW % height == 0) + 0.3 * (along % width == 0) - 0.3 * (_ROW % height == height - 2)
    mortar = (_ROW % height == height - 1) | (along % width == width - 1)
    return np.where(mortar, SECOND + 2.5 + 0.4 * grain, _tone(texture, brick))


def planks(texture: Texture) -> Shades:
    board = _ROW // 4
    along = (_COLUMN + np.array([3, 11, 6, 14])[board]) % 16
    wood = 0.25 + 0.3 * _chance(texture, "tone")[board, 0] + 0.55 * _clouds(texture, 4, 1)
    wood += 0.4 * (_ROW % 4 == 0) - 0.7 * ((along == 2) & (_ROW % 4 == 1))
    return _tone(texture, np.where(_ROW % 4 == 3, wood * 0.5 - 1.3, np.where(along == 0, -0.9, wood)))


def bark(texture: Texture) -> Shades:
    """Upright ridges between wandering furrows."""
    wander = np.rint(1.6 * _clouds(texture, 4, 4)).astype(np.intp)
    across = (_COLUMN + wander) % 4
    return _tone(texture, np.array([-1.3, 0.8, 0.3, -0.1])[across] + 0.7 * _clouds(texture, 1, 4))


def rings(texture: Texture) -> Shades:
    """A sawn end, with a rim from the second palette."""
    corner = np.abs(_ROW - 7.5) == np.abs(_COLUMN - 7.5)
    ring = np.maximum(_DEPTH - corner, 0)
    grain = _chance(texture, "grain")
    wood = np.array([0, 0.9, 0.5, -0.6, 0.6, 0.3, -0.8, -0.8])[ring] + 0.2 * grain
    return np.where(ring == 0, SECOND + 2.7 + 0.7 * grain, _tone(texture, wood))


def fringe(texture: Texture) -> Shades:
    """A ragged band that hangs `amount` of the way down, with a dark edge."""
    length = np.rint(
        16 * texture.amount + 1.6 * _clouds(texture, 2, 16)[0] + 0.7 * _chance(texture, "tips")[0]
    )
    tone = 0.5 * _chance(texture, "grain") - 1.2 * (length - 1 <= _ROW)
    return np.where(length > _ROW, _tone(texture, tone), 0)


def frame(texture: Texture) -> Shades:
    """A bevelled border `amount` of the way to the centre, around a hole."""
    bevel = np.where(_ROW + _COLUMN < 15, 1.0, -1.0) * (_DEPTH == 0)
    return _tone(texture, bevel + 0.2 * _chance(texture, "grain")) * (8 * texture.amount > _DEPTH)


def cracks(texture: Texture) -> Shades:
    """Fractures from the centre, grown to `amount` of their length. One seed gives the same paths."""
    shades = np.zeros((16, 16))
    steps = round(9 * texture.amount)
    headings = ((-1, -0.35), (0.3, 1), (0.8, -0.8), (1, 0.45), (-0.75, 0.9), (-0.35, -1))
    for arm, ((down, right), sways) in enumerate(
        zip(headings, _chance(texture, "sway").tolist(), strict=False)
    ):
        row, column = 7.5, 7.5
        for step, sway in enumerate(sways[: steps + 1 if arm < 3 else max(2 * steps - 7, 0)]):
            if 0 <= row < 16 and 0 <= column < 16:
                shades[int(row), int(column)] = 1 if step < steps else 3
            if abs(down) > abs(right):
                row, column = row + down, column + min(max(right + sway, -1), 1)
            else:
                row, column = row + min(max(down + sway, -1), 1), column + right
    return shades


PATTERNS: dict[str, Callable[[Texture], Shades]] = {
    draw.__name__: draw
    for draw in (noise, patches, cells, pebbles, leaves, bricks, planks, bark, rings, fringe, frame, cracks)
}
