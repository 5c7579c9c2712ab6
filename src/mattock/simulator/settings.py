"""Checks of the lists and mappings that the simulator and its callbacks are set up with."""

from collections.abc import Iterable, Mapping
from typing import Any

from mattock import checks
from mattock.content import load_content
from mattock.errors import InputError
from mattock.simulator.names import item_name

Entry = Mapping[str, Any]


def listed(name: str, values: Any, may_be_empty: bool = True) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list, such as [{values!r}]")
    if not (found := list(values)) and not may_be_empty:
        raise InputError(f"{name} must not be empty")
    return found


def fields(name: str, entry: Any, *keys: str) -> tuple[Any, ...]:
    if not isinstance(entry, Mapping):
        raise InputError(f"each entry of {name} must be a dict with {', '.join(keys)}, not {entry!r}")
    if missing := [key for key in keys if key not in entry]:
        raise InputError(f"an entry of {name} lacks {' and '.join(map(repr, missing))}: {entry!r}")
    return tuple(entry[key] for key in keys)


def stack_size(item: str) -> int:
    content = load_content()
    return content.rules.items[content.item_id(item)].stack


def stack_of(item: Any, quantity: Any) -> tuple[str, int] | None:
    """As `Inventory` takes it. MineStudio calls an empty slot "none" or "air"."""
    if item == "none" or (item := item_name(item)) == "air":
        return None
    count = checks.integer(f"the quantity of {item}", quantity, 0, stack_size(item))
    return (item, count) if count else None
