"""Everything that a world remembers. A snapshot is these records, and nothing from `cache`."""

from enum import IntEnum
from typing import Annotated

from mattock.content.landscape import Landscape
from mattock.content.rules import Rules
from mattock.engine.cache import SECTION_VOLUME, Cache
from mattock.jit import REFERENCE, Array, Pool, Struct, i16, i32, u8, u16
from mattock.jit.random import Generator

WORLD_HEIGHT = 256
HOTBAR_SLOTS = 9
BAG_SLOTS = 36  # the hotbar included
PLAYER_WIDTH = 0.6
PLAYER_HEIGHT = 1.8
EYE_HEIGHT = 1.62
MAX_HEALTH = 20.0
NOBODY = -1


class Terrain(IntEnum):
    DEFAULT = 0
    FLAT = 1
    VOID = 2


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
    on_ground: bool
    blocked: bool  # sideways, in the last move
    fluid: u8


class Stack(Struct):
    item: u16
    count: u8
    wear: i16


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
    pitch: float  # degrees a tick
    yaw: float


class Digging(Struct):
    cell: Cell
    state: u16
    pause: u8
    progress: float


class Player(Struct):
    body: Body
    index: i32
    health: float
    eye_height: float
    lowest_pitch: float
    highest_pitch: float
    sprinting: bool
    swinging: bool
    jump_pause: u8
    use_pause: u8
    selected: u8
    digging: Digging
    inventory: Annotated[Array[Stack], BAG_SLOTS]


class EntityKind(IntEnum):
    GONE = 0
    ITEM = 1


class Entity(Struct):
    body: Body
    kind: u8
    age: i32
    stack: Stack
    pickup_age: i32


class EventKind(IntEnum):
    BREAK = 0  # the object is a block state
    PLACE = 1
    PICK_UP = 2  # the object is an item
    DROP = 3
    WEAR_OUT = 4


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
    order: int
    cell: Cell


class Core(Struct):
    seed: int
    terrain: u8
    random: Generator
    tick: int
    time: int  # of day; 0 is morning and 6000 noon
    simulation_distance: float
    spawn: Vec3
    entity_count: int
    edit_count: int
    update_count: int
    updates_made: int


class WorldState(Struct):
    rules: Annotated[Rules, REFERENCE]
    landscape: Annotated[Landscape, REFERENCE]
    core: Core
    players: Pool[Player]
    entities: Pool[Entity]
    edits: Pool[EditedSection]
    updates: Pool[Update]  # a binary heap
    # The rest is not part of a snapshot.
    index: int
    controls: Pool[Controls]
    events: Pool[Event]
    event_count: int
    cache: Cache
