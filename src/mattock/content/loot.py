"""Compiles what blocks and mobs drop."""

from collections.abc import Mapping

from mattock.content.mistakes import blaming, named
from mattock.content.rules import NO_ITEM, Loot
from mattock.content.schema import Drop, Drops, Item
from mattock.errors import InputError


class LootTable:
    """The rows of `Rules.loot`. Equal lists of drops share theirs."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        self.rows: list[Loot] = []
        self._items, self._item_ids = items, {name: at for at, name in enumerate(items)}
        self._ranges: dict[Drops, tuple[int, int]] = {}

    def range_of(self, drops: Drops) -> tuple[int, int]:
        if drops not in self._ranges:
            self._ranges[drops] = len(self.rows), len(self.rows) + len(drops)
            self.rows += [self._row(Drop(drop) if isinstance(drop, str) else drop) for drop in drops]
        return self._ranges[drops]

    def item_id(self, name: str) -> int:
        return named("item", name, self._item_ids)

    def _row(self, drop: Drop) -> Loot:
        item, most = self.item_id(drop.item), max(drop.count, drop.up_to)
        if item == NO_ITEM:
            raise InputError("air is the empty hand, and cannot drop; write drops = [] for nothing")
        with blaming(f"items.{drop.item}"):
            if most > (stack := self._items[drop.item].stack):
                raise InputError(f"a drop of {most} is more than its stack of {stack}")
        return Loot(item, drop.count, most, drop.chance, drop.instead)
