"""Everything that a world remembers. A snapshot is these records, and nothing from `cache`."""

from enum import IntEnum
from typing import Annotated

from mattock.content.landscape import Landscape
from mattock.content.rules import Effect as Effect
from mattock.content.rules import Rules
from mattock.engine.cache import SECTION_VOLUME, Cache
from mattock.jit import REFERENCE, Array, Pool, Struct, i16, i32, u8, u16
from mattock.jit.random import Generator

WORLD_HEIGHT = 256
VOID_DEPTH = -64  # nothing lasts below it
HOTBAR_SLOTS = 9
BAG_SLOTS = 36  # the hotbar included
OFFHAND_SLOT = 40  # after the armour: feet, legs, chest and head
PLAYER_SLOTS = 41
CHEST_SLOTS = 27
PLAYER_WIDTH = 0.6
PLAYER_HEIGHT = 1.8
EYE_HEIGHT = 1.62
MAX_HEALTH = 20.0
MAX_FOOD = 20
NOBODY = -1


class Terrain(IntEnum):
    DEFAULT = 0
    FLAT = 1
    VOID = 2


class Difficulty(IntEnum):
    PEACEFUL = 0
    EASY = 1
    NORMAL = 2
    HARD = 3


class Vec3(Struct):
    x: float
    y: float
    z: float


class Cell(Struct):
    """The position of a block."""

    x: i32
    y: i32
    z: i32


class Body(Struct):
    position: Vec3  # the centre of the feet
    velocity: Vec3
    yaw: float
    pitch: float
    width: float
    height: float
    stride: float  # distance walked, which swings a model's legs
    fall: float  # distance fallen since it last stood, swam or climbed
    on_ground: bool
    blocked: bool  # sideways, in the last move
    fluid: u8
    contact_damage: u8  # of the worst block that it touches
    scorched: bool  # touches a block that ignites


class Dose(Struct):
    ticks: i32
    level: i16  # 0 once it has worn off


class Cause(IntEnum):
    """Of harm. The mobs follow, in the order of their table."""

    COMMAND = 0
    VOID = 1
    STARVATION = 2
    FALL = 3  # resistance helps from here on
    DROWNING = 4
    SUFFOCATION = 5
    MAGIC = 6
    BURNING = 7
    FIRE = 8  # and armour from here on
    LAVA = 9
    CONTACT = 10
    PLAYER = 11
    EXPLOSION = 12  # of a block; the difficulty counts from here on


FIRST_MOB_CAUSE = len(Cause)


class Vitals(Struct):
    """What players and mobs have in common."""

    health: float
    last_hit: float  # while immune, only a harder hit counts
    absorbed: float  # what the absorption effect has taken since it was given
    last_cause: u16
    immunity: u8  # these three are in ticks
    burning: i16
    breath_held: i16
    affected: bool
    effects: Annotated[Array[Dose], len(Effect)]


class Stack(Struct):
    item: u16
    count: u8
    wear: i16


class Verb(IntEnum):
    """What a player can do with an item by naming it, in the order in which it is done."""

    TAKE = 0
    CRAFT = 1
    FUEL = 2
    SMELT = 3
    STORE = 4
    EQUIP = 5
    PLACE = 6
    EAT = 7


class Request(Struct):
    selection: u16  # a row of `Rules.selections`
    count: u16  # 0 if nothing is asked for


class Controls(Struct):
    """What a player does during one step."""

    forward: bool
    back: bool
    left: bool
    right: bool
    jump: bool
    sneak: bool
    sprint: bool
    attack: bool
    use: bool
    drop: bool
    hotbar: u8  # 1 to 9 selects a slot
    hop: u8  # a `Facing` plus one moves a whole block that way
    pitch: float  # degrees a tick
    yaw: float
    requests: Annotated[Array[Request], len(Verb)]


class Digging(Struct):
    cell: Cell
    state: u16
    pause: u8
    progress: float


class Hunger(Struct):
    food: u8
    saturation: float
    exhaustion: float
    timer: i16  # towards the next healing or starving
    meal: u16  # the item being eaten
    chewed: u8
    committed: bool  # the meal goes on without the button being held


class Grip(Struct):
    """A bow that is being drawn, or a shield that is held up."""

    ticks: u8  # 0 if there is none
    slot: u8
    item: u16


class Rest(Struct):
    """The bed that a player last used."""

    has_bed: bool
    asleep: u8  # ticks; 0 if awake
    bed: Cell
    bedside: Vec3  # where they get up, and return after a death


class Player(Struct):
    body: Body
    index: i32
    vitals: Vitals
    hunger: Hunger
    eye_height: float
    lowest_pitch: float
    highest_pitch: float
    sprinting: bool
    swinging: bool
    jump_pause: u8
    use_pause: u8
    swing_recovery: u8  # ticks, counting down from the last swing
    selected: u8
    digging: Digging
    grip: Grip
    rest: Rest
    inventory: Annotated[Array[Stack], PLAYER_SLOTS]


class EntityKind(IntEnum):
    GONE = 0
    ITEM = 1
    MOB = 2
    ARROW = 3
    FALLING_BLOCK = 4
    PRIMED_BLOCK = 5


class Mind(Struct):
    prey: i32  # a player's index, or NOBODY
    attacker: i32  # also who shot an arrow, or lit a fuse
    alarm: i16  # these are in ticks: since a hit, it flees or bears a grudge
    walk: i16  # left of a stroll or of a detour
    stuck: i16
    reload: i16
    fuse: i16  # burnt, of a mob; left, of a primed block
    heading: float
    sees_prey: bool
    ignited: bool  # so its fuse never runs back


class Entity(Struct):
    id: int  # rises along the pool, and is never used again
    body: Body
    kind: u8
    transient: bool  # vanishes when left far behind
    age: i32
    resting: int  # `Core.changes` plus one when it came to rest; it cannot move until that is out of date
    stack: Stack  # of an item, or of a player's arrow
    pickup_age: i32
    block: u16  # the state of a falling or a primed block
    species: u16  # of a mob, or of the one that shot an arrow
    shorn: bool
    critical: bool  # an arrow from a full draw
    vitals: Vitals
    mind: Mind


class Container(Struct):
    """What is in a chest or a furnace. It is made on first use, and spills once its block is gone."""

    cell: Cell
    station: u8
    user: i32  # the player who last loaded it
    checked: int  # `Core.changes` plus one when its block was last seen
    burning: i16  # ticks
    progress: i16
    slots: Annotated[Array[Stack], CHEST_SLOTS]


class EventKind(IntEnum):
    BREAK = 0  # the object is a block state
    PLACE = 1
    TOGGLE = 2
    TILL = 3
    CARVE = 4
    FERTILIZE = 5
    SLEEP = 6
    WAKE = 7
    PICK_UP = 8  # the object is an item
    DROP = 9
    VANISH = 10
    WEAR_OUT = 11
    CRAFT = 12
    SMELT = 13
    STORE = 14
    TAKE = 15
    EQUIP = 16
    EAT = 17
    SCOOP = 18
    SHOOT = 19
    IGNITE = 20
    HURT = 21  # the object is a `Cause` or a mob
    DIE = 22
    BLOCK = 23
    HIT = 24
    KILL = 25
    EXPLODE = 26
    SHEAR = 27
    SUMMON = 28


class Event(Struct):
    world: i32
    kind: u8
    actor: i32  # a player's index, or NOBODY
    object: u16
    count: float
    position: Vec3
    tick: int


class EditedSection(Struct):
    key: Cell
    next: i32  # in the same bucket of `Cache.edit_buckets`, plus one
    blocks: Annotated[Array[u16], SECTION_VOLUME]


class Update(Struct):
    """A block that must look at its neighbours again."""

    due: int
    cell: Cell
    survey: bool  # instead, find the leaves around it that have lost their tree


class GameRules(Struct):
    do_daylight_cycle: bool
    do_weather_cycle: bool
    do_mob_spawning: bool
    do_mob_loot: bool
    do_tile_drops: bool
    do_fire_tick: bool
    mob_griefing: bool
    natural_regeneration: bool
    keep_inventory: bool
    fall_damage: bool
    fire_damage: bool
    drowning_damage: bool


class Randomized(Struct):
    """What is drawn from the seed, instead of being the same in every world."""

    textures: bool
    light: bool
    fov: bool
    trees: bool


class Core(Struct):
    seed: int
    terrain: u8
    randomized: Randomized
    random: Generator
    tick: int
    time: int  # of day; 0 is morning and 6000 noon
    raining: bool
    weather_ticks: int  # until it changes; 0 if that is still to be drawn
    difficulty: u8
    game_rules: GameRules
    simulation_distance: float
    spawn: Vec3
    entity_count: int
    edit_count: int
    update_count: int
    container_count: int
    entities_made: int
    changes: int  # to blocks
    last_blast: int  # a tick


class WorldState(Struct):
    rules: Annotated[Rules, REFERENCE]
    landscape: Annotated[Landscape, REFERENCE]
    core: Core
    players: Pool[Player]
    entities: Pool[Entity]
    edits: Pool[EditedSection]
    updates: Pool[Update]  # a binary heap
    containers: Pool[Container]
    # The rest is not part of a snapshot.
    index: int
    controls: Pool[Controls]
    events: Pool[Event]
    event_count: int
    cache: Cache
