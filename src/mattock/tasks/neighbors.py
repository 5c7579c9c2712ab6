"""Finds the tasks that are most alike, by their embeddings."""

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 256  # bounds the memory that a large curriculum takes


def nearest_neighbors(points: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """For each point, the indices of the `count` nearest others, in no order."""
    points = points - points.mean(axis=0)  # a model's embeddings share a large part, which costs precision
    lengths = np.square(points).sum(axis=1)
    nearest = np.empty((len(points), count), np.intp)
    for start in range(0, len(points) if count else 0, _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(points)))
        remoteness = lengths - 2 * points[rows] @ points.T  # the squared distance, less a constant a row
        remoteness[rows - start, rows] = np.inf
        nearest[rows] = remoteness.argpartition(count - 1, axis=1)[:, :count]
    return nearest
