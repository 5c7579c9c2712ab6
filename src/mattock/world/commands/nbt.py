"""Applies the keys of NBT data that mean something here. As in Minecraft, a value of no use is ignored."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from mattock import checks
from mattock.engine.state import Stack
from mattock.errors import InputError
from mattock.world.actor import MAX_SPEED
from mattock.world.commands.context import Context
from mattock.world.commands.snbt import parse_snbt
from mattock.world.commands.words import Word
from mattock.world.entities import Entity
from mattock.world.inventory import held_item_id

T = TypeVar("T")

# What every summoned mob is anyway.
_AS_SUMMONED = {"Age": 0, "IsBaby": 0, "NoAI": 0, "Invulnerable": 0, "PersistenceRequired": 1}


class Data:
    """A compound, whose keys count as inert until they are taken."""

    def __init__(self, context: Context, compound: Any) -> None:
        if not isinstance(compound, dict):
            raise InputError("expected a compound")
        self._context, self._entries = context, {key.lower(): (key, each) for key, each in compound.items()}
        context.uses += [("nbt", key) for key in compound]

    def take(self, key: str, read: Callable[[Any], T]) -> T | None:
        """None if the key is missing, or if `read` refuses its value."""
        if key.lower() not in self._entries:
            return None
        as_written, value = self._entries[key.lower()]
        try:
            result = read(value)
        except InputError:
            return None
        self._context.uses.remove(("nbt", as_written))
        return result


def split_data(context: Context, word: Word) -> tuple[Word, Data]:
    """A name, and what is in braces after it."""
    name, inside = word.partition("{")
    if inside is None:
        return word, Data(context, {})
    braces = word.part(name.end - word.start)
    with braces.blamed():
        return name, Data(context, parse_snbt(braces.as_written))


def read_wear(context: Context, data: Data, item: int) -> int:
    most = max(context.content.rules.items[item].uses - 1, 0)
    return data.take("Damage", lambda value: checks.integer("Damage", value, 0, most)) or 0


def read_stack(context: Context, data: Data) -> Stack:
    item = data.take("id", lambda name: held_item_id(context.content, name))
    most = context.content.rules.items[item or 0].stack
    count = data.take("Count", lambda value: checks.integer("Count", value, 1, most))
    if item is None or count is None:
        raise InputError("an item needs a known id, and a Count that fits one stack")
    context.uses.append(("things", context.content.item_names[item]))
    return Stack(
        item, count, read_wear(context, data.take("tag", lambda tag: Data(context, tag)) or data, item)
    )


def read_contents(context: Context, data: Data, slots: int) -> dict[int, Stack]:
    """Of a chest or a furnace."""

    def read(entries: Any) -> dict[int, Stack]:
        if not isinstance(entries, list) or not slots:
            raise InputError("expected a list of items, in a block with slots")
        contents = {}
        for entry in (Data(context, each) for each in entries):
            slot = entry.take("Slot", lambda value: checks.integer("Slot", value, 0, slots - 1))
            if slot is not None:
                contents[slot] = read_stack(context, entry)
        return contents

    return data.take("Items", read) or {}


def read_traits(data: Data) -> Callable[[Entity], None]:
    """What to do to a new entity."""
    for key, usual in _AS_SUMMONED.items():
        data.take(key, lambda value, usual=usual: checks.integer("it", value, usual, usual))  # type: ignore[misc]
    health = data.take("Health", lambda value: checks.number("Health", value, 0, math.inf))
    motion = data.take("Motion", lambda value: checks.point("Motion", value, MAX_SPEED))
    angles = data.take("Rotation", _angles)

    def apply(entity: Entity) -> None:
        if health is not None:
            entity.health = min(health, entity.max_health)
        if angles:
            entity.teleport(entity.position, *angles)
        if motion:
            entity.velocity = motion

    return apply


def _angles(value: Any) -> tuple[float, float]:
    yaw, pitch = checks.parts("Rotation", value, "yaw, pitch")
    return checks.number("yaw", yaw), checks.number("pitch", pitch, -90, 90)
