"""What clicks and keys do to the slots of an open screen. Nothing here knows of pixels or of the world."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mattock.content import Content
from mattock.content.rules import NO_ITEM
from mattock.engine.state import BAG_SLOTS, OFFHAND_SLOT, Stack
from mattock.jit import Array
from mattock.screens.grid import recipe_in
from mattock.screens.layouts import Layout, Role, Slot

_ALL = 255
_RESULTS = (Role.CRAFTED, Role.COOKED)
_CONTAINED = (Role.CHEST, Role.RAW, Role.FUEL, Role.COOKED)


class Slots:
    def __init__(self, content: Content, layout: Layout, inventory: Array[Stack]) -> None:
        self._content, self._items = content, content.rules.items
        self.layout, self.inventory = layout, inventory
        self.contents: Array[Stack] | None = None  # of the chest or the furnace
        self.grid = [Stack() for _ in range(layout.grid_side**2)]
        self.result = Stack()  # what the grid would make; not yet an item
        self.carried = Stack()  # on the cursor
        # For the owner to collect:
        self.thrown: list[Stack] = []
        self.crafted: Counter[int] = Counter()

    def __getitem__(self, slot: Slot) -> Stack:
        if slot.role in _CONTAINED:
            assert self.contents is not None
            return self.contents[slot.place]
        if slot.role is Role.CRAFTED:
            return self.result
        return self.grid[slot.place] if slot.role is Role.GRID else self.inventory[slot.place]

    def click(self, slot: Slot, right: bool) -> None:
        stack, carried = self[slot], self.carried
        if not carried.count:
            self._take(slot, carried, (stack.count + 1) // 2 if right else _ALL)
        elif not (limit := self._limit(slot, carried.item)):
            if carried.item == stack.item and carried.count + stack.count <= self._items[stack.item].stack:
                self._take(slot, carried, _ALL)
        elif stack.item in (NO_ITEM, carried.item) and (limit > 1 or not stack.count):
            self._move(carried, stack, 1 if right else _ALL, limit)
        elif carried.count <= limit:
            _swap(carried, stack)
        self._update_result()

    def click_outside(self, right: bool) -> None:
        self._throw(self.carried, 1 if right else _ALL)

    def send_across(self, slot: Slot) -> None:
        """A click while sneaking."""
        stack = self[slot]
        item, targets = stack.item, self._across(slot)
        if slot.role is not Role.CRAFTED:
            self._spread(stack, targets)
        while slot.role is Role.CRAFTED and item and stack.item == item and self._has_room(item, targets):
            made = self._craft()
            self._spread(made, targets)
            self._throw(made, _ALL)
        self._update_result()

    def swap_with(self, slot: Slot, place: int) -> None:
        """With one of the hotbar or the off-hand."""
        stack, other = self[slot], self.inventory[place]
        if self.carried.count:
            return
        if not other.count:
            self._take(slot, other, _ALL)
        elif other.count <= (limit := self._limit(slot, other.item)):
            _swap(stack, other)
        elif not stack.count:
            self._move(other, stack, _ALL, limit)
        self._update_result()

    def drop_one(self, slot: Slot) -> None:
        if not self.carried.count:
            taken = Stack()
            self._take(slot, taken, 1)
            self._throw(taken, _ALL)
            self._update_result()

    def put_away(self) -> None:
        """Empty the cursor and the grid."""
        for stack in self.carried, *self.grid:
            self._stow(stack)

    def _limit(self, slot: Slot, item: int) -> int:
        """How many of an item a slot may be given."""
        rule = self._items[item]
        if slot.role is Role.ARMOR:
            return int(rule.worn_on == slot.place - BAG_SLOTS + 1)
        if slot.role is Role.FUEL and not rule.fuel:
            return int(any(rule.scoops))  # one empty bucket
        return 0 if slot.role in _RESULTS else rule.stack

    def _across(self, slot: Slot) -> list[Slot]:
        having = self.layout.having
        if slot.role in (*_RESULTS, Role.CHEST):
            return having(Role.BAG, Role.HOTBAR)[::-1]
        if slot.role in (Role.GRID, Role.ARMOR, Role.RAW, Role.FUEL):
            return having(Role.BAG, Role.HOTBAR)
        item = self[slot].item
        rule, table = self._items[item], having(Role.GRID) if self.layout.grid_side > 2 else []
        worn = [to for to in having(Role.ARMOR) if self._limit(to, item)]
        worn += having(Role.OFFHAND) if rule.shields else []
        return (
            having(Role.CHEST)
            or (having(Role.RAW) if rule.smelts_to else having(Role.FUEL) if rule.fuel else [])
            or [to for to in worn if not self[to].count]
            or (table if self._has_room(item, table) else [])
            or having(*{Role.BAG, Role.HOTBAR} - {slot.role})
        )

    def _has_room(self, item: int, slots: Iterable[Slot]) -> bool:
        return any(
            self[to].item in (NO_ITEM, item) and self[to].count < self._limit(to, item) for to in slots
        )

    def _spread(self, stack: Stack, slots: Sequence[Slot]) -> None:
        """Top up what is there, and then fill empty slots."""
        for wanted in stack.item, NO_ITEM:
            for slot in slots:
                if stack.count and self[slot].item == wanted:
                    self._move(stack, self[slot], _ALL, self._limit(slot, stack.item))

    def _stow(self, stack: Stack) -> None:
        if stack.count:
            self._spread(stack, self.layout.having(Role.HOTBAR) + self.layout.having(Role.BAG))
            self._throw(stack, _ALL)

    def _throw(self, stack: Stack, count: int) -> None:
        while count and stack.count:
            self.thrown.append(Stack())
            count -= self._move(stack, self.thrown[-1], count)

    def _take(self, slot: Slot, target: Stack, count: int) -> None:
        if slot.role is not Role.CRAFTED:
            self._move(self[slot], target, count)
        elif self.result.count:
            made = self._craft()
            self._move(made, target, _ALL)
            self._stow(made)  # a mod's recipe can make several stacks

    def _move(self, source: Stack, target: Stack, count: int, limit: int = _ALL) -> int:
        """To an empty stack, or to one of the same item."""
        count = max(min(count, source.count, min(limit, self._items[source.item].stack) - target.count), 0)
        if count:
            target.item, target.count, target.wear = source.item, target.count + count, source.wear
            _reduce(source, count)
        return count

    def _craft(self) -> Stack:
        made = Stack(self.result.item, self.result.count)
        self.crafted[made.item] += made.count
        for stack in self.grid:
            if stack.count:
                leftover = self._items[stack.item].leftover
                _reduce(stack, 1)
                if leftover and stack.count:
                    self._stow(Stack(leftover, 1))
                elif leftover:
                    stack.item, stack.count = leftover, 1
        self._update_result()
        return made

    def _update_result(self) -> None:
        items = tuple(stack.item for stack in self.grid)
        recipe = recipe_in(self._content, items, self.layout.grid_side) if any(items) else None
        made = (self._content.item_id(recipe.result), recipe.count) if recipe else (NO_ITEM, 0)
        self.result.item, self.result.count = made


def swap_hands(inventory: Array[Stack], selected: int) -> None:
    _swap(inventory[selected], inventory[OFFHAND_SLOT])


def _reduce(stack: Stack, count: int) -> None:
    stack.count -= count
    if not stack.count:
        stack.item, stack.wear = NO_ITEM, 0


def _swap(a: Stack, b: Stack) -> None:
    (a.item, a.count, a.wear), (b.item, b.count, b.wear) = (
        (b.item, b.count, b.wear),
        (a.item, a.count, a.wear),
    )
