"""Reports a mistake in the content with the entry that it is in."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from mattock.content.schema import NAME
from mattock.errors import InputError, unknown_name

T = TypeVar("T")


class EntryError(InputError):
    """A mistake that was found while compiling these entries, the innermost first."""

    keys: tuple[str, ...] = ()


@contextlib.contextmanager
def blaming(key: str) -> Iterator[None]:
    """Names the entry that a mistake is in."""
    try:
        yield
    except InputError as error:
        blamed = EntryError(f"{key}: {error}")
        blamed.keys = (*getattr(error, "keys", ()), key)
        raise blamed from None


def named(kind: str, name: str, entries: Mapping[str, T]) -> T:
    if name not in entries:
        raise unknown_name(kind, name, entries)
    return entries[name]


def check_name(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise InputError(f"write {name!r} in up to 64 lower-case letters, digits and _")
