"""Moves a batch's caches into large pages, so that going from world to world misses fewer addresses."""

import contextlib
import mmap
from collections.abc import Sequence

import numpy as np

from mattock.engine.cache import Cache
from mattock.jit import as_numpy


def use_large_pages(caches: Sequence[Cache]) -> None:
    """For empty caches of one size that will fill up, since a large page costs its memory all at once."""
    if not hasattr(mmap, "MADV_HUGEPAGE"):
        return
    for name in "columns", "slots", "faces":
        like = as_numpy(getattr(caches[0], name))
        if not len(like):
            continue
        memory = mmap.mmap(-1, len(caches) * like.nbytes, access=mmap.ACCESS_COPY)
        with contextlib.suppress(OSError):  # this Linux was built without them
            memory.madvise(mmap.MADV_HUGEPAGE)
        for cache, rows in zip(
            caches, np.frombuffer(memory, like.dtype).reshape(len(caches), -1), strict=True
        ):
            getattr(cache, name).point_at(rows)
