"""Checks a config's values, and turns them into the engine's rules."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.mmo.core.config import Config, alt_combat_damage_formula
from mattock.mmo.engine.items import ITEM_TYPES
from mattock.mmo.engine.kinds import ItemType, Material, Skill
from mattock.mmo.engine.state import LARGEST, MOST_LEVELS, Gear, Rules

MOST_PLAYERS = MOST_NPCS = 8192
MOST_MAP_SIDE = 4096
_MOST_ITEMS = 25_000  # the table that holds so many still has 16-bit ids
_MOST_STAT = 100
_MOST_TABULATED_DAMAGES = 2_000_000
_STYLES = ("MELEE", "RANGE", "MAGE")


class Reader:
    """Reads keys, and names the one whose value is wrong."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def whole(self, key: str, least: int = 0, most: int = LARGEST) -> int:
        return checks.integer(key, getattr(self.config, key), least, most)

    def number(self, key: str, least: float = 0, most: float = LARGEST) -> float:
        return checks.number(key, getattr(self.config, key), least, most)

    def flag(self, key: str) -> bool:
        return checks.flag(key, getattr(self.config, key))


def fill_rules(rules: Rules, config: Config) -> None:
    read = Reader(config)
    if config.PLAYER_N is None or config.MAP_SIZE is None:
        raise InputError("a config needs a size: start from Small, Medium or Large")
    for name in rules.systems.dtype.names or ():
        setattr(rules.systems, name, read.flag(f"{name.upper()}_SYSTEM_ENABLED"))
    config._check_systems()
    for fill in _fill_basics, _fill_survival, _fill_levels, _fill_items, _fill_npcs, _fill_combat:
        fill(rules, read)


def _fill_basics(rules: Rules, read: Reader) -> None:
    rules.players = read.whole("PLAYER_N", 1, MOST_PLAYERS)
    rules.size = read.whole("MAP_SIZE", 8, MOST_MAP_SIDE)
    rules.center = read.whole("MAP_CENTER", 4, rules.size)
    rules.border, rules.vision = (rules.size - rules.center) // 2, read.whole("PLAYER_VISION_RADIUS", 1, 63)
    if rules.border <= rules.vision:
        raise InputError(
            f"MAP_SIZE ({rules.size}) must exceed MAP_CENTER ({rules.center}) by at least "
            f"{2 * rules.vision + 2}, so that the border is wider than PLAYER_VISION_RADIUS"
        )
    rules.horizon = read.whole("HORIZON", 1, read.whole("MAX_HORIZON", 2) - 1)
    rules.immortal, rules.tiles_are_shared = read.flag("IMMORTAL"), read.flag("ALLOW_MOVE_INTO_OCCUPIED_TILE")
    rules.full_health = read.whole("PLAYER_BASE_HEALTH", 1)
    rules.healing = read.whole("PLAYER_HEALTH_INCREMENT")
    rules.has_fog = read.config.DEATH_FOG_ONSET is not None
    rules.safe_radius = read.whole("DEATH_FOG_FINAL_SIZE")
    if rules.has_fog:
        rules.fog_onset = read.whole("DEATH_FOG_ONSET")
        rules.fog_speed = float(np.float16(read.number("DEATH_FOG_SPEED", 0, 8)))
    rules.tokens = read.whole("COMMUNICATION_NUM_TOKENS", 1)


def _fill_survival(rules: Rules, read: Reader) -> None:
    rules.full_food = LARGEST
    if rules.systems.resource:
        rules.full_food = read.whole("RESOURCE_BASE", 1)
        rules.depletion = read.whole("RESOURCE_DEPLETION_RATE")
        rules.meal = math.floor(rules.full_food * read.number("RESOURCE_HARVEST_RESTORE_FRACTION"))
        rules.well_fed = read.number("RESOURCE_HEALTH_REGEN_THRESHOLD") * rules.full_food
        rules.recovery = math.floor(rules.full_health * read.number("RESOURCE_HEALTH_RESTORE_FRACTION"))
        reduction = read.number("RESOURCE_DAMAGE_REDUCTION", 0, 1) or 1  # with 0, nobody is resilient
        for harms, key in (rules.starvation, "STARVATION"), (rules.dehydration, "DEHYDRATION"):
            rate = read.number(f"RESOURCE_{key}_RATE")
            harms[0], harms[1] = int(rate), int(rate * reduction)
        rules.regrowth[Material.FOLIAGE] = read.number("RESOURCE_FOILAGE_RESPAWN", 0, 1)
    if rules.systems.profession:
        for name in "TREE", "ORE", "CRYSTAL", "HERB", "FISH":
            rules.regrowth[Material[name]] = read.number(f"PROFESSION_{name}_RESPAWN", 0, 1)


def _fill_levels(rules: Rules, read: Reader) -> None:
    rules.top_level = read.whole("PROGRESSION_LEVEL_MAX", 1, MOST_LEVELS)
    if not rules.systems.progression:
        return
    rules.base_level = read.whole("PROGRESSION_BASE_LEVEL", 0, rules.top_level)
    thresholds = read.config.PROGRESSION_EXP_THRESHOLD
    if not isinstance(thresholds, Sequence | np.ndarray) or len(thresholds) < rules.top_level:
        raise InputError(f"PROGRESSION_EXP_THRESHOLD must list the experience for {rules.top_level} levels")
    for level in range(rules.top_level):
        rules.exp_for_level[level] = checks.integer(
            "PROGRESSION_EXP_THRESHOLD", thresholds[level], 0, LARGEST
        )
    for skill in Skill:
        kind = "COMBAT" if skill <= Skill.MAGE else "CONSUMABLE" if skill <= Skill.HERBALISM else "AMMUNITION"
        rules.exp_gain[skill] = read.whole(f"PROGRESSION_{kind}_XP_SCALE")
    rules.base_defense = read.whole("PROGRESSION_BASE_DEFENSE")
    rules.level_defense = read.whole("PROGRESSION_LEVEL_DEFENSE")


def _fill_items(rules: Rules, read: Reader) -> None:
    rules.prices = read.whole("PRICE_N_OBS", 1)
    if not rules.systems.item:
        return
    rules.capacity, rules.gifts = read.whole("ITEM_INVENTORY_CAPACITY", 1), read.flag("ITEM_ALLOW_GIFT")
    if rules.players * rules.capacity > _MOST_ITEMS:
        raise InputError(
            f"PLAYER_N × ITEM_INVENTORY_CAPACITY must be at most {_MOST_ITEMS:,}: ids have 16 bits"
        )
    rules.weapon_chance = read.number("WEAPON_DROP_PROB", 0, 1)
    if rules.systems.exchange:
        rules.first_gold = read.whole("EXCHANGE_BASE_GOLD")
        rules.listing_ticks = read.whole("EXCHANGE_LISTING_DURATION")

    levels = np.arange(rules.top_level + 1)

    def by_level(kind: str, stat: str) -> NDArray[np.int64]:
        base, growth = (read.whole(f"EQUIPMENT_{kind}_{part}_{stat}") for part in ("BASE", "LEVEL"))
        return np.minimum(base + growth * levels, _MOST_STAT)

    gear: Any = np.zeros((len(levels), ITEM_TYPES), Gear.dtype)
    gear["defense"][:, ItemType.HAT : ItemType.SPEAR] = by_level("ARMOR", "DEFENSE")[:, None]
    gear["defense"][:, ItemType.ROD : ItemType.WHETSTONE] = by_level("TOOL", "DEFENSE")[:, None]
    for first, kind in (ItemType.SPEAR, "WEAPON"), (ItemType.WHETSTONE, "AMMUNITION"):
        gear["attack"][:, first : first + 3] = by_level(kind, "DAMAGE")[:, None, None] * np.eye(3)
    if rules.systems.profession:
        restore = _function(read.config, "PROFESSION_CONSUMABLE_RESTORE", 1)
        restored = [
            checks.number("PROFESSION_CONSUMABLE_RESTORE", restore(level)) for level in levels.tolist()
        ]
        gear["health_restore"][:, ItemType.POTION] = np.clip(restored, 0, _MOST_STAT)
        gear["resource_restore"][:, ItemType.RATION] = np.clip(restored, 0, _MOST_STAT)
    rules.gear.point_at(gear)


def _fill_npcs(rules: Rules, read: Reader) -> None:
    if not rules.systems.npc:
        return
    rules.npcs, rules.npc_attempts = read.whole("NPC_N", 0, MOST_NPCS), read.whole("NPC_SPAWN_ATTEMPTS")
    rules.npcs_return = read.flag("NPC_DEFAULT_REFILL_DEAD_NPCS")
    rules.npcs_fight_npcs = read.flag("NPC_ALLOW_ATTACK_OTHER_NPCS")
    for place, temper in enumerate(("PASSIVE", "NEUTRAL", "AGGRESSIVE")):
        rules.npc_dangers[place] = read.number(f"NPC_SPAWN_{temper}", -LARGEST)
    rules.npc_least_level = read.whole("NPC_LEVEL_MIN", 0, MOST_LEVELS)
    rules.npc_top_level = read.whole("NPC_LEVEL_MAX", rules.npc_least_level, MOST_LEVELS)
    multiplier = read.number("NPC_LEVEL_MULTIPLIER")
    rules.npc_base_damage = read.number("NPC_BASE_DAMAGE")
    rules.npc_base_defense = read.number("NPC_BASE_DEFENSE")
    rules.npc_level_damage = read.number("NPC_LEVEL_DAMAGE") * multiplier
    rules.npc_level_defense = read.number("NPC_LEVEL_DEFENSE") * multiplier
    if max(_strongest_npc(rules)) > LARGEST:
        raise InputError(f"NPC_LEVEL_MAX and the NPCs' damage and defense give more than {LARGEST:,}")


def _strongest_npc(rules: Rules) -> tuple[int, int]:
    offense = rules.npc_base_damage + rules.npc_top_level * rules.npc_level_damage
    return int(offense), int(rules.npc_base_defense + rules.npc_top_level * rules.npc_level_defense)


def _fill_combat(rules: Rules, read: Reader) -> None:
    if not rules.systems.combat:
        return
    rules.immunity = read.whole("COMBAT_SPAWN_IMMUNITY")
    rules.combat_ticks = read.whole("COMBAT_STATUS_DURATION")
    rules.weakness = read.number("COMBAT_WEAKNESS_MULTIPLIER")
    rules.least_damage = read.number("COMBAT_MINIMUM_DAMAGE_PROPORTION")
    for place, style in enumerate(_STYLES):
        rules.reach[place] = read.whole(f"COMBAT_{style}_REACH")
        rules.base_damage[place] = read.whole(f"COMBAT_{style}_DAMAGE")
        if rules.systems.progression:
            rules.base_damage[place] = read.whole(f"PROGRESSION_{style}_BASE_DAMAGE")
            rules.level_damage[place] = read.whole(f"PROGRESSION_{style}_LEVEL_DAMAGE")
    formula = read.config.COMBAT_DAMAGE_FORMULA
    if getattr(formula, "__func__", formula) is alt_combat_damage_formula:
        return
    gear = rules.gear.array if rules.systems.equipment else np.zeros(1, Gear.dtype)
    offense = (
        max(rules.base_damage) + max(rules.level_damage) * rules.top_level + 2 * int(gear["attack"].max())
    )
    defense = rules.base_defense + rules.level_defense * rules.top_level + 4 * int(gear["defense"].max())
    offenses, rules.defenses = (np.maximum((offense, defense), _strongest_npc(rules)) + 1).tolist()
    if offenses * rules.defenses > _MOST_TABULATED_DAMAGES:
        raise InputError(
            f"a COMBAT_DAMAGE_FORMULA is tabulated, so the greatest offense ({offenses:,}) times the "
            f"greatest defense ({rules.defenses:,}) must be at most {_MOST_TABULATED_DAMAGES:,}"
        )
    formula = _function(read.config, "COMBAT_DAMAGE_FORMULA", 4)
    numbers = tuple(value for value in read.config.values() if isinstance(value, int | float))
    episode = tuple(value for value in vars(read.config).values() if isinstance(value, int | float))
    shape = (offenses, rules.defenses, rules.weakness, rules.least_damage)
    rules.damages.point_at(_tabulate(formula, *shape, numbers + episode))


def _function(config: Config, key: str, arguments: int) -> Callable[..., Any]:
    """It may be a method, or a function that was set on the config, with or without `self`."""
    function = getattr(config, key)
    if not callable(function):
        raise InputError(f"{key} must be a function, not {function!r}")
    wants_config = not hasattr(function, "__self__") and hasattr(function, "__code__")
    is_method = wants_config and function.__code__.co_argcount > arguments
    return function.__get__(config) if is_method else function  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=64)
def _tabulate(
    formula: Callable[..., Any], offenses: int, defenses: int, weakness: float, least: float, settings: object
) -> NDArray[np.int16]:
    """`settings` is only for the cache's key, since a formula may read its config."""
    try:
        damages = [
            int(formula(offense, defense, multiplier, least))
            for offense in range(offenses)
            for defense in range(defenses)
            for multiplier in (1.0, weakness)
        ]
    except Exception as error:
        raise InputError(
            f"COMBAT_DAMAGE_FORMULA must give a number for any offense below {offenses} and defense below "
            f"{defenses}, but raised {error!r}"
        ) from error
    return np.clip(damages, 0, LARGEST).astype(np.int16)
