"""The game's numbered things. The numbers are Neural MMO's, since observations show them."""

from enum import IntEnum


class Material(IntEnum):
    VOID = 0
    WATER = 1
    GRASS = 2
    SCRUB = 3  # each resource follows what is left of it after a harvest
    FOLIAGE = 4
    STONE = 5
    SLAG = 6
    ORE = 7
    STUMP = 8
    TREE = 9
    FRAGMENT = 10
    CRYSTAL = 11
    WEEDS = 12
    HERB = 13
    OCEAN = 14
    FISH = 15


IMPASSABLE = sum(
    1 << each for each in (Material.VOID, Material.WATER, Material.STONE, Material.OCEAN, Material.FISH)
)


class ItemType(IntEnum):
    HAT = 2
    TOP = 3
    BOTTOM = 4
    SPEAR = 5
    BOW = 6
    WAND = 7
    ROD = 8
    GLOVES = 9
    PICKAXE = 10
    AXE = 11
    CHISEL = 12
    WHETSTONE = 13
    ARROW = 14
    RUNES = 15
    RATION = 16
    POTION = 17


class Slot(IntEnum):
    HAT = 0
    TOP = 1
    BOTTOM = 2
    HELD = 3
    AMMUNITION = 4


class Skill(IntEnum):
    """Indices into a being's skills. Events and tasks name a skill by its index plus 1."""

    MELEE = 0
    RANGE = 1
    MAGE = 2
    FISHING = 3
    HERBALISM = 4
    PROSPECTING = 5
    CARVING = 6
    ALCHEMY = 7


class Temper(IntEnum):
    PLAYER = 0
    PASSIVE = 1
    NEUTRAL = 2
    HOSTILE = 3


class Direction(IntEnum):
    NORTH = 0
    SOUTH = 1
    EAST = 2
    WEST = 3
    STAY = 4


class EventKind(IntEnum):
    EAT_FOOD = 1
    DRINK_WATER = 2
    GO_FARTHEST = 3
    SEIZE_TILE = 4
    SCORE_HIT = 11
    PLAYER_KILL = 12
    FIRE_AMMO = 13
    CONSUME_ITEM = 21
    GIVE_ITEM = 22
    DESTROY_ITEM = 23
    HARVEST_ITEM = 24
    EQUIP_ITEM = 25
    LOOT_ITEM = 26
    GIVE_GOLD = 31
    LIST_ITEM = 32
    EARN_GOLD = 33
    BUY_ITEM = 34
    LOOT_GOLD = 35
    LEVEL_UP = 41
    AGENT_CULLED = 91


TILE_COLUMNS = ("row", "col", "material_id")
ENTITY_COLUMNS = (
    *("id", "npc_type", "row", "col", "damage", "time_alive", "freeze", "item_level", "attacker_id"),
    *("latest_combat_tick", "message", "gold", "health", "food", "water"),
    *(f"{skill.name.lower()}_{part}" for skill in Skill for part in ("level", "exp")),
)
ITEM_COLUMNS = (
    *("id", "type_id", "owner_id", "level", "capacity", "quantity"),
    *(f"{style}_{use}" for use in ("attack", "defense") for style in ("melee", "range", "mage")),
    *("health_restore", "resource_restore", "equipped", "listed_price"),
)
EVENT_COLUMNS = ("recorded", "ent_id", "tick", "event", "type", "level", "number", "gold", "target_ent")
