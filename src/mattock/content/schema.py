"""What the TOML files may say, once their families are expanded.

Kernels check nothing, so the ranges here keep values within their fields, and speeds within a saved world's.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from mattock.content.landscape import MAX_CHOICES
from mattock.content.rules import BLOCK_REACH, MAX_BLAST_POWER, MAX_BOXES, MAX_FOOD_EFFECTS, MAX_LOOT_ROWS

NAME = r"[a-z0-9_]{1,64}"

Picture = NDArray[np.uint8]  # [row, column, red green blue and 1 where it is not a hole]
Tags = tuple[Annotated[str, Meta(pattern=rf"^{NAME}\Z")], ...]
Sixteenth = Annotated[int, Meta(ge=0, le=16)]
Corners = tuple[Sixteenth, Sixteenth, Sixteenth, Sixteenth, Sixteenth, Sixteenth]
Boxes = Annotated[tuple[Corners, ...], Meta(max_length=MAX_BOXES)]
Count = Annotated[int, Meta(ge=0, le=64)]
Share = Annotated[float, Meta(ge=0, le=1)]
Light = Annotated[int, Meta(ge=0, le=15)]
Tier = Annotated[int, Meta(ge=0, le=255)]
Points = Annotated[int, Meta(ge=0, le=20)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]  # the limit keeps out infinity
Damage = Annotated[float, Meta(ge=0, le=10_000)]  # the wear that it does to armour has 16 bits
Offset = Annotated[float, Meta(ge=-8, le=8)]
Height = Annotated[int, Meta(ge=0, le=255)]
MobSize = Annotated[float, Meta(ge=0.1, le=3)]
FluidName = Literal["water", "lava"]
Span = Literal[1, 2, 4, 8, 16]
ToolName = Literal["none", "pickaxe", "axe", "shovel", "hoe", "sword", "shears"]
Palette = Annotated[str, Meta(pattern=r"^\s*#[0-9a-fA-F]{6}(\s+#[0-9a-fA-F]{6})+\s*$")]


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, not a silent default."""


class Texture(Entry, frozen=True):
    """A pattern or a sprite. With neither, it is the sprite of the texture's own name."""

    palette: str  # up to three names
    pattern: str = ""
    sprite: str = ""
    fit: Literal["floor", "icon", "tile", "stretch"] = "floor"
    over: str = ""  # the texture that shows through the holes
    size: tuple[Span, Span] = (4, 4)
    amount: Share = 0.25
    shade: Annotated[float, Meta(ge=1, le=5)] = 3
    contrast: Annotated[float, Meta(ge=0, le=8)] = 1
    seed: str = ""  # the texture's name unless given


class Drop(Entry, frozen=True):
    item: str
    count: Count = 1
    up_to: Count = 0  # makes `count` the least of an even spread
    chance: Share = 1
    instead: bool = False


Drops = Annotated[tuple[str | Drop, ...], Meta(max_length=MAX_LOOT_ROWS)]


class Variant(Entry, frozen=True):
    """The keys that may differ between the states of a block."""

    texture: str | None = None
    top: str | None = None
    bottom: str | None = None
    front: str | None = None
    light: Light | None = None
    replaceable: bool | None = None
    drops: Drops | None = None
    boxes: Boxes | None = None
    collision: Boxes | None = None
    outline: Corners | None = None
    support: Literal["none", "floor", "soil", "stalk", "sandy_stalk", "wall", "water", "tilled"] | None = None


class Block(Variant, frozen=True):
    shape: str = "cube"
    layer: Literal["opaque", "cutout", "foliage", "water"] = "opaque"
    hardness: Annotated[float, Meta(ge=-1, le=1e9)] = 0
    tool: ToolName = "none"
    tier: Tier = 0
    slipperiness: Annotated[float, Meta(ge=0.4, le=1)] = 0.6  # the grip grows as its inverse cube
    fluid: Literal["none", "water", "lava"] = "none"
    shades: bool = False
    soil: bool = False
    sand: bool = False
    falls: bool = False
    climbable: bool = False
    sustains_leaves: bool = False
    opens_by_hand: bool = False
    ignites: bool = False
    contact_damage: Points = 0
    station: Literal["none", "table", "furnace", "chest"] = "none"
    blast_resistance: Amount | None = None  # its hardness unless given
    tills_to: str = ""
    tilled: bool = False
    growth: Annotated[float, Meta(ge=0, le=100)] = 0
    carves_to: str = ""
    carving_drops: Drops = ()
    shearing_drops: Drops = ()
    shearing_speed: Amount = 0
    bed: bool = False
    blast: Annotated[int, Meta(ge=0, le=MAX_BLAST_POWER)] = 0
    item: bool = True
    on_wall: str = ""
    properties: tuple[Literal["axis", "facing", "lit", "placed", "half"], ...] = ()
    max_age: Annotated[int, Meta(ge=0, le=25)] = 0
    tags: Tags = ()
    when: dict[str, Variant] = {}


class Flow(Entry, frozen=True):
    """How the fluid block of the same name spreads."""

    delay: Annotated[int, Meta(ge=1, le=255)]
    thinning: Annotated[int, Meta(ge=1, le=7)]
    lookahead: Annotated[int, Meta(ge=0, le=4)]
    renews: bool = False
    source_sets_to: str = ""
    flow_sets_to: str = ""
    crust: str = ""


class EffectEntry(Entry, frozen=True):
    effect: str
    ticks: Annotated[int, Meta(ge=1, le=1_000_000)]
    level: Annotated[int, Meta(ge=1, le=255)] = 1
    chance: Share = 1


class Item(Entry, frozen=True):
    """Its icon is a sprite if it has a palette, or else a texture, or else a picture of its block."""

    palette: str = ""
    sprite: str = ""
    texture: str = ""
    stack: Annotated[int, Meta(ge=1, le=64)] = 64
    places: str = ""
    tool: ToolName = "none"
    tier: Tier = 0
    speed: Annotated[float, Meta(gt=0, le=1e9)] = 1
    uses: Annotated[int, Meta(ge=0, le=25_000)] = 0
    damage: Damage = 1
    attacks_per_second: Annotated[float, Meta(ge=0.2, le=20)] = 4
    worn_on: Literal["none", "feet", "legs", "chest", "head"] = "none"
    armor: Points = 0
    toughness: Points = 0
    food: Points = 0
    saturation: Amount = 0
    fuel: Annotated[int, Meta(ge=0, le=32767)] = 0
    leftover: str = ""
    smelts_to: str = ""
    pours: str = ""
    scoops: dict[FluidName, str] = {}
    effects: Annotated[tuple[EffectEntry, ...], Meta(max_length=MAX_FOOD_EFFECTS)] = ()
    always_edible: bool = False
    cures: bool = False
    shoots: str = ""
    shields: bool = False
    fertilizes: bool = False
    spawns: str = ""
    tags: Tags = ()


class RecipeEntry(Entry, frozen=True):
    needs: str  # such as "3 #planks, stick"
    result: str = ""  # the entry's name unless given
    count: Annotated[int, Meta(ge=1, le=64)] = 1
    table: bool = False
    shape: str = ""  # where each ingredient lies in a crafting grid; anywhere unless given


class Mob(Entry, frozen=True):
    width: MobSize
    height: MobSize
    health: Annotated[float, Meta(gt=0, le=1e9)]
    speed: Annotated[float, Meta(ge=0, le=0.5)]
    attack: Literal["none", "melee", "arrow", "blast"] = "none"
    damage: Damage = 0
    follow_range: Annotated[float, Meta(ge=0, le=128)] = 16
    burns_in_daylight: bool = False
    calm_in_light: bool = False
    climbs: bool = False
    flutters: bool = False
    spawn_weight: Amount = 0
    drops: Drops = ()
    fleece: Drops = ()
    milk: str = ""
    model: str = ""  # its own name unless given
    aliases: tuple[str, ...] = ()


class ModelPart(Entry, frozen=True):
    box: tuple[Offset, Offset, Offset, Offset, Offset, Offset]
    texture: str
    top: str = ""
    bottom: str = ""
    front: str = ""
    back: str = ""
    pivot: tuple[Offset, Offset, Offset] = (0, 0, 0)
    motion: Literal[
        "fixed", "head", "stride", "counter_stride", "working_arm", "scuttle", "counter_scuttle"
    ] = "fixed"
    paired: bool = False  # with a twin on the other side of x = 0, which walks out of step
    coat: Literal["any", "unshorn", "shorn"] = "any"


Where = dict[str, tuple[float, float]]
Chances = dict[str, Share]
Trunk = Annotated[int, Meta(ge=3, le=32)]  # the tallest still fits on the highest peak
Stalk = Annotated[int, Meta(ge=1, le=32)]


class SpeciesEntry(Entry, frozen=True):
    log: str
    leaves: str
    crown: Literal["round", "cone", "broad"]
    trunk: tuple[Trunk, Trunk]
    cover: str = "air"


class PlantEntry(Entry, frozen=True):
    site: Literal["land", "shore", "clearing", "afloat", "bed"] = "land"
    height: tuple[Stalk, Stalk] = (1, 1)
    top: str | None = None


class SoilEntry(Entry, frozen=True):
    surface: str
    filler: str
    base: str = "air"
    water_top: str = "water"
    where: Where = {}
    barren: bool = False
    sealed: bool = False


class BiomeEntry(Entry, frozen=True):
    soils: Annotated[list[str], Meta(min_length=1, max_length=MAX_CHOICES)]
    where: Where = {}
    rains: bool = True
    trees: Chances = {}
    plants: Chances = {}


class OreEntry(Entry, frozen=True):
    veins: Annotated[int, Meta(ge=0, le=255)]
    blocks: Annotated[float, Meta(ge=1, le=512)]  # a larger vein could reach a third chunk
    heights: tuple[Height, Height]
    peaked: bool = False
    biomes: list[str] = []


class PhysicsEntry(Entry, frozen=True):
    gravity: Annotated[float, Meta(ge=0.05, le=10)] = 1  # with less, a tick's fall would be rounded to rest
    jump_speed: Annotated[float, Meta(ge=0, le=10)] = 1
    walk_speed: Annotated[float, Meta(ge=0, le=4)] = 1
    dig_speed: Annotated[float, Meta(ge=0, le=1000)] = 1
    fall_damage: Annotated[float, Meta(ge=0, le=100)] = 1
    reach: Annotated[float, Meta(ge=1, le=16)] = BLOCK_REACH
    pickup_reach: Annotated[float, Meta(ge=0, le=16)] = 1


class Sections(Entry, frozen=True):
    """The tables of named entries."""

    palettes: dict[str, Palette]
    sprites: dict[str, str]
    textures: dict[str, Texture]
    blocks: dict[str, Block]
    fluids: dict[str, Flow]
    items: dict[str, Item]
    recipes: dict[str, RecipeEntry]
    mobs: dict[str, Mob]
    models: dict[str, Annotated[dict[str, ModelPart], Meta(max_length=64)]]
    species: dict[str, SpeciesEntry]
    plants: dict[str, PlantEntry]
    soils: dict[str, SoilEntry]
    ores: dict[str, OreEntry]
    biomes: dict[str, BiomeEntry]


class Definitions(Sections, frozen=True):
    physics: PhysicsEntry
    pictures: Mapping[str, Picture]  # textures that are given, not painted
    authors: Mapping[str, list[Path]]  # the files of mods that wrote each entry, such as "blocks.stone"
