"""The layout of a saved world: tables of compressed columns, in one sealed file."""

import zlib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.errors import FormatError
from mattock.sealing import Seal

FORMAT_VERSION = 1
MAX_FILE_BYTES = 2**31
_SEAL = Seal("a saved world", b"mattock world\n", FORMAT_VERSION)
_COMPRESSION = 3  # higher levels take twice as long on terrain


class Column(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One field of every row."""

    type: Literal["u1", "u2", "u4", "i1", "i2", "i4", "i8", "f4", "f8"]  # little-endian
    data: bytes  # zlib
    width: Annotated[int, msgspec.Meta(ge=1)] = 1  # values in a row
    names: list[str] | None = None  # if the values are ids: they index this


class Table(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[int, msgspec.Meta(ge=0)]
    columns: dict[str, Column]


class SavedMod(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: Annotated[str, msgspec.Meta(max_length=255)]
    path: Annotated[str, msgspec.Meta(max_length=4096)]
    memory: bytes = b""  # MessagePack


class Document(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    generator_version: int
    tables: dict[str, Table]
    mods: list[SavedMod] = []


def pack(values: NDArray[Any], names: list[str] | None) -> Column:
    """From `[row, place]`."""
    code: Any = "u1" if values.dtype == bool else values.dtype.str[1:]
    data = zlib.compress(np.ascontiguousarray(values, f"<{code}").data, _COMPRESSION)
    return Column(code, data, values.shape[1], names)


def unpack(column: Column, rows: int) -> NDArray[Any]:
    """Never inflates more than the rows should take."""
    dtype, inflater = np.dtype(f"<{column.type}"), zlib.decompressobj()
    size = rows * column.width * dtype.itemsize
    try:
        data = inflater.decompress(column.data, size + 1)
    except zlib.error as error:
        raise FormatError(f"its data is damaged ({error})") from None
    if len(data) != size or not inflater.eof or inflater.unused_data:
        raise FormatError(f"its data does not fit {rows:,} rows")
    return np.frombuffer(data, dtype).reshape(rows, column.width)


def write_document(path: Path, document: Document) -> None:
    _SEAL.write(path, document)


def read_document(path: Path) -> Document:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise FormatError(f"it has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
    return _SEAL.read(path, Document)
