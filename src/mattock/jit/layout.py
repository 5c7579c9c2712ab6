"""Plain data declared as annotated classes, and read the same way by Python, NumPy and kernels.

    class Player(Struct):
        body: Body                                # nested in place
        health: f32                               # `int` and `float` are 64 bits
        inventory: Annotated[Array[Stack], 36]    # fixed length, in place
        trail: Pool[Vec3]                         # held elsewhere; Python can resize it
        rules: Annotated[Rules, REFERENCE]        # shared with others

A struct is a `ctypes.Structure` with a matching NumPy `dtype`. A kernel receives only its address, so a
call costs the same however much state there is.
"""

import ctypes
import functools
import mmap
from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Self,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

u8 = Annotated[int, ctypes.c_uint8]
u16 = Annotated[int, ctypes.c_uint16]
i16 = Annotated[int, ctypes.c_int16]
i32 = Annotated[int, ctypes.c_int32]
f32 = Annotated[float, ctypes.c_float]
REFERENCE = "reference"

_BUILTINS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}


class Array(Generic[T]):
    """Values side by side. Kernels take no negative index, and check no bounds unless asked to."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: slice) -> "Array[T]": ...
        def __getitem__(self, index: int | slice) -> "T | Array[T]": ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...


class Pool(Array[T]):
    """An array that lives outside its struct. Views of it go stale when it is resized."""

    if TYPE_CHECKING:
        array: NDArray[Any]

        def point_at(self, array: NDArray[Any]) -> None: ...
        def resize(self, length: int, keep: int = 0) -> None: ...

    @staticmethod
    def over(array: NDArray[Any], element: Any) -> "Pool[Any]":
        """A NumPy array as an argument for a kernel. The memory is shared."""
        pool: Pool[Any] = _pool_type(ctype_of(element))()
        pool.point_at(array)
        return pool


class PoolStorage(ctypes.Structure):
    _fields_ = (("address", ctypes.c_void_p), ("length", ctypes.c_int64), ("array", ctypes.py_object))
    element: ClassVar[Any]

    def point_at(self, array: NDArray[Any]) -> None:
        if array.dtype != dtype_of(self.element) or not array.flags.c_contiguous:
            raise TypeError(f"expected a contiguous array of {dtype_of(self.element)}, got {array.dtype}")
        self.address, self.length, self.array = array.ctypes.data, array.size, array.reshape(-1)

    def resize(self, length: int, keep: int = 0) -> None:
        """Move to zeroed memory for `length` elements, carrying over the first `keep`."""
        grown = zeros(length, self.element)
        if keep:
            grown[:keep] = self.array[:keep]
        self.point_at(grown)

    def __len__(self) -> int:
        return int(self.length)

    def __getitem__(self, index: int) -> Any:
        if not 0 <= index < self.length:
            raise IndexError(f"index {index} is outside a pool of {self.length}")
        if issubclass(self.element, Struct):
            return self.element.from_buffer(self.array, index * ctypes.sizeof(self.element))
        return self.array[index].item()

    def __setitem__(self, index: int, value: Any) -> None:
        self.array[index] = as_numpy(value) if isinstance(value, Struct) else value


class StructMeta(type(ctypes.Structure)):  # type: ignore[misc]
    def __init__(cls, *args: Any) -> None:
        super().__init__(*args)
        if hints := get_type_hints(cls, include_extras=True):
            fields = {name: ctype_of(hint) for name, hint in hints.items()}
            cls._fields_ = list(fields.items())
            cls.dtype = np.dtype([(name, dtype_of(field)) for name, field in fields.items()], align=True)
            assert cls.dtype.itemsize == ctypes.sizeof(cls)


if TYPE_CHECKING:

    class Struct:
        dtype: ClassVar[np.dtype[np.void]]

        def __init__(self, *values: Any, **fields: Any) -> None: ...
        def __bytes__(self) -> bytes: ...
        @classmethod
        def from_buffer_copy(cls, data: bytes) -> Self: ...

else:

    class Struct(ctypes.Structure, metaclass=StructMeta):
        """Starts zeroed. One made inside a kernel is on the stack, and must not be returned."""


@functools.cache
def ctype_of(hint: Any) -> Any:
    """How an annotation is stored."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        inner, detail = arguments
        if detail == REFERENCE:
            return ctypes.POINTER(inner)
        return ctype_of(get_args(inner)[0]) * detail if isinstance(detail, int) else detail
    if origin in (Array, Pool):
        return _pool_type(ctype_of(arguments[0]))
    return _BUILTINS.get(hint, hint)


@functools.cache
def dtype_of(ctype: Any) -> np.dtype[Any]:
    if issubclass(ctype, Struct):
        return ctype.dtype  # type: ignore[no-any-return]
    if issubclass(ctype, ctypes.Array):
        return np.dtype((dtype_of(ctype._type_), ctype._length_))
    if issubclass(ctype, (PoolStorage, ctypes._Pointer)):
        return np.dtype((np.intp, ctypes.sizeof(ctype) // np.dtype(np.intp).itemsize))
    return np.dtype(ctype)  # type: ignore[no-any-return]


@functools.cache
def describe(ctype: Any) -> str:
    """Everything about a type's layout that compiled code depends on."""
    if issubclass(ctype, Struct):
        return (
            f"{ctype.__name__}({', '.join(f'{name}: {describe(field)}' for name, field in ctype._fields_)})"
        )
    if issubclass(ctype, PoolStorage):
        return f"{describe(ctype.element)}[]"
    if issubclass(ctype, (ctypes.Array, ctypes._Pointer)):
        return f"{describe(ctype._type_)}[{getattr(ctype, '_length_', '*')}]"
    return str(np.dtype(ctype))


def as_numpy(data: Struct | Array[Any]) -> NDArray[Any]:
    """A writable NumPy view of a struct (with no axes) or of an array."""
    if isinstance(data, PoolStorage):
        return data.array if data.length else np.zeros(0, dtype_of(data.element))
    return np.ndarray((), dtype_of(type(data)), buffer=data)  # type: ignore[arg-type]


def refer(owner: Struct, field: str, target: Struct) -> None:
    """Set a `REFERENCE` field. The owner keeps the target alive."""
    setattr(owner, field, ctypes.pointer(target))


def zeros(length: int, element: Any) -> NDArray[Any]:
    """Zeroed and aligned for vectors. A large array costs memory only where it has been written."""
    dtype = dtype_of(ctype_of(element))
    size = length * dtype.itemsize
    if size >= 1 << 16:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype)


@functools.cache
def _pool_type(element: Any) -> Any:
    return type(f"Pool[{element.__name__}]", (PoolStorage,), {"element": element})
