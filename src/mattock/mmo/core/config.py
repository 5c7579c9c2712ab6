"""A config class mixes one size with any systems: `class Mine(Medium, Terrain, Resource)`."""

import math
from itertools import accumulate
from pathlib import Path
from typing import Any

from mattock.mmo.core.agent import Agent
from mattock.mmo.core.terrain import MapGenerator
from mattock.mmo.lib.spawn import SequentialLoader
from mattock.mmo.settings import GAME_SYSTEMS, Settings

__all__ = [
    "GAME_SYSTEMS",
    "NPC",
    "AllGameSystems",
    "Combat",
    "Communication",
    "Config",
    "Default",
    "Equipment",
    "Exchange",
    "Item",
    "Large",
    "Medium",
    "Profession",
    "Progression",
    "Resource",
    "Small",
    "Terrain",
    "alt_combat_damage_formula",
    "default_exp_threshold",
    "original_combat_damage_formula",
]


def alt_combat_damage_formula(
    self: Any, offense: float, defense: float, multiplier: float, minimum_proportion: float
) -> int:
    """The usual one. The engine has it compiled in."""
    return int(max(multiplier * offense - defense, offense * minimum_proportion))


def original_combat_damage_formula(
    self: Any, offense: float, defense: float, multiplier: float, minimum_proportion: float
) -> int:
    """Neural MMO 2.0's."""
    return int(multiplier * (offense * (15 / (15 + defense))))


def default_exp_threshold(base_exp: float, max_level: int) -> list[int]:
    return list(accumulate(round(base_exp * math.sqrt(level)) for level in range(max_level)))


class Terrain:
    TERRAIN_SYSTEM_ENABLED = True
    TERRAIN_FLIP_SEED = False  # gives other maps, to evaluate on
    TERRAIN_FREQUENCY = -3
    TERRAIN_FREQUENCY_OFFSET = 7
    TERRAIN_LOG_INTERPOLATE_MIN = -2
    TERRAIN_LOG_INTERPOLATE_MAX = 0
    TERRAIN_TILES_PER_OCTAVE = 8
    TERRAIN_VOID = 0.0
    TERRAIN_WATER = 0.30  # the greatest height of each; stone lies above
    TERRAIN_GRASS = 0.70
    TERRAIN_FOILAGE = 0.85
    TERRAIN_RESET_TO_GRASS = False
    TERRAIN_DISABLE_STONE = False
    TERRAIN_SCATTER_EXTRA_RESOURCES = True


class Resource:
    RESOURCE_SYSTEM_ENABLED = True
    RESOURCE_BASE = 100
    RESOURCE_DEPLETION_RATE = 5
    RESOURCE_STARVATION_RATE = 10
    RESOURCE_DEHYDRATION_RATE = 10
    RESOURCE_RESILIENT_POPULATION = 0.0  # the share of players to whom the next applies
    RESOURCE_DAMAGE_REDUCTION = 0.5
    RESOURCE_FOILAGE_CAPACITY = 1
    RESOURCE_FOILAGE_RESPAWN = 0.025
    RESOURCE_HARVEST_RESTORE_FRACTION = 1.0
    RESOURCE_HEALTH_REGEN_THRESHOLD = 0.5
    RESOURCE_HEALTH_RESTORE_FRACTION = 0.1


class Combat:
    COMBAT_SYSTEM_ENABLED = True
    COMBAT_SPAWN_IMMUNITY = 20
    COMBAT_ALLOW_FLEXIBLE_STYLE = True  # without effect, as in Neural MMO
    COMBAT_STATUS_DURATION = 3  # ticks after a blow in which neither side can use, give or trade
    COMBAT_WEAKNESS_MULTIPLIER = 1.5
    COMBAT_MINIMUM_DAMAGE_PROPORTION = 0.25
    COMBAT_DAMAGE_FORMULA = alt_combat_damage_formula
    COMBAT_MELEE_DAMAGE = COMBAT_RANGE_DAMAGE = COMBAT_MAGE_DAMAGE = 10  # without progression
    COMBAT_MELEE_REACH = COMBAT_RANGE_REACH = COMBAT_MAGE_REACH = 3


class NPC:
    NPC_SYSTEM_ENABLED = True
    NPC_N = 0
    NPC_DEFAULT_REFILL_DEAD_NPCS = True
    NPC_SPAWN_ATTEMPTS = 25  # each tick
    NPC_SPAWN_AGGRESSIVE = 0.80  # from how far towards the centre each kind appears
    NPC_SPAWN_NEUTRAL = 0.50
    NPC_SPAWN_PASSIVE = 0.00
    NPC_LEVEL_MIN = 1
    NPC_LEVEL_MAX = 10
    NPC_BASE_DEFENSE = NPC_BASE_DAMAGE = 0
    NPC_LEVEL_DEFENSE = NPC_LEVEL_DAMAGE = 8
    NPC_LEVEL_MULTIPLIER = 1.0
    NPC_ALLOW_ATTACK_OTHER_NPCS = False


class Progression:
    PROGRESSION_SYSTEM_ENABLED = True
    PROGRESSION_BASE_LEVEL = 1
    PROGRESSION_LEVEL_MAX = 10
    PROGRESSION_EXP_THRESHOLD = default_exp_threshold(90, PROGRESSION_LEVEL_MAX)
    PROGRESSION_COMBAT_XP_SCALE = 6
    PROGRESSION_AMMUNITION_XP_SCALE = 15
    PROGRESSION_CONSUMABLE_XP_SCALE = 30
    PROGRESSION_MELEE_BASE_DAMAGE = PROGRESSION_RANGE_BASE_DAMAGE = PROGRESSION_MAGE_BASE_DAMAGE = 10
    PROGRESSION_MELEE_LEVEL_DAMAGE = PROGRESSION_RANGE_LEVEL_DAMAGE = PROGRESSION_MAGE_LEVEL_DAMAGE = 5
    PROGRESSION_BASE_DEFENSE = 0
    PROGRESSION_LEVEL_DEFENSE = 5


class Item:
    ITEM_SYSTEM_ENABLED = True
    ITEM_N = 17
    ITEM_INVENTORY_CAPACITY = 12
    ITEM_ALLOW_GIFT = True


class Equipment:
    EQUIPMENT_SYSTEM_ENABLED = True
    WEAPON_DROP_PROB = 0.025
    EQUIPMENT_WEAPON_BASE_DAMAGE = 5
    EQUIPMENT_WEAPON_LEVEL_DAMAGE = 5
    EQUIPMENT_AMMUNITION_BASE_DAMAGE = 5
    EQUIPMENT_AMMUNITION_LEVEL_DAMAGE = 10
    EQUIPMENT_TOOL_BASE_DEFENSE = 15
    EQUIPMENT_TOOL_LEVEL_DEFENSE = 0
    EQUIPMENT_ARMOR_BASE_DEFENSE = 0
    EQUIPMENT_ARMOR_LEVEL_DEFENSE = 3


class Profession:
    PROFESSION_SYSTEM_ENABLED = True
    PROFESSION_TREE_RESPAWN = 0.105
    PROFESSION_ORE_RESPAWN = PROFESSION_CRYSTAL_RESPAWN = 0.10
    PROFESSION_HERB_RESPAWN = PROFESSION_FISH_RESPAWN = 0.02
    PROFESSION_TREE_CAPACITY = PROFESSION_ORE_CAPACITY = PROFESSION_CRYSTAL_CAPACITY = 1
    PROFESSION_HERB_CAPACITY = PROFESSION_FISH_CAPACITY = 1

    def PROFESSION_CONSUMABLE_RESTORE(self, level: int) -> int:
        return 50 + 5 * level


class Exchange:
    EXCHANGE_SYSTEM_ENABLED = True
    EXCHANGE_BASE_GOLD = 1
    EXCHANGE_LISTING_DURATION = 3
    MARKET_N_OBS = 384
    PRICE_N_OBS = 99


class Communication:
    COMMUNICATION_SYSTEM_ENABLED = True
    COMMUNICATION_N_OBS = 32
    COMMUNICATION_NUM_TOKENS = 127


class AllGameSystems(
    Terrain, Resource, Combat, NPC, Progression, Item, Equipment, Profession, Exchange, Communication
): ...


class Config(Settings):
    """The keys that belong to no system. Start from `Small`, `Medium` or `Large`."""

    _system_defaults = AllGameSystems

    PLAYERS: Any = [Agent]  # dealt in turn
    PLAYER_N: Any = None
    PLAYER_N_OBS = 100
    PLAYER_BASE_HEALTH = 100
    PLAYER_VISION_RADIUS = 7
    PLAYER_HEALTH_INCREMENT = 0
    PLAYER_LOADER: Any = SequentialLoader
    TEAMS: Any = None
    IMMORTAL = False
    ALLOW_MOVE_INTO_OCCUPIED_TILE = True

    HORIZON = 1024
    MAX_HORIZON = 2**15 - 1
    GAME_PACKS: Any = None  # [(game class, weight), ...]
    CURRICULUM: Any = None  # a list of TaskSpec, in place of a file
    CURRICULUM_FILE_PATH: Any = None
    TASK_EMBED_DIM = 4096
    ALLOW_MULTI_TASKS_PER_AGENT = False

    PROVIDE_ACTION_TARGETS = True
    PROVIDE_NOOP_ACTION_TARGET = True
    PROVIDE_DEATH_FOG_OBS = False

    DEATH_FOG_ONSET: Any = None
    DEATH_FOG_SPEED: float = 1
    DEATH_FOG_FINAL_SIZE = 8

    MAP_N = 1
    MAP_N_TILE = 16
    MAP_SIZE: Any = None
    MAP_CENTER: Any = None
    MAP_GENERATOR: Any = MapGenerator
    MAP_RESET_FROM_FRACTAL = True
    MAP_FORCE_GENERATION = True  # if False, maps that exist under PATH_MAPS are used
    PROGRESSION_SPAWN_CLUSTERS = 0
    PROGRESSION_SPAWN_UNIFORMS = 0
    PATH_CWD: Any = Path()
    PATH_MAPS: Any = None
    PATH_MAP_SUFFIX = "map{}/map.npy"
    PATH_FRACTAL_SUFFIX = "map{}/fractal.npy"

    # Accepted, and without effect.
    USE_CYTHON = True
    MAP_GENERATE_PREVIEWS = False
    MAP_PREVIEW_DOWNSCALE = 1
    NPC_LEVEL_SPREAD = 1

    @property
    def PLAYER_POLICIES(self) -> int:
        return len(self.PLAYERS)

    @property
    def POSSIBLE_AGENTS(self) -> list[int]:
        return list(range(1, self.PLAYER_N + 1))

    @property
    def PLAYER_VISION_DIAMETER(self) -> int:
        return 2 * self.PLAYER_VISION_RADIUS + 1

    @property
    def MAP_N_OBS(self) -> int:
        return self.PLAYER_VISION_DIAMETER**2

    @property
    def MAP_BORDER(self) -> int:
        return int(self.MAP_SIZE - self.MAP_CENTER) // 2

    @property
    def INVENTORY_N_OBS(self) -> int:
        return int(self.ITEM_INVENTORY_CAPACITY)


class Small(Config):
    PLAYER_N, NPC_N, NPC_LEVEL_MAX = 64, 32, 5
    MAP_SIZE, MAP_CENTER, PATH_MAPS = 64, 32, "maps/small"
    PROGRESSION_SPAWN_CLUSTERS, PROGRESSION_SPAWN_UNIFORMS = 4, 16
    TERRAIN_LOG_INTERPOLATE_MIN = 0
    HORIZON = 128


class Medium(Config):
    PLAYER_N, NPC_N, NPC_LEVEL_MAX = 128, 128, 10
    MAP_SIZE, MAP_CENTER, PATH_MAPS = 160, 128, "maps/medium"
    PROGRESSION_SPAWN_CLUSTERS, PROGRESSION_SPAWN_UNIFORMS = 64, 256
    HORIZON = 1024


class Large(Config):
    PLAYER_N, NPC_N, NPC_LEVEL_MAX = 1024, 1024, 15
    MAP_SIZE, MAP_CENTER, PATH_MAPS = 1056, 1024, "maps/large"
    PROGRESSION_SPAWN_CLUSTERS, PROGRESSION_SPAWN_UNIFORMS = 1024, 4096
    HORIZON = 8192


class Default(Medium, AllGameSystems): ...
