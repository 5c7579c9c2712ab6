"""What the TOML files may say, once their families are expanded."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from mattock.content.rules import MAX_BOXES, MAX_LOOT_ROWS

Sixteenth = Annotated[int, Meta(ge=0, le=16)]
Corners = tuple[Sixteenth, Sixteenth, Sixteenth, Sixteenth, Sixteenth, Sixteenth]
Boxes = Annotated[tuple[Corners, ...], Meta(max_length=MAX_BOXES)]
Count = Annotated[int, Meta(ge=0, le=64)]
Share = Annotated[float, Meta(ge=0, le=1)]
Light = Annotated[int, Meta(ge=0, le=15)]
Tier = Annotated[int, Meta(ge=0, le=255)]
Points = Annotated[int, Meta(ge=0, le=20)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]  # the limit keeps out infinity
MobSize = Annotated[float, Meta(ge=0.1, le=3)]
FluidName = Literal["water", "lava"]
Span = Literal[1, 2, 4, 8, 16]
ToolName = Literal["none", "pickaxe", "axe", "shovel", "hoe", "sword", "shears"]
Palette = Annotated[str, Meta(pattern="^#[0-9a-f]{6}( #[0-9a-f]{6})+$")]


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
    support: Literal["none", "floor", "soil", "stalk", "sandy_stalk", "wall", "water"] | None = None


class Block(Variant, frozen=True):
    shape: str = "cube"
    layer: Literal["opaque", "cutout", "foliage", "water"] = "opaque"
    hardness: float = 0
    tool: ToolName = "none"
    tier: Tier = 0
    slipperiness: Annotated[float, Meta(gt=0, le=1)] = 0.6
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
    item: bool = True
    on_wall: str = ""
    properties: tuple[Literal["axis", "facing", "lit", "placed", "half"], ...] = ()
    max_age: Annotated[int, Meta(ge=0, le=25)] = 0
    tags: tuple[str, ...] = ()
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


class Item(Entry, frozen=True):
    """Its icon is a sprite if it has a palette, or else a texture, or else a picture of its block."""

    palette: str = ""
    sprite: str = ""
    texture: str = ""
    stack: Annotated[int, Meta(ge=1, le=64)] = 64
    places: str = ""
    tool: ToolName = "none"
    tier: Tier = 0
    speed: Annotated[float, Meta(gt=0)] = 1
    uses: Annotated[int, Meta(ge=0, le=32767)] = 0
    damage: Amount = 1
    attacks_per_second: Annotated[float, Meta(gt=0, le=20)] = 4
    worn_on: Literal["none", "feet", "legs", "chest", "head"] = "none"
    armour: Points = 0
    toughness: Points = 0
    food: Points = 0
    saturation: Amount = 0
    fuel: Annotated[int, Meta(ge=0, le=32767)] = 0
    leftover: str = ""
    smelts_to: str = ""
    pours: str = ""
    scoops: dict[FluidName, str] = {}
    tags: tuple[str, ...] = ()


class RecipeEntry(Entry, frozen=True):
    needs: str  # such as "3 #planks, stick"
    result: str = ""  # the entry's name unless given
    count: Annotated[int, Meta(ge=1, le=64)] = 1
    table: bool = False


class Mob(Entry, frozen=True):
    width: MobSize
    height: MobSize
    health: Annotated[float, Meta(gt=0, le=1e9)]
    speed: Share
    attack: Literal["none", "melee", "arrow", "blast"] = "none"
    damage: Amount = 0
    follow_range: Annotated[float, Meta(ge=0, le=128)] = 16
    burns_in_daylight: bool = False
    calm_in_light: bool = False
    climbs: bool = False
    flutters: bool = False
    spawn_weight: Amount = 0
    drops: Drops = ()
    model: str = ""  # its own name unless given
    aliases: tuple[str, ...] = ()


class ModelPart(Entry, frozen=True):
    box: tuple[float, float, float, float, float, float]
    texture: str
    top: str = ""
    bottom: str = ""
    front: str = ""
    back: str = ""
    pivot: tuple[float, float, float] = (0, 0, 0)
    motion: Literal[
        "fixed", "head", "stride", "counter_stride", "working_arm", "scuttle", "counter_scuttle"
    ] = "fixed"
    paired: bool = False  # with a twin on the other side of x = 0, which walks out of step


class Definitions(Entry, frozen=True):
    palettes: dict[str, Palette]
    sprites: dict[str, str]
    textures: dict[str, Texture]
    blocks: dict[str, Block]
    fluids: dict[str, Flow]
    items: dict[str, Item]
    recipes: dict[str, RecipeEntry]
    mobs: dict[str, Mob]
    models: dict[str, dict[str, ModelPart]]
