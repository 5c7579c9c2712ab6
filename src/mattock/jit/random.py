"""Random numbers for kernels: SplitMix64 as a stream, and as a hash of a position."""

import numpy as np

from mattock.jit.functions import inline
from mattock.jit.layout import Struct

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class Generator(Struct):
    state: int


@inline
def scramble(value: int) -> int:
    """A bijection of 64-bit integers in which every bit of the input stirs every bit of the output."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def hash_position(seed: int, x: int, y: int, z: int) -> int:
    return scramble(seed ^ (x * 0x2545F4914F6CDD1D) ^ (y * 0x5851F42D4C957F2D) ^ (z * 0x14057B7EF767814F + 1))


@inline
def unit_interval(bits: int) -> float:
    """Random bits as a float in [0, 1)."""
    return (bits >> 11 & (1 << 53) - 1) * (1.0 / (1 << 53))


@inline
def next_bits(generator: Generator) -> int:
    generator.state = np.int64(np.uint64(generator.state) + np.uint64(_GOLDEN_RATIO))  # type: ignore[assignment]
    return scramble(generator.state)


@inline
def uniform(generator: Generator) -> float:
    return unit_interval(next_bits(generator))


@inline
def between(generator: Generator, low: int, high: int) -> int:
    """An integer from `low` to `high`, both included."""
    return low + ((next_bits(generator) >> 32 & 0xFFFFFFFF) * (high - low + 1) >> 32)
