"""The compiled rules, with the names that people use for their rows."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mattock.content.blocks import number_states
from mattock.content.rules import Rules
from mattock.content.schema import Block, Definitions, Item
from mattock.content.sources import BUILT_IN, read_definitions
from mattock.content.states import State, parse_properties
from mattock.content.tables import all_items, compile_rules
from mattock.errors import InputError, unknown_name

T = TypeVar("T")

_NAME = re.compile(r"(#?)(?:minecraft:)?([^\[\]]*)(?:\[([^\[\]]*)\])?")


class Content:
    """Names may have a "minecraft:" prefix, any letter case and spaces around them."""

    rules: Rules
    block_names: tuple[str, ...]
    state_names: tuple[str, ...]
    item_names: tuple[str, ...]

    def __init__(self, definitions: Definitions) -> None:
        self._blocks, self._items = definitions.blocks, all_items(definitions)
        self._numbered = number_states(self._blocks)
        self.rules = compile_rules(definitions, self._numbered, self._items)
        self.block_names, self.item_names = tuple(self._blocks), tuple(self._items)
        self.state_names = tuple(name for block in self._numbered.values() for name in block.names())
        self._block_states = _cached("block", self._find_state)
        self._item_ids = _cached("item", self._find_item)
        self._state_masks = _cached("block", self._find_state_mask)
        self._item_masks = _cached("item", self._find_item_mask)

    def block_state(self, text: str) -> int:
        """The state that "oak_log" or "oak_log[axis=x]" names. Omitted properties take their defaults."""
        return self._block_states(text)

    def item_id(self, text: str) -> int:
        return self._item_ids(text)

    def state_mask(self, pattern: str) -> NDArray[np.bool_]:
        """Which states match a block or a tag, such as "stone" or "#logs[placed=false]". Read-only."""
        return self._state_masks(pattern)

    def item_mask(self, pattern: str) -> NDArray[np.bool_]:
        """Which items match a name or a tag, such as "stick" or "#planks". Read-only."""
        return self._item_masks(pattern)

    def _find_state(self, name: str, wanted: State) -> int:
        if name not in self._numbered:
            raise unknown_name("block", name, self.block_names)
        return self._numbered[name].matching(wanted)[0]

    def _find_item(self, name: str, wanted: State) -> int:
        if name not in self._items:
            raise unknown_name("item", name, self.item_names)
        if wanted:
            raise InputError(f"an item has no properties; write {name!r} alone")
        return self.item_names.index(name)

    def _find_state_mask(self, name: str, wanted: State) -> NDArray[np.bool_]:
        blocks = [self._numbered[member] for member in _members("block", name, self._blocks)]
        # In a mixed tag, a block without the property does not match. If none has it, that is an error.
        blocks = [block for block in blocks if wanted.keys() <= block.choices.keys()] or blocks
        return _mask(len(self.state_names), [state for block in blocks for state in block.matching(wanted)])

    def _find_item_mask(self, name: str, wanted: State) -> NDArray[np.bool_]:
        members = _members("item", name, self._items)
        return _mask(len(self.item_names), [self._find_item(member, wanted) for member in members])


@functools.cache
def load_content() -> Content:
    """The built-in content, compiled once in each process."""
    return Content(read_definitions(BUILT_IN))


def _cached(kind: str, find: Callable[[str, State], T]) -> Callable[[str], T]:
    @functools.lru_cache(maxsize=4096)
    def parse_and_find(text: str) -> T:
        if not (parts := _NAME.fullmatch(text.strip().lower())):
            raise InputError(f"cannot read the {kind} {text!r}; write a name, or name[property=value,...]")
        return find(parts[1] + parts[2].strip(), parse_properties(parts[3] or ""))

    def look_up(text: object) -> T:
        if not isinstance(text, str):
            raise InputError(f"expected the {kind}'s name, such as 'stone', but got {text!r}")
        return parse_and_find(text)

    return look_up


def _members(kind: str, name: str, entries: Mapping[str, Block | Item]) -> list[str]:
    if name in entries:
        return [name]
    if not name.startswith("#"):
        raise unknown_name(kind, name, entries)
    if members := [key for key, entry in entries.items() if name[1:] in entry.tags]:
        return members
    raise unknown_name(
        f"{kind} tag", name, sorted({f"#{tag}" for entry in entries.values() for tag in entry.tags})
    )


def _mask(length: int, members: list[int]) -> NDArray[np.bool_]:
    mask = np.zeros(length, np.bool_)
    mask[members] = True
    mask.flags.writeable = False  # every caller gets the same array
    return mask
