"""A document in one checked file: a signature, the format's version, a CRC-32 of the rest, and MessagePack.

Every version of a format keeps the signature and the version (4 bytes, like the CRC) where they are.
"""

import struct
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from mattock.errors import FormatError
from mattock.files import write_atomically

T = TypeVar("T")


class Seal:
    def __init__(self, kind: str, signature: bytes, version: int) -> None:
        self._kind, self._signature, self._version = kind, signature, version
        self._header = struct.Struct(f"<{len(signature)}sII")

    def write(self, path: Path, document: object) -> None:
        body = msgspec.msgpack.encode(document)
        write_atomically(path, self._header.pack(self._signature, self._version, zlib.crc32(body)) + body)

    def read(self, path: Path, kind: type[T]) -> T:
        with path.open("rb") as file:
            header = file.read(self._header.size)
            if not self._signature.startswith(header[: len(self._signature)]):
                raise FormatError(f"it is not {self._kind}")
            if len(header) < self._header.size:
                raise FormatError("it is cut short")
            _, version, checksum = self._header.unpack(header)
            if version > self._version:
                raise FormatError(
                    f"its format is version {version}, and this release reads up to {self._version}; "
                    "upgrade mattock"
                )
            body = file.read()
        if not version or zlib.crc32(body) != checksum:
            raise FormatError("it is damaged or cut short: the checksum does not match")
        try:
            return msgspec.msgpack.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FormatError(f"it is damaged: {error}") from None
