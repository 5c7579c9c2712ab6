"""The only place that knows Numba: plain-data structs, compiled functions, vectors and random numbers."""

from mattock.jit.compiler import prepare
from mattock.jit.functions import inline, kernel
from mattock.jit.layout import REFERENCE, Array, Pool, Struct, as_numpy, f32, i16, i32, u8, u16

__all__ = [
    "REFERENCE",
    "Array",
    "Pool",
    "Struct",
    "as_numpy",
    "f32",
    "i16",
    "i32",
    "inline",
    "kernel",
    "prepare",
    "u8",
    "u16",
]
