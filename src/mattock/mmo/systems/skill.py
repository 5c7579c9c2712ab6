"""The eight skills, as arguments for tasks."""

from typing import ClassVar

__all__ = [
    "COMBAT_SKILL",
    "HARVEST_SKILL",
    "Alchemy",
    "Carving",
    "CombatSkill",
    "Fishing",
    "HarvestSkill",
    "Herbalism",
    "Mage",
    "Melee",
    "Prospecting",
    "Range",
    "Skill",
]


class Skill:
    SKILL_ID: ClassVar[int]


class CombatSkill(Skill):
    weakness: ClassVar[type["CombatSkill"]]


class HarvestSkill(Skill): ...


class Melee(CombatSkill):
    SKILL_ID = 1


class Range(CombatSkill):
    SKILL_ID = 2


class Mage(CombatSkill):
    SKILL_ID = 3


class Fishing(HarvestSkill):
    SKILL_ID = 4


class Herbalism(HarvestSkill):
    SKILL_ID = 5


class Prospecting(HarvestSkill):
    SKILL_ID = 6


class Carving(HarvestSkill):
    SKILL_ID = 7


class Alchemy(HarvestSkill):
    SKILL_ID = 8


Melee.weakness, Range.weakness, Mage.weakness = Mage, Melee, Range
COMBAT_SKILL: list[type[Skill]] = [Melee, Range, Mage]
HARVEST_SKILL: list[type[Skill]] = [Fishing, Herbalism, Prospecting, Carving, Alchemy]
