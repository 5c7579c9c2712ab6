"""The lookup tables that kernels read. Kernels ask them for properties and never know a name.

A block has one state for each combination of its properties, numbered consecutively, with the default
first. State 0 is air, and item 0 is the empty hand. Faces are numbered -x, +x, -y, +y, -z, +z.
"""

from enum import IntEnum
from typing import Annotated

from mattock.jit import Array, Pool, Struct, f32, i16, i32, u8, u16

AIR = 0
NO_ITEM = 0
MAX_BOXES = 8  # in one block state
MIP_LEVELS = 4
CRACK_STAGES = 8
MAX_LOOT_ROWS = 4
MAX_BLAST_POWER = 4
MAX_FOOD_EFFECTS = 4
BLOCK_REACH = 4.5  # unless a mod changes it
MAX_INGREDIENTS = 9  # kinds in a recipe, and also items in it that leave a bowl or a bucket
STACKS_BY_BATCH = 9  # that a recipe may make
MAX_ROWS = 2**16 - 1  # of a table whose ids are 16 bits
MAX_TEXTURES = 2**14  # the renderer keeps the id in the upper half of a signed word
FIGURE_LABELS = ("item", "player", "arrow")  # the mobs' labels follow


class Layer(IntEnum):
    """How a block's faces are drawn."""

    HIDDEN = 0
    OPAQUE = 1
    CUTOUT = 2  # has holes; faces between two full cubes of the same block are left out
    FOLIAGE = 3  # has holes when near enough to show them; a full cube that shows its neighbours' faces
    WATER = 4  # translucent
    CROSS = 5  # two diagonal cut-out quads with the first texture, instead of boxes


class Fluid(IntEnum):
    NONE = 0
    WATER = 1
    LAVA = 2


class Tool(IntEnum):
    NONE = 0
    PICKAXE = 1
    AXE = 2
    SHOVEL = 3
    HOE = 4
    SWORD = 5
    SHEARS = 6


class Facing(IntEnum):
    """In the order of yaw: 0, 90, 180 and 270 degrees."""

    SOUTH = 0
    WEST = 1
    NORTH = 2
    EAST = 3


class Support(IntEnum):
    """What a block needs in order to stay."""

    NONE = 0
    FLOOR = 1  # a block with collision below
    SOIL = 2  # a soil block below
    STALK = 3  # a soil block, or the same block, below
    WALL = 4  # a full cube behind it, opposite to its facing
    WATER = 5  # water below
    SANDY_STALK = 6  # as STALK, or sand
    TILLED = 7  # a tilled block below


class Station(IntEnum):
    NONE = 0
    TABLE = 1  # allows 3×3 recipes nearby
    FURNACE = 2
    CHEST = 3


class Effect(IntEnum):
    SPEED = 0
    SLOWNESS = 1
    HASTE = 2
    MINING_FATIGUE = 3
    STRENGTH = 4
    WEAKNESS = 5
    JUMP_BOOST = 6
    SLOW_FALLING = 7
    REGENERATION = 8
    POISON = 9
    INSTANT_HEALTH = 10
    INSTANT_DAMAGE = 11
    RESISTANCE = 12
    FIRE_RESISTANCE = 13
    WATER_BREATHING = 14
    NIGHT_VISION = 15
    SATURATION = 16
    HUNGER = 17
    BLINDNESS = 18
    ABSORPTION = 19


class Range(Struct):
    """Consecutive rows of another table."""

    start: i32
    stop: i32


class Box(Struct):
    """Corners as x, y, z in sixteenths of a block. Only a collision box may pass 16, and only upwards."""

    low: Annotated[Array[u8], 3]
    high: Annotated[Array[u8], 3]


class Property(Struct):
    """Setting it to `v` turns a state into `state + (v - value) * stride`. An absent one is all zeros."""

    value: u8
    stride: i16


class Loot(Struct):
    item: u16
    least: u8
    most: u8
    chance: f32
    instead: bool  # when this row drops, the rows after it do not


class BlockRule(Struct):
    """One block state."""

    block: u16  # the id that labels and observations show
    layer: u8
    cube: bool  # drawn as one full cube
    opaque: bool  # hides its neighbours' faces and stops light
    shades: bool  # ends the straight fall of sky light: true of opaque blocks, leaves, ice and fluids
    emission: u8
    fluid: u8
    textures: Annotated[Array[u16], 6]
    boxes: Range  # drawn; a fluid has none, since its height depends on what is above
    collision: Range
    outline: Box  # what a player can aim at; all zeros for air and fluids
    slipperiness: float
    hardness: float  # negative if unbreakable
    tool: u8  # the class that speeds digging
    tier: u8  # the lowest tier of that class that gets the loot; 0 if a bare hand does
    loot: Range
    replaceable: bool  # placing a block or pouring a fluid here just overwrites it
    support: u8
    soil: bool
    sand: bool
    falls: bool
    climbable: bool
    sustains_leaves: bool  # leaves that were not placed decay more than 6 steps from such a block
    opens_by_hand: bool
    ignites: bool  # sets what is in it on fire
    contact_damage: u8  # every 10 ticks, to what touches it
    station: u8
    blast_resistance: float
    wall_state: u16  # what is placed instead against a wall, as for a torch; 0 if nothing
    tills_to: u16  # the states that a hoe and shears make of it, or 0
    carves_to: u16
    carving_loot: Range
    shearing_loot: Range  # instead of `loot`, if it is not empty and shears break the block
    shearing_speed: float  # of digging with shears; 0 if they are no better at it than at others
    growth: float  # a crop's pace, where wheat's is 1
    max_age: u8
    tilled: bool
    bed: bool
    blast: u8  # its power once it is lit; 0 if it cannot be
    placed: Property  # 1 for a log or leaves that a player put there
    axis: Property  # 0 y, 1 x, 2 z
    facing: Property
    top: Property  # slabs and stairs: 0 bottom, 1 top, 2 double
    upper: Property  # 1 for the upper half of a block that is two high
    open: Property
    lit: Property
    level: Property  # fluids: 0 a source, 1 to 7 ever thinner, 8 falling
    age: Property
    links: Annotated[Array[Property], 4]  # fences, walls and panes: joined on each side, by `Facing`


class FluidRule(Struct):
    source: u16  # a block state
    delay: u8  # ticks between two steps of its flow
    thinning: u8  # levels lost in a step sideways
    lookahead: u8  # it heads for a drop that is within this many blocks
    renews: bool  # two sources make a third between them
    # What it turns into when another fluid touches it, or 0; and what another fluid that it falls on becomes.
    source_sets_to: u16
    flow_sets_to: u16
    crust: u16


class FoodEffect(Struct):
    effect: u8
    level: u8  # 0 in a row that is not used
    ticks: i32
    chance: f32


class ItemRule(Struct):
    stack: u8
    places: u16  # a block state, or 0
    icon: u16  # a texture with holes around the item
    cube: bool  # when dropped, drawn as a small `places` block instead of its icon
    tool: u8
    tier: u8  # 1 wooden, golden or shears, 2 stone, 3 iron, 4 diamond
    speed: float  # of digging, on blocks of its class
    uses: i16  # 0 if it never wears out
    damage: float  # of a fully charged hit; 1 for the hand and for anything that is not a weapon
    attacks_per_second: float  # likewise 4
    worn_on: u8  # 1 feet, 2 legs, 3 chest, 4 head; 0 if it is not armour
    armor: u8
    toughness: u8
    food: u8
    saturation: float
    fuel: i16  # ticks of burning
    leftover: u16  # the bowl or bucket that remains once it is eaten, burnt, poured or crafted with
    smelts_to: u16
    pours: u16  # the block state that a full bucket leaves
    scoops: Annotated[Array[u16], len(Fluid)]  # what an empty bucket becomes, by `Fluid`
    effects: Annotated[Array[FoodEffect], MAX_FOOD_EFFECTS]
    always_edible: bool  # even with no hunger
    cures: bool  # eating it ends every effect
    shoots: u16  # the item that a bow shoots
    shields: bool
    fertilizes: bool
    spawns: u16  # a mob, plus one
    recipes: Range  # those that make this item


class Ingredient(Struct):
    options: Range  # of `Rules.item_lists`; no two ingredients of a recipe share an item
    count: u8


class Recipe(Struct):
    result: u16
    count: u8
    needs_table: bool
    ingredients: Range


class Attack(IntEnum):
    NONE = 0  # an animal: it spawns on lit soil, and flees when hurt
    MELEE = 1
    ARROW = 2
    BLAST = 3


class MobRule(Struct):
    width: float
    height: float
    health: float
    speed: float  # Minecraft's attribute: about 43 times its square in blocks a second
    attack: u8
    damage: float  # on normal difficulty; for a blast, its power, at most MAX_BLAST_POWER
    follow_range: float
    burns_in_daylight: bool
    calm_in_light: bool
    climbs: bool
    flutters: bool  # falls slowly, and is not hurt by it
    spawn_weight: float  # among the animals, or among the monsters; 0 if it never spawns by itself
    loot: Range
    fleece: Range  # the loot that shears take from it
    shorn_loot: Range  # instead of `loot`, until the fleece is back
    milk: u16  # what an empty bucket becomes
    model: Range


class Motion(IntEnum):
    """How a part of a model moves about its pivot."""

    FIXED = 0
    HEAD = 1  # follows the pitch
    STRIDE = 2  # swings back and forth while walking
    COUNTER_STRIDE = 3
    WORKING_ARM = 4  # as STRIDE, and chops while its owner attacks
    SCUTTLE = 5  # swings about the vertical while walking
    COUNTER_SCUTTLE = 6


class Coat(IntEnum):
    """When a part of a model shows."""

    ANY = 0
    UNSHORN = 1
    SHORN = 2


class Part(Struct):
    """A box of a model that stands at the origin and faces +z, in blocks. Each face shows a whole texture."""

    low: Annotated[Array[f32], 3]
    high: Annotated[Array[f32], 3]
    pivot: Annotated[Array[f32], 3]
    motion: u8
    textures: Annotated[Array[u16], 6]
    coat: u8


class Physics(Struct):
    """All but the two reaches multiply the game's usual figures."""

    gravity: float
    jump_speed: float
    walk_speed: float
    dig_speed: float
    fall_damage: float
    reach: float  # in blocks
    pickup_reach: float


class Rules(Struct):
    physics: Physics
    blocks: Pool[BlockRule]
    items: Pool[ItemRule]
    boxes: Pool[Box]
    loot: Pool[Loot]
    parts: Pool[Part]
    recipes: Pool[Recipe]
    ingredients: Pool[Ingredient]
    item_lists: Pool[u16]
    selections: Pool[Range]  # of `item_lists`: each item alone, under its own id, and then each tag of items
    mobs: Pool[MobRule]
    fluids: Annotated[Array[FluidRule], len(Fluid)]
    player_model: Range
    arrow_model: Range  # centred on the origin, and pointing to +z; its parts move as HEAD
    first_figure_label: u16  # after the built-in blocks; the blocks that mods add follow the mobs
    first_crack: u16  # followed by the other CRACK_STAGES, all with holes
    # Red, green << 8, blue << 16, as [texture, mip level, row, column]. Each level is 16×16: level n
    # repeats the mean colour, holes aside, of each square of side 2**n. A hole has a colour too, for distant
    # foliage. A block's face takes the texel at its position in the block: on a side, the column is x or z
    # and row 0 is at the top; on the top and bottom, the column is x and the row is z.
    texels: Pool[i32]
    cutouts: Pool[i32]  # [texture, row]; bit n is clear where column n is a hole
