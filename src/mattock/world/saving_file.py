"""The layout of a saved world: tables of compressed columns, in one checked file.

    signature, format version (4 bytes), CRC-32 of the rest (4 bytes), a `Document` as MessagePack

Every format version will keep the signature and the version where they are.
"""

import struct
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.errors import FormatError
from mattock.files import write_atomically

FORMAT_VERSION = 1
MAX_FILE_BYTES = 2**31
_SIGNATURE = b"mattock world\n"
_HEADER = struct.Struct(f"<{len(_SIGNATURE)}sII")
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
    body = msgspec.msgpack.encode(document)
    write_atomically(path, _HEADER.pack(_SIGNATURE, FORMAT_VERSION, zlib.crc32(body)) + body)


def read_document(path: Path) -> Document:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise FormatError(f"it has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if not _SIGNATURE.startswith(header[: len(_SIGNATURE)]):
            raise FormatError("it is not a saved world")
        if len(header) < _HEADER.size:
            raise FormatError("it is cut short")
        _, version, checksum = _HEADER.unpack(header)
        if version > FORMAT_VERSION:
            raise FormatError(
                f"its format is version {version}, and this release reads up to {FORMAT_VERSION}; "
                "upgrade mattock"
            )
        body = file.read()
    if not version or zlib.crc32(body) != checksum:
        raise FormatError("it is damaged or cut short: the checksum does not match")
    try:
        return msgspec.msgpack.decode(body, type=Document)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FormatError(f"it is damaged: {error}") from None
