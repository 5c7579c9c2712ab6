"""Compiles what blocks and mobs drop."""

from collections.abc import Mapping

from mattock.content.rules import Loot
from mattock.content.schema import Drop, Drops
from mattock.content.sources import named


class LootTable:
    """The rows of `Rules.loot`. Equal lists of drops share theirs."""

    def __init__(self, item_ids: Mapping[str, int]) -> None:
        self.rows: list[Loot] = []
        self._item_ids = item_ids
        self._ranges: dict[Drops, tuple[int, int]] = {}

    def range_of(self, drops: Drops) -> tuple[int, int]:
        if drops not in self._ranges:
            self._ranges[drops] = len(self.rows), len(self.rows) + len(drops)
            self.rows += [self._row(Drop(drop) if isinstance(drop, str) else drop) for drop in drops]
        return self._ranges[drops]

    def _row(self, drop: Drop) -> Loot:
        item = named("item", drop.item, self._item_ids)
        return Loot(item, drop.count, max(drop.count, drop.up_to), drop.chance, drop.instead)
