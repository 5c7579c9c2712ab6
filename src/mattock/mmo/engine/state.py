"""All that a world of the tile game is, as plain data."""

from typing import Annotated

from mattock.jit import REFERENCE, Array, Pool, Struct, f32, i16, i32, u8, u16
from mattock.jit.random import Generator

NOBODY = 0  # a slot that is never used; a player's slot is their id, and NPCs follow
NO_ITEM = 0
NOTHING = -1
LARGEST = 2**15 - 1  # observations are 16 bits, so gold, experience and stacks stop here
FIRST_TABLE_SIZE = 100
MOST_LEVELS = 99
PATH_TABLE_SIZE = 1024


class Ability(Struct):
    level: i16
    exp: i16


class Profile(Struct):
    """A row of the Entity observation."""

    id: i16
    npc_type: i16
    row: i16
    col: i16
    damage: i16
    time_alive: i16
    freeze: i16
    item_level: i16
    attacker_id: i16
    latest_combat_tick: i16
    message: i16
    gold: i16
    health: i16
    food: i16
    water: i16
    skills: Annotated[Array[Ability], 8]


class Label(Struct):
    """A row of the Inventory and Market observations."""

    id: i16
    type_id: i16
    owner_id: i16
    level: i16
    capacity: i16
    quantity: i16
    attack: Annotated[Array[i16], 3]
    defense: Annotated[Array[i16], 3]
    health_restore: i16
    resource_restore: i16
    equipped: i16
    listed_price: i16


class Item(Struct):
    label: Label
    made_at: i16
    listed_at: i16
    receipt: i32  # orders a player's items by when they came


class Request(Struct):
    """An action as indices into the last observation, in the order of the action space. Negative is none."""

    attack_style: i32
    attack_target: i32
    buy_item: i32
    token: i32
    destroy_item: i32
    give_item: i32
    give_target: i32
    gold_amount: i32
    gold_target: i32
    direction: i32
    sell_item: i32
    sell_price: i32
    use_item: i32


class Intent(Struct):
    """What a being will try in this tick, as slots and item ids. Zero is none."""

    use: i16
    buy: i16
    gift: i16
    gift_to: i16
    gold: i16
    gold_to: i16
    destroy: i16
    victim: i16
    style: i16
    moves: bool
    direction: i16
    sell: i16
    price: i16
    message: i16


class History(Struct):
    spawn_row: i16
    spawn_col: i16
    exploration: i16
    health_restore: i16
    struck: i16  # the id of whom it hit in this tick
    struck_with: i16
    kills: i32
    damage_received: i32
    damage_inflicted: i32


class Sight(Struct):
    """A player's last observation. It outlasts them, so that dying completes no task."""

    beings: i16
    items: i16
    materials: u16  # a bit for each, kept up only while a task asks


class Nature(Struct):
    """What was rolled for an NPC, and whom it is after."""

    style: i16
    offense: i16
    defense: i16
    gear_level: i16
    depth: i16  # how far from the edge it appeared
    armor: i16
    tool: i16
    quarry: i16
    quarry_id: i16  # since an NPC's slot is used again


class Being(Struct):
    profile: Profile
    table_row: i16
    present: bool  # the dead stay until the end of the tick
    just_died: bool
    resilient: bool
    attacker: i16
    item_count: i16
    worn: Annotated[Array[i16], 5]
    last_event: i32
    first_goal: i32
    intent: Intent
    history: History
    sight: Sight
    nature: Nature


class Event(Struct):
    """As in the voxel game: a kind, an actor, an object, a count and a place."""

    kind: i16
    actor: i16
    object: i16
    count: i16
    level: i16
    gold: i16
    target: i16
    tick: i16
    row: i16
    col: i16
    previous: i32  # the same actor's event before this


class Rows(Struct):
    """Hands out the rows of a table. Observations list things by row, so the order is part of the game."""

    size: int
    first_free: int
    free_count: int
    free: Pool[i16]  # a ring


class Claim(Struct):
    row: i16
    col: i16
    holder: i16
    since: i16


class Term(Struct):
    """One step of a compiled predicate; `goals.Op` says what the arguments mean."""

    op: i32
    first: i32
    second: i32
    third: i32
    first_member: i32
    member_count: i32
    next_event: i32
    value: float


class Goal(Struct):
    """A task's payment and its progress."""

    payment: i32
    first_term: i32
    term_count: i32
    first_assignee: i32
    assignee_count: i32
    hold: i32
    multiplier: float
    progress: float
    max_progress: float
    reward: float
    held: i32
    completed: bool
    judged: bool
    completed_at: i32
    judged_at: i32
    gains: i32
    losses: i32


class Waypoint(Struct):
    search: i32  # an entry of an earlier search is free
    tile: i32
    cost: i16
    first_step: i16


class Systems(Struct):
    resource: bool
    combat: bool
    npc: bool
    progression: bool
    item: bool
    equipment: bool
    profession: bool
    exchange: bool
    communication: bool


class Gear(Struct):
    """What an item of one type has at one level."""

    attack: Annotated[Array[i16], 3]
    defense: i16
    health_restore: i16
    resource_restore: i16


class Rules(Struct):
    systems: Systems
    players: int
    size: int
    center: int
    border: int
    horizon: int
    vision: int
    immortal: bool
    tiles_are_shared: bool
    full_health: int
    healing: int

    has_fog: bool
    fog_onset: int
    fog_speed: float
    safe_radius: int

    full_food: int
    depletion: int
    meal: int
    well_fed: float
    recovery: int
    starvation: Annotated[Array[int], 2]  # for the usual and the resilient
    dehydration: Annotated[Array[int], 2]
    regrowth: Annotated[Array[float], 16]  # by material

    immunity: int
    combat_ticks: int
    weakness: float
    least_damage: float
    reach: Annotated[Array[int], 3]
    base_damage: Annotated[Array[int], 3]
    level_damage: Annotated[Array[int], 3]
    base_defense: int
    level_defense: int
    defenses: int  # the width of `damages`
    damages: Pool[i16]  # a user's formula by offense, defense and weakness; empty for the usual one

    base_level: int
    top_level: int
    exp_for_level: Annotated[Array[int], MOST_LEVELS]
    exp_gain: Annotated[Array[int], 8]

    npcs: int
    npc_attempts: int
    npcs_return: bool
    npcs_fight_npcs: bool
    npc_dangers: Annotated[Array[float], 3]  # from which each temper appears
    npc_least_level: int
    npc_top_level: int
    npc_base_damage: float
    npc_level_damage: float
    npc_base_defense: float
    npc_level_defense: float

    capacity: int
    gifts: bool
    weapon_chance: float
    gear: Pool[Gear]  # by level, then type
    first_gold: int
    listing_ticks: int
    prices: int
    tokens: int


class Format(Struct):
    """The sizes of a player's observation, and where each head's mask starts; NOTHING if it has none."""

    tile_columns: int
    beings: int
    listings: int
    voices: int
    no_op: int
    mask_size: int  # 0 if the config wants no masks
    mask_at: Request
    blank_mask: Pool[u8]


class Voice(Struct):
    """A row of the Communication observation."""

    id: i16
    row: i16
    col: i16
    message: i16


class Filled(Struct):
    """How many rows of a player's tables are not zero."""

    beings: i16
    items: i16
    voices: i16


class Summary(Struct):
    tick: int
    survivors: int
    deaths: int
    listings: int
    event_room: int


class Output(Struct):
    """Observations and rewards, with a row for each player. It outlasts an episode."""

    summary: Pool[Summary]  # just one
    tiles: Pool[i16]
    beings: Pool[Profile]
    items: Pool[Label]
    voices: Pool[Voice]
    masks: Pool[u8]
    market: Pool[Label]  # once for all
    filled: Pool[Filled]
    rewards: Pool[float]
    alive: Pool[bool]
    died: Pool[bool]


class Roster(Struct):
    """The living in the order of their table rows, padded to whole vectors."""

    count: int
    slots: Pool[i16]
    rows: Pool[i16]
    cols: Pool[i16]


class Market(Struct):
    listed: Pool[int]  # a bit for each item
    count: int  # of the listings in the last observation, which the rest describe
    items: Pool[i16]
    prices: Pool[i16]
    sellers: Pool[i16]
    stacks: Pool[i16]


class Realm(Struct):
    rules: Rules
    format: Format
    output: Annotated[Output, REFERENCE]
    generator: Generator
    regrowth_seed: int
    tick: int

    tiles: Pool[u8]
    crowd: Pool[u16]  # beings on each tile
    depleted: Pool[i32]
    depleted_count: int
    fog: Pool[f32]  # by distance from the array's edge
    claims: Annotated[Array[Claim], 5]
    claim_count: int

    beings: Pool[Being]
    being_rows: Rows
    slot_in_row: Pool[i16]
    roster: Roster
    survivors: int
    deaths: int  # of players, in this tick
    seen: Pool[i16]  # the slots in each player's last observation

    npcs: Pool[i16]  # slots: the living from the oldest, then the unused, starting with this tick's dead
    npc_count: int
    npc_deaths: int
    last_npc_id: int
    restocked_at: int
    vacancies: Pool[i16]  # the depths at which dead NPCs had appeared, oldest first
    vacancy_count: int
    searches: int
    waypoints: Annotated[Array[Waypoint], PATH_TABLE_SIZE]
    frontier: Annotated[Array[int], PATH_TABLE_SIZE]

    items: Pool[Item]
    item_rows: Rows
    carried: Pool[i16]  # each player's items, by id
    receipts: int
    market: Market

    requests: Pool[Request]
    turns: Pool[i16]  # the players who act, in order
    turn_count: int
    queue: Pool[i16]  # scratch: buyers, or loot

    events: Pool[Event]
    event_count: int
    first_new_event: int

    punishes_death: bool
    goals: Pool[Goal]
    terms: Pool[Term]
    members: Pool[i32]  # ids, for goals and terms
