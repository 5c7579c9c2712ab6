"""Distances, and an embedding that tells functions apart."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["get_hash_embedding", "linf", "linf_single"]


def linf(pos1: ArrayLike, pos2: ArrayLike) -> Any:
    """The Chebyshev distance between positions, or between rows of them."""
    return np.abs(np.subtract(pos1, pos2)).max(axis=-1)


def linf_single(pos1: Sequence[int], pos2: Sequence[int]) -> int:
    return max(abs(pos1[0] - pos2[0]), abs(pos1[1] - pos2[1]))


def get_hash_embedding(func: Callable[..., Any], embed_dim: int) -> NDArray[np.float16]:
    """Sixteen standardised numbers from a digest of the function's source, then zeros."""
    return embed_digest(inspect.getsource(func), embed_dim)


def embed_digest(text: str, embed_dim: int) -> NDArray[np.float16]:
    values = np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u2")
    embedding = np.zeros(max(embed_dim, len(values)), np.float16)
    embedding[: len(values)] = (values - values.mean()) / values.std()
    return embedding[:embed_dim]
