"""What mods remember about a world, as bytes that load without running code."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from mattock.errors import InputError, StateError

Memories = dict[str, dict[Any, Any]]  # by the name of the mod

_TUPLE = 1  # MessagePack would bring it back as a list, which no position equals
_PLAIN = (type(None), bool, int, float, str)


def pack_memories(memories: Memories) -> dict[str, bytes]:
    packed = {}
    for mod, memory in memories.items():
        try:
            if memory:
                packed[mod] = msgspec.msgpack.encode(_plain(memory))
        except (TypeError, OverflowError, UnicodeError, RecursionError) as error:
            raise StateError(f"cannot keep the memory of the mod {mod!r}: {error}") from None
    return packed


def unpack_memories(packed: Mapping[str, bytes]) -> Memories:
    memories = {}
    for mod, data in packed.items():
        try:
            memories[mod] = memory = _decoded(data)
            if not isinstance(memory, dict):
                raise TypeError("it is not a dict")
            _plain(memory)  # or it could not be packed again
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
            raise InputError(f"the memory of the mod {mod!r} is damaged: {error}") from None
    return memories


def _plain(value: Any, is_key: bool = False) -> Any:
    """Refuses whatever would come back as something else."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is dict:
        return {_plain(key, is_key=True): _plain(each) for key, each in value.items()}
    if type(value) is list:
        return [_plain(each) for each in value]
    if type(value) is tuple:
        parts = tuple(_plain(each, is_key) for each in value)
        return parts if is_key else msgspec.msgpack.Ext(_TUPLE, msgspec.msgpack.encode(parts))
    if type(value) not in _PLAIN:
        raise TypeError(
            f"it holds a {type(value).__name__}; use plain dicts, lists, tuples, strings and numbers"
        )
    return value


def _decoded(data: bytes | memoryview) -> Any:
    return msgspec.msgpack.decode(data, ext_hook=lambda _, parts: tuple(_decoded(parts)))
