"""Keeps what is worked out from the built-in content beside the compiled kernels, for a quicker start."""

import contextlib
import functools
import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.rules import Rules
from mattock.files import write_atomically
from mattock.jit import as_numpy
from mattock.jit.functions import cache_folder
from mattock.jit.layout import PoolStorage, describe

T = TypeVar("T")


def cached(name: str, make: Callable[[], T]) -> T:
    """`make` returns plain data, and depends on nothing but the files of this package."""
    path = cache_folder() / "content" / f"{_digest()}.{name}"
    with contextlib.suppress(OSError, zlib.error):  # zlib's checksum keeps a damaged table from the kernels
        stored: T = msgspec.msgpack.decode(zlib.decompress(path.read_bytes()))
        return stored
    made = make()
    with contextlib.suppress(OSError):
        write_atomically(path, zlib.compress(msgspec.msgpack.encode(made), level=1))
    return made


def cached_rules(make: Callable[[], Rules]) -> Rules:
    def fields() -> dict[str, bytes]:
        made = make()
        return {name: _bytes_of(made, name).tobytes() for name in Rules.dtype.names or ()}

    rules = Rules()
    for name, data in cached("rules", fields).items():
        if isinstance(pool := getattr(rules, name), PoolStorage):
            pool.resize(len(data) // as_numpy(pool).itemsize)  # type: ignore[arg-type]
        _bytes_of(rules, name)[:] = np.frombuffer(data, np.uint8)
    return rules


def _bytes_of(rules: Rules, name: str) -> NDArray[np.uint8]:
    """A view of a field, or of the rows of a pool."""
    field: Any = getattr(rules, name)
    is_pool = isinstance(field, PoolStorage)
    rows = as_numpy(field) if is_pool else as_numpy(rules)[name]
    return rows.reshape(-1).view(np.uint8)


@functools.cache
def _digest() -> str:
    folder, digest = Path(__file__).parent, hashlib.sha256(describe(Rules).encode())
    for path in sorted([*folder.glob("*.py"), *folder.glob("*.toml"), *folder.glob("data/*.toml")]):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]
