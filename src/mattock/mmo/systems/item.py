"""The sixteen kinds of item, as arguments for tasks, and the columns that describe an item."""

from typing import ClassVar

from mattock.mmo.engine.kinds import ITEM_COLUMNS, ItemType
from mattock.mmo.tables import Table

__all__ = [
    "ALL_ITEM",
    "AMMUNITION",
    "ARMOR",
    "CONSUMABLE",
    "TOOL",
    "WEAPON",
    "Ammunition",
    "Armor",
    "Arrow",
    "Axe",
    "Bottom",
    "Bow",
    "Chisel",
    "Consumable",
    "Equipment",
    "Gloves",
    "Hat",
    "Item",
    "ItemState",
    "Pickaxe",
    "Potion",
    "Ration",
    "Rod",
    "Runes",
    "Spear",
    "Tool",
    "Top",
    "Wand",
    "Weapon",
    "Whetstone",
]

ItemState = Table("Item", ITEM_COLUMNS)


class Item:
    ITEM_TYPE_ID: ClassVar[int]
    State = ItemState.State

    @staticmethod
    def item_class(type_id: int) -> type["Item"]:
        return {kind.ITEM_TYPE_ID: kind for kind in ALL_ITEM}[type_id]


class Equipment(Item): ...


class Armor(Equipment): ...


class Hat(Armor):
    ITEM_TYPE_ID = ItemType.HAT.value


class Top(Armor):
    ITEM_TYPE_ID = ItemType.TOP.value


class Bottom(Armor):
    ITEM_TYPE_ID = ItemType.BOTTOM.value


class Weapon(Equipment): ...


class Spear(Weapon):
    ITEM_TYPE_ID = ItemType.SPEAR.value


class Bow(Weapon):
    ITEM_TYPE_ID = ItemType.BOW.value


class Wand(Weapon):
    ITEM_TYPE_ID = ItemType.WAND.value


class Tool(Equipment): ...


class Rod(Tool):
    ITEM_TYPE_ID = ItemType.ROD.value


class Gloves(Tool):
    ITEM_TYPE_ID = ItemType.GLOVES.value


class Pickaxe(Tool):
    ITEM_TYPE_ID = ItemType.PICKAXE.value


class Axe(Tool):
    ITEM_TYPE_ID = ItemType.AXE.value


class Chisel(Tool):
    ITEM_TYPE_ID = ItemType.CHISEL.value


class Ammunition(Equipment): ...


class Whetstone(Ammunition):
    ITEM_TYPE_ID = ItemType.WHETSTONE.value


class Arrow(Ammunition):
    ITEM_TYPE_ID = ItemType.ARROW.value


class Runes(Ammunition):
    ITEM_TYPE_ID = ItemType.RUNES.value


class Consumable(Item): ...


class Ration(Consumable):
    ITEM_TYPE_ID = ItemType.RATION.value


class Potion(Consumable):
    ITEM_TYPE_ID = ItemType.POTION.value


ARMOR: list[type[Item]] = [Hat, Top, Bottom]
WEAPON: list[type[Item]] = [Spear, Bow, Wand]
TOOL: list[type[Item]] = [Rod, Gloves, Pickaxe, Axe, Chisel]
AMMUNITION: list[type[Item]] = [Whetstone, Arrow, Runes]
CONSUMABLE: list[type[Item]] = [Ration, Potion]
ALL_ITEM = ARMOR + WEAPON + TOOL + AMMUNITION + CONSUMABLE
