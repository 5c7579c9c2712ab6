"""Bilinear resizing, within one level of OpenCV's `INTER_LINEAR`."""

import functools
import threading

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.jit import Array, Pool, Struct, f32, i32, inline, kernel, u8
from mattock.jit.simd import LANES, Floats, Ints, floats, ints, load_floats, load_ints, store, store_rgb


class _Axis(Struct):
    """Each new pixel lies between an old one and the next."""

    starts: Pool[i32]  # the first one's offset in bytes
    shares: Pool[f32]  # the second one's weight


class _Plan(Struct):
    width: int
    old_row_bytes: int
    across: _Axis  # padded to whole vectors
    down: _Axis
    left: Pool[i32]  # the old pixels on both sides of each new one of a row, a word each
    right: Pool[i32]
    rows: Pool[f32]  # two old rows at the new width


@inline
def _word(row: Array[u8], at: int) -> int:
    return row[at] | row[at + 1] << 8 | row[at + 2] << 16 | row[at + 3] << 24  # compiles to one load


@kernel
def _pick(row: Array[u8], starts: Array[i32], left: Array[i32], right: Array[i32]) -> None:
    """A right pixel is the top of its word, so that nothing past the row's end is read."""
    for x in range(len(starts)):
        first, second = _word(row, starts[x]), _word(row, starts[x] + 2)
        left[x], right[x] = first, second


@inline
def _between(left: Ints, right: Ints, shift: int, share: Floats) -> Floats:
    start = floats(left >> shift & 255)
    return start + (floats(right >> shift + 8 & 255) - start) * share


@kernel
def _resize_row(plan: _Plan, old: Array[u8], new: Array[f32]) -> None:
    """Into a vector each of red, green and blue for every 16 pixels."""
    _pick(old, plan.across.starts, plan.left, plan.right)
    for x in range(0, plan.width, LANES):
        left, right, share = (
            load_ints(plan.left, x),
            load_ints(plan.right, x),
            load_floats(plan.across.shares, x),
        )
        for channel in range(3):
            store(new, 3 * x + LANES * channel, _between(left, right, 8 * channel, share))


@kernel
def _resize(plan: _Plan, old: Array[u8], new: Array[u8]) -> None:
    size, held = len(plan.rows) // 2, -1
    upper, lower = plan.rows[:size], plan.rows[size:]
    for y in range(len(plan.down.starts)):
        start, lower_share = plan.down.starts[y], plan.down.shares[y]
        if start == held + plan.old_row_bytes and held >= 0:  # the last lower row is this upper one
            upper, lower = lower, upper
        elif start != held:
            _resize_row(plan, old[start:], upper)
        if start != held:
            _resize_row(plan, old[start + plan.old_row_bytes :], lower)
        held = start
        for x in range(0, plan.width, LANES):
            colours = ints(0)
            for channel in range(3):
                at = 3 * x + LANES * channel
                above, below = load_floats(upper, at), load_floats(lower, at)
                colours |= ints(above + (below - above) * lower_share + 0.5) << 8 * channel
            store_rgb(new, 3 * (y * plan.width + x), colours)


def _lay_out(axis: _Axis, old: int, new: int, padded: int, stride: int) -> None:
    centres = np.clip((np.arange(padded) + 0.5) * old / new - 0.5, 0, old - 1)
    firsts = np.minimum(centres.astype(np.int32), old - 2)
    axis.starts.point_at(firsts * stride)
    axis.shares.point_at((centres - firsts).astype(np.float32))


@functools.lru_cache(maxsize=8)
def _plan(thread: int, old_width: int, old_height: int, width: int, height: int) -> _Plan:
    plan, padded = _Plan(width, 3 * old_width), -(-width // LANES) * LANES
    _lay_out(plan.across, old_width, width, padded, stride=3)
    _lay_out(plan.down, old_height, height, height, stride=3 * old_width)
    plan.left.resize(padded)
    plan.right.resize(padded)
    plan.rows.resize(2 * 3 * padded)
    return plan


def resize(image: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """A new RGB image of `(width, height)`."""
    (width, height), image = checks.image_size(size), np.ascontiguousarray(image)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise InputError(f"expected an RGB image of bytes, not {image.dtype} of shape {image.shape}")
    if checks.image_size(image.shape[1::-1]) == (width, height):
        return image.copy()
    for axis in 0, 1:
        if image.shape[axis] == 1:  # every pixel needs a next one
            image = image.repeat(2, axis)
    plan = _plan(threading.get_ident(), image.shape[1], image.shape[0], width, height)
    new = np.empty(3 * (width * height + LANES), np.uint8)  # the last vector may run over
    _resize(plan, Pool.over(image, u8), Pool.over(new, u8))
    return new[: 3 * width * height].reshape(height, width, 3)
