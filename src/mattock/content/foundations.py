"""The part of the built-in content that the engine stands on, and that no mod may move."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import msgspec

from mattock.content.mistakes import blaming
from mattock.content.schema import Block, Definitions, Entry
from mattock.errors import InputError, unknown_name

T = TypeVar("T")

_OF_THE_HAND = ("palette", "sprite", "texture", "tool", "tier", "speed", "damage", "attacks_per_second")


def in_order(entries: Mapping[str, T], first: Iterable[str]) -> dict[str, T]:
    """A new member of a family would otherwise land among the built-in entries, and move their ids."""
    return {name: entries[name] for name in first if name in entries} | dict(entries)


def check_foundations(definitions: Definitions, built_in: Definitions) -> None:
    _keep("blocks.air", definitions.blocks["air"], built_in.blocks["air"], Block.__struct_fields__)
    hand = built_in.items["air"]
    fixed = [key for key in hand.__struct_fields__ if key not in _OF_THE_HAND]
    _keep("items.air", definitions.items["air"], hand, fixed)
    for name in built_in.fluids:
        _keep(f"blocks.{name}", definitions.blocks[name], built_in.blocks[name], ("shape", "fluid"))
    for name in definitions.biomes.keys() - built_in.biomes.keys():
        with blaming(f"biomes.{name}"):
            raise InputError(f"a mod cannot add a biome: {unknown_name('biome', name, built_in.biomes)}")


def _keep(name: str, entry: Entry, built_in: Entry, keys: Iterable[str]) -> None:
    values, wanted = msgspec.structs.asdict(entry), msgspec.structs.asdict(built_in)
    with blaming(name):
        for key in keys:
            if values[key] != wanted[key]:
                raise InputError(f"the engine relies on its {key!r}, so that cannot be changed")
