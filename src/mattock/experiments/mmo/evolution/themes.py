"""The competition's six categories, and the predicates and events of each that the model is told of."""

from mattock.mmo.curricula.combined import Term

THEMES = {
    "survival": ("TickGE", "EAT_FOOD", "DRINK_WATER"),
    "combat": ("ScoreHit", "DefeatEntity", "SCORE_HIT", "PLAYER_KILL"),
    "exploration": ("DistanceTraveled", "ProgressTowardCenter", "CanSeeTile", "GO_FARTHEST"),
    "skill": ("AttainSkill", "GainExperience", "PracticeSkillWithTool", "LEVEL_UP"),
    "item": (
        *("HarvestItem", "OwnItem", "EquipItem", "ConsumeItem"),
        *("HARVEST_ITEM", "EQUIP_ITEM", "CONSUME_ITEM"),
    ),
    "market": (
        *("HoardGold", "EarnGold", "SpendGold", "ListItem", "BuyItem"),
        *("LIST_ITEM", "EARN_GOLD", "BUY_ITEM"),
    ),
}
# These may be used too, but are left out of the prompt to keep it short. Any other is survival.
_RARER = {
    "combat": ("FireAmmo", "FIRE_AMMO"),
    "exploration": (
        *("OccupyTile", "AllMembersWithinRange"),
        *("SeizeTile", "SeizeCenter", "SeizeQuadCenter", "SEIZE_TILE"),
    ),
    "item": (
        *("FullyArmed", "InventorySpaceGE", "PracticeInventoryManagement"),
        *("GIVE_ITEM", "DESTROY_ITEM", "LOOT_ITEM"),
    ),
    "market": ("MakeProfit", "GIVE_GOLD", "LOOT_GOLD"),
}
_THEME_OF = {name: theme for table in (THEMES, _RARER) for theme, names in table.items() for name in names}


def theme_of(term: Term) -> str:
    return _THEME_OF.get(dict(term.arguments).get("event", term.predicate), "survival")
