"""The `gray` and `frame_stack` options in NumPy, for frames that do not come from the stepping kernel."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

_LUMA = np.array([77, 150, 29], np.uint32)  # of ITU-R 601, in 256ths


def in_gray(frames: Pixels) -> Pixels:
    return np.asarray((frames @ _LUMA + 128)[..., None] >> 8, np.uint8)


def push_frame(stack: Pixels, newest: Pixels, is_first: bool) -> None:
    """A pixel's channels run from the oldest frame to the newest. An episode's first frame fills them all."""
    channels = newest.shape[-1]
    if is_first:
        stack[:] = np.tile(newest, stack.shape[-1] // channels)
    else:
        stack[..., :-channels], stack[..., -channels:] = stack[..., channels:].copy(), newest


def newest_in_rgb(stack: Pixels, gray: bool) -> Pixels:
    """Of one stack, or of a batch of them. It may be a view."""
    return stack[..., -1:].repeat(3, axis=-1) if gray else stack[..., -3:]
