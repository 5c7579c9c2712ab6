"""Fills the player's slots at each reset."""

import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from mattock import checks
from mattock.engine.state import BAG_SLOTS, PLAYER_SLOTS
from mattock.errors import InputError
from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    TaskSource,
    look_again,
)
from mattock.simulator.inner_env import Info
from mattock.simulator.names import item_name
from mattock.simulator.settings import Entry, fields, listed, stack_of, stack_size

_DISTRACTIONS = {
    "zero": range(1),
    "one": range(1, 2),
    "easy": range(3, 7),
    "middle": range(7, 16),
    "hard": range(16, 35),
    "normal": range(35),
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
_BOUND = re.compile(r"\s*(<=|>=|==|<|>)?\s*([0-9]{1,9})\s*")
_CHANCE_OF_ONE = 0.7


class InitInventoryCallback(MinecraftCallback):
    """Entries are `{slot, type, quantity}`. `distraction_level` says how many random stacks go beside them.

    Slot 0 is the one in hand, 36 to 39 are the armour from the feet up, 40 is the off-hand, and "random" is
    a free one of the bag. A quantity is a number, "random", or bounds such as ">10,<=12".
    """

    def __init__(
        self, init_inventory: Sequence[Entry], distraction_level: Sequence[int] | str = (0,)
    ) -> None:
        self.init_inventory, self.distraction_level = (
            listed("init_inventory", init_inventory),
            distraction_level,
        )
        self._orders = [_read_order(entry) for entry in self.init_inventory]
        self._distractions = _read_distractions(distraction_level)
        if sum(order.slot is None or order.slot < BAG_SLOTS for order in self._orders) > BAG_SLOTS:
            raise InputError(f"init_inventory has more entries than the bag's {BAG_SLOTS} slots")

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        return cls(task["init_inventory"]) if "init_inventory" in task else None

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        player, random = sim.world.players[0], sim.np_random
        placed = {
            order.slot or player.selected_slot: order for order in self._orders if order.slot is not None
        }
        free = [slot for slot in random.permutation(BAG_SLOTS).tolist() if slot not in placed]
        empty = [slot for slot in free if not player.inventory[slot]]
        wanted = [order for order in self._orders if order.slot is None]
        extras = random.choice(sim.world.item_names[1:], random.choice(self._distractions)).tolist()
        # What was asked for may replace what is carried, and a distraction may not.
        placed |= zip(empty + [slot for slot in free if slot not in empty], wanted, strict=False)
        placed |= zip(empty[len(wanted) :], (_Order(None, item, None) for item in extras), strict=False)
        for slot, order in placed.items():
            player.inventory[slot] = stack_of(order.item, order.draw_quantity(random))
        sim.env.idle(1)
        return look_again(sim, obs, info)


class _Order(NamedTuple):
    slot: int | None  # None is random, here and below
    item: str
    quantities: Sequence[int] | None

    def draw_quantity(self, random: np.random.Generator) -> int:
        if self.quantities is not None:
            return int(random.choice(self.quantities))
        return 1 if random.random() < _CHANCE_OF_ONE else int(random.integers(stack_size(self.item))) + 1


def _read_order(entry: Entry) -> _Order:
    slot, item, quantity = fields("init_inventory", entry, "slot", "type", "quantity")
    slot = int(slot) if isinstance(slot, str) and slot.isdecimal() else slot
    slot = None if slot == "random" else checks.integer("a slot", slot, 0, PLAYER_SLOTS - 1)
    item = "air" if item == "none" else item_name(item)
    if not isinstance(quantity, str):
        stack_of(item, quantity)
        return _Order(slot, item, [quantity])
    return _Order(slot, item, None if quantity == "random" else _within(quantity, item))


def _within(bounds: str, item: str) -> list[int]:
    """0 is among them only if nothing else is."""
    counts = list(range(stack_size(item) + 1))
    for text in bounds.split(","):
        if not (bound := _BOUND.fullmatch(text)):
            raise InputError(
                f"a quantity must be a number, 'random', or bounds such as '>10,<=12', not {bounds!r}"
            )
        counts = [count for count in counts if _COMPARISONS[bound[1] or "=="](count, int(bound[2]))]
    if not counts:
        raise InputError(f"no quantity of {item} is {bounds!r}: a stack holds up to {stack_size(item)}")
    return [count for count in counts if count] or counts


def _read_distractions(level: Any) -> Sequence[int]:
    if isinstance(level, str):
        return _DISTRACTIONS[checks.choice("distraction_level", level, _DISTRACTIONS)]
    counts = listed("distraction_level", level, may_be_empty=False)
    return [checks.integer("a number of distractions", count, 0, BAG_SLOTS) for count in counts]
