"""The lists from which curricula for Neural MMO 2.0 draw their arguments, in its order."""

from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.systems import item, skill

__all__ = [
    "ammunition",
    "armour",
    "combat_skills",
    "consumables",
    "event_names",
    "harvest_skills",
    "tools",
    "weapons",
]

event_names = [code.name for code in EventCode]
combat_skills = [skill.Melee, skill.Mage, skill.Range]
harvest_skills = [skill.Fishing, skill.Herbalism, skill.Prospecting, skill.Alchemy, skill.Carving]
armour, weapons = list(item.ARMOR), list(item.WEAPON)
tools = [item.Axe, item.Gloves, item.Rod, item.Pickaxe, item.Chisel]
ammunition, consumables = item.AMMUNITION[::-1], item.CONSUMABLE[::-1]
