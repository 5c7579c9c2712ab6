"""What one bot sees, remembers and means to do, as plain data."""

from typing import Annotated

from mattock.jit import Array, Pool, Struct, i16, i32, inline, u8, u16
from mattock.jit.random import Generator
from mattock.mmo.engine.state import Label, Profile, Rules

SPAN = 64  # the side of the remembered map, which wraps, so that its size does not depend on the world's
STEP = 4  # what a step costs when there is nothing to fear
BUCKETS = 64  # more than any step costs
OPTIONS = 6  # how many places to eat, and to drink, are compared


class Place(Struct):
    """A remembered tile. From `search` on, it is what the latest search to come by found."""

    row: i16
    col: i16
    seen_at: i16
    occupied_at: i16
    feared_until: i32  # the later, the worse; so fear fades by itself
    material: u8
    first_step: u8
    search: u16
    cost: i16
    steps: i16
    next_in_bucket: i16
    beside: u16  # a bit for each neighbouring material
    on_the_way: u16  # and for each that is trodden, and for water that is passed, in getting here
    is_frontier: bool  # a neighbour has never been seen


class Search(Struct):
    number: u16
    cost: int  # of the bucket that is being emptied
    waiting: int
    count: int
    buckets: Annotated[Array[i16], BUCKETS]
    ranked: Annotated[Array[i16], SPAN * SPAN]  # from the cheapest


class Option(Struct):
    place: int
    ticks: float  # to get there, with doubts and dangers counted as delay


class Options(Struct):
    count: int
    soonest: float
    each: Annotated[Array[Option], OPTIONS]


class Journey(Struct):
    """A distant goal, and the known tile by way of which it is being sought."""

    row: int
    col: int
    until: int
    via_row: int
    via_col: int
    via_until: int


class Blow(Struct):
    """Gear is hidden, so a blow that was seen to land says more than an estimate."""

    other: int
    damage: int


class Mind(Struct):
    rules: Rules
    generator: Generator
    quirk: int  # makes bots who stand together choose differently
    id: int
    allies: Pool[i16]
    style: int  # the one that it trains, or NOTHING
    tool: int  # the item type of its profession, or 0

    tick: int
    tiles: Pool[i16]
    beings: Pool[Profile]
    being_count: int
    items: Pool[Label]
    item_count: int
    market: Pool[Label]

    me: Profile
    hunting_depth: float  # where NPCs are of its level; negative without NPCs
    food: int  # once it has had what it stands on or beside
    water: int
    offense: Annotated[Array[int], 3]
    defense: int
    has_tool: bool
    wants_ammunition: bool
    may_buy: bool
    to_use: int  # rows, or NOTHING
    to_sell: int
    to_destroy: int
    price: int

    places: Pool[Place]
    search: Search
    journey: Journey
    fog_radius: int  # how far from the centre it dares to be
    is_retreating: bool
    is_hungry: bool
    is_starving: bool
    meal_step: int
    gathering_ticks: int  # since its last harvest
    gathers_again_at: int

    threat: int  # the row of the nearest being that it should flee, or NOTHING
    prey: int  # of the quickest kill that is safe
    npc_prey: int
    is_threatened: bool
    is_in_reach: bool  # of anyone
    dealt: Blow
    taken: Blow
    quarry_id: int
    chasing_ticks: int  # since its last blow
    chases_again_at: int


@inline
def place_index(row: int, col: int) -> int:
    return (row & SPAN - 1) * SPAN + (col & SPAN - 1)


@inline
def is_at(place: Place, row: int, col: int) -> bool:
    """If not, that tile is unknown, or was forgotten."""
    return place.row == row and place.col == col


@inline
def fear_of(mind: Mind, place: Place) -> int:
    return max(place.feared_until - mind.tick, 0)


@inline
def radius_of(rules: Rules, row: int, col: int) -> int:
    return max(abs(row - rules.size // 2), abs(col - rules.size // 2))


@inline
def has_needs(rules: Rules) -> bool:
    return rules.systems.resource and not rules.immortal and rules.depletion > 0
