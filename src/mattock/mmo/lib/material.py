"""The materials of tiles. "Foilage" is Neural MMO's spelling."""

from collections.abc import Iterator
from typing import ClassVar

from mattock.mmo.engine import kinds
from mattock.mmo.systems import item

__all__ = [
    "All",
    "Crystal",
    "Fish",
    "Foilage",
    "Fragment",
    "Grass",
    "Habitable",
    "Harvestable",
    "Herb",
    "Impassible",
    "Material",
    "Ocean",
    "Ore",
    "Scrub",
    "Slag",
    "Stone",
    "Stump",
    "Tree",
    "Void",
    "Water",
    "Weeds",
]


class Material:
    index: ClassVar[int]
    deplete: ClassVar[type["Material"] | None] = None  # what a harvest leaves
    tool: ClassVar[type[item.Item] | None] = None


class Void(Material):
    index = 0


class Water(Material):
    index = 1


class Grass(Material):
    index = 2


class Scrub(Material):
    index = 3


class Foilage(Material):
    index, deplete = 4, Scrub


class Stone(Material):
    index = 5


class Slag(Material):
    index = 6


class Ore(Material):
    index, deplete, tool = 7, Slag, item.Pickaxe


class Stump(Material):
    index = 8


class Tree(Material):
    index, deplete, tool = 9, Stump, item.Axe


class Fragment(Material):
    index = 10


class Crystal(Material):
    index, deplete, tool = 11, Fragment, item.Chisel


class Weeds(Material):
    index = 12


class Herb(Material):
    index, deplete, tool = 13, Weeds, item.Gloves


class Ocean(Material):
    index = 14


class Fish(Material):
    index, deplete, tool = 15, Ocean, item.Rod


class _Materials:
    """`in` takes a material or its index."""

    def __init__(self, *materials: type[Material]) -> None:
        self.materials, self.indices = materials, frozenset(each.index for each in materials)

    def __iter__(self) -> Iterator[type[Material]]:
        return iter(self.materials)

    def __contains__(self, material: object) -> bool:
        return getattr(material, "index", material) in self.indices


All = _Materials(*Material.__subclasses__())
Impassible = _Materials(*(each for each in All if kinds.IMPASSABLE >> each.index & 1))
Habitable = _Materials(*(each for each in All if each not in Impassible))
Harvestable = _Materials(Water, *(each for each in All if each.deplete))
