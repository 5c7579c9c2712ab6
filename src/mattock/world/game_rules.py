"""The switches of a world, under Minecraft's names."""

from collections.abc import Iterator, Mapping
from typing import Any

from mattock import checks
from mattock.engine import state
from mattock.errors import unknown_name


def _camel_case(field: str) -> str:
    first, *rest = field.split("_")
    return first + "".join(word.title() for word in rest)


_FIELDS = {_camel_case(field): field for field in state.GameRules.dtype.names or ()}
_SPELLINGS = {spelling.lower(): field for name, field in _FIELDS.items() for spelling in (name, field)}


class GameRules(Mapping[str, bool]):
    """`world.game_rules["keepInventory"] = True`. Any letter case will do, and so will "keep_inventory"."""

    def __init__(self, world: state.WorldState) -> None:
        self._world = world

    def __getitem__(self, name: str) -> bool:
        return bool(getattr(self._world.core.game_rules, _field(name)))

    def __setitem__(self, name: str, value: bool) -> None:
        setattr(self._world.core.game_rules, _field(name), checks.flag(name, value))

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:  # `Mapping.get` expects a `KeyError`
            return default
        return self[name]

    def __contains__(self, name: object) -> bool:
        return str(name).lower() in _SPELLINGS

    def __iter__(self) -> Iterator[str]:
        return iter(_FIELDS)

    def __len__(self) -> int:
        return len(_FIELDS)

    def __repr__(self) -> str:
        return f"GameRules({dict(self)})"


def _field(name: str) -> str:
    if str(name).lower() not in _SPELLINGS:
        raise unknown_name("game rule", name, _FIELDS)
    return _SPELLINGS[name.lower()]
