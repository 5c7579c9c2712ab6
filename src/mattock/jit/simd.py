"""Vectors of 16 lanes, and a few other machine instructions, for use inside kernels.

LLVM maps a vector to one AVX-512 register, two AVX2 ones or
four NEON ones. Scalars broadcast. Python cannot call these: the bodies exist for mypy and the reader.
"""

# mypy: disable-error-code="empty-body"

from typing import Any, Self, TypeVar

from mattock.jit import vector_lowering as lower
from mattock.jit.layout import Array
from mattock.jit.vector_lowering import LANES, instruction

__all__ = ["LANES"]


class Mask:
    numba_type = lower.MASK

    def __and__(self, other: "Mask") -> "Mask": ...
    def __or__(self, other: "Mask") -> "Mask": ...
    def __invert__(self) -> "Mask": ...


class _Numbers:
    def __add__(self, other: Self | float) -> Self: ...
    def __radd__(self, other: float) -> Self: ...
    def __sub__(self, other: Self | float) -> Self: ...
    def __rsub__(self, other: float) -> Self: ...
    def __mul__(self, other: Self | float) -> Self: ...
    def __rmul__(self, other: float) -> Self: ...
    def __lt__(self, other: Self | float) -> Mask: ...
    def __le__(self, other: Self | float) -> Mask: ...
    def __gt__(self, other: Self | float) -> Mask: ...
    def __ge__(self, other: Self | float) -> Mask: ...
    def __eq__(self, other: Self | float) -> Mask: ...  # type: ignore[override]
    def __ne__(self, other: Self | float) -> Mask: ...  # type: ignore[override]


class Floats(_Numbers):
    """Sixteen 32-bit floats."""

    numba_type = lower.FLOATS

    def __truediv__(self, other: Self | float) -> Self: ...
    def __rtruediv__(self, other: float) -> Self: ...


class Ints(_Numbers):
    """Sixteen 32-bit integers that wrap. `>>` shifts zeros in."""

    numba_type = lower.INTS

    def __and__(self, other: Self | int) -> Self: ...
    def __or__(self, other: Self | int) -> Self: ...
    def __xor__(self, other: Self | int) -> Self: ...
    def __lshift__(self, other: Self | int) -> Self: ...
    def __rshift__(self, other: Self | int) -> Self: ...
    def __rrshift__(self, other: int) -> Self: ...


V = TypeVar("V", Floats, Ints)


@instruction(lower.lane_numbers)
def lane_numbers() -> Ints:
    """0, 1, ... 15."""


@instruction(lower.convert(lower.FLOATS))
def floats(value: Ints | float) -> Floats:
    """Convert each lane, or repeat a scalar."""


@instruction(lower.convert(lower.INTS))
def ints(value: Floats | int) -> Ints:
    """Truncate each lane towards zero, or repeat a scalar."""


@instruction(lower.reinterpret(lower.INTS))
def float_bits(value: Floats) -> Ints: ...


@instruction(lower.reinterpret(lower.FLOATS))
def from_float_bits(value: Ints) -> Floats: ...


@instruction(lower.select)
def select(mask: Mask, chosen: V | float, otherwise: V | float) -> V:
    """At least one of the two values must be a vector."""


@instruction(lower.extreme("<"))
def minimum(a: V, b: V | float) -> V: ...


@instruction(lower.extreme(">"))
def maximum(a: V, b: V | float) -> V: ...


@instruction(lower.math("fabs"))
def absolute(value: Floats) -> Floats: ...


@instruction(lower.math("sqrt"))
def square_root(value: Floats) -> Floats: ...


@instruction(lower.math("floor"))
def round_down(value: Floats) -> Floats: ...


@instruction(lower.math("ceil"))
def round_up(value: Floats) -> Floats: ...


@instruction(lower.rough_multiply_add)
def rough_multiply_add(values: Floats, factor: float, addend: Floats) -> Floats:
    """One instruction where the CPU has it. The last bit depends on that, so no result may."""


@instruction(lower.reduction("fmin"))
def smallest(value: Floats) -> float: ...


@instruction(lower.reduction("fmax"))
def largest(value: Floats) -> float: ...


@instruction(lower.mask_bits)
def bits(mask: Mask) -> int:
    """Bit i is set where lane i is; zero means no lane."""


@instruction(lower.load(lower.FLOATS))
def load_floats(array: Array[float], index: int) -> Floats: ...


@instruction(lower.load(lower.INTS))
def load_ints(array: Array[int], index: int) -> Ints:
    """Narrower elements are widened."""


@instruction(lower.store)
def store(array: Array[Any], index: int, value: Floats | Ints) -> None:
    """Integers are narrowed to fit the elements."""


@instruction(lower.store_rgb)
def store_rgb(array: Array[int], index: int, colours: Ints) -> None:
    """Write the low three bytes of each lane: 48 bytes in all."""


@instruction(lower.gather)
def gather(array: Array[int], indices: Ints) -> Ints:
    """`array[indices]`, for 32-bit elements. Several times slower than a load."""


@instruction(lower.permute)
def permute(table: V, indices: Ints) -> V:
    """`table[indices & 15]`."""


@instruction(lower.lowest_bit)
def lowest_bit(value: int) -> int:
    """The position of the lowest set bit of a value that is not zero."""


@instruction(lower.fetch_and_add)
def fetch_and_add(array: Array[int], index: int, amount: int) -> int:
    """Add atomically, and return the value from before."""


@instruction(lower.prefetch)
def prefetch(array: Array[Any], index: int) -> None:
    """Start fetching an element from memory. Any index is safe."""


@instruction(lower.load_tile)
def load_tile(array: Array[float], index: int, pitch: int) -> Floats:
    """Read four rows of four, `pitch` elements apart."""


@instruction(lower.store_tile)
def store_tile(array: Array[Any], index: int, pitch: int, value: Floats | Ints) -> None:
    """Write the lanes as four rows of four, `pitch` elements apart."""
