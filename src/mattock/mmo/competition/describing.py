"""The default features, compiled. They are read from observations alone, so they work in Neural MMO too.

A feature is a byte in which UNIT stands for 1. The structs below are the layout: a field is a feature.
"""

import math
from typing import Annotated

from mattock.jit import Array, Pool, Struct, i16, i32, inline, kernel, u8
from mattock.jit.simd import LANES
from mattock.mmo.competition.routes import (
    BOARDS,
    GOALS,
    HABITABLE,
    SIDE,
    UNREACHED,
    VISION,
    draw_boards,
    measure_routes,
)
from mattock.mmo.engine.basics import combat_level, distance_to, offset_towards
from mattock.mmo.engine.combat import favourite_style_of
from mattock.mmo.engine.items import level_for_item, slot_for
from mattock.mmo.engine.kinds import ItemType, Material, Temper
from mattock.mmo.engine.state import NOTHING, Label, Profile, Request

UNIT = 32
NEIGHBORS = 6
SLOTS = 12
TYPES = len(ItemType)
PRICES = (1, 2, 3, 5, 8, 13, 21, 40)
_REACH = 3
_NEARBY = 2  # the radius of the tiles that are shown one by one


class Status(Struct):
    vitals: Annotated[Array[u8], 3]
    urgency: Annotated[Array[u8], 3]  # of each, as it nears 0
    levels: Annotated[Array[u8], 8]
    favourite_style: Annotated[Array[u8], 3]
    gold: u8
    gear: u8
    damage: u8
    in_combat: u8
    age: u8
    is_immune: u8
    depth: u8
    free_slots: u8
    crowd: Annotated[Array[u8], 4]  # in sight, by temper
    carried: Annotated[Array[u8], TYPES]
    worn: Annotated[Array[u8], TYPES]


class Move(Struct):
    nearness: Annotated[Array[u8], GOALS]
    is_shortest: Annotated[Array[u8], GOALS]
    goes_inward: u8
    approaches: Annotated[Array[u8], 3]  # the nearest player, weak NPC and strong NPC
    ends_in_danger: u8


class Neighbor(Struct):
    temper: Annotated[Array[u8], 4]
    is_teammate: u8
    nearness: u8
    in_reach: u8
    health: u8
    is_nearly_dead: u8
    level: u8
    stronger_by: u8
    gear: u8
    attacked_me: u8
    was_hit_by_me: u8


class Style(Struct):
    level: u8
    has_gear: u8
    beats_nearest: u8


class Carried(Struct):
    kind: Annotated[Array[u8], TYPES]
    level: u8
    quantity: u8
    equipped: u8
    is_upgrade: u8
    is_duplicate: u8


class Offer(Struct):
    """The cheapest listing of one type that can be bought."""

    cheapness: u8
    level: u8
    is_usable: u8


class Allowed(Struct):
    """The heads of the action. The last option does nothing, but in `style`, `price` and `recipient`."""

    move: Annotated[Array[u8], 5]
    attack: Annotated[Array[u8], NEIGHBORS + 1]
    style: Annotated[Array[u8], 3]
    use: Annotated[Array[u8], SLOTS + 1]
    destroy: Annotated[Array[u8], SLOTS + 1]
    sell: Annotated[Array[u8], SLOTS + 1]
    price: Annotated[Array[u8], len(PRICES)]
    buy: Annotated[Array[u8], TYPES + 1]
    give: Annotated[Array[u8], SLOTS + 2]  # the one before the last is a coin
    recipient: Annotated[Array[u8], NEIGHBORS]


class Description(Struct):
    status: Status
    tiles: Annotated[Array[u8], 2 * (2 * _NEARBY + 1) ** 2]
    moves: Annotated[Array[Move], 5]
    neighbors: Annotated[Array[Neighbor], NEIGHBORS]
    styles: Annotated[Array[Style], 3]
    items: Annotated[Array[Carried], SLOTS]
    market: Annotated[Array[Offer], TYPES]
    action_mask: Allowed


class Meanings(Struct):
    """The rows of the observation that the options stand for."""

    neighbors: Annotated[Array[i16], NEIGHBORS]
    listings: Annotated[Array[i16], TYPES]


class Scratch(Struct):
    boards: Annotated[Array[i32], BOARDS * LANES]
    steps: Annotated[Array[i32], 5 * GOALS]


class Seen(Struct):
    """A batch's observations, and what is needed to read them."""

    tiles: Pool[i16]
    beings: Pool[Profile]
    items: Pool[Label]
    market: Pool[Label]
    masks: Pool[u8]
    ticks: Pool[int]
    teams: Pool[int]  # by id
    players: int
    tile_columns: int
    being_rows: int
    listing_rows: int
    mask_size: int
    mask_at: Request
    middle: int
    radius: int
    immunity: int
    horizon: int


@inline
def _byte(value: float) -> int:
    return int(min(max(value * UNIT + 0.5, 0.0), 255.0))


@kernel
def _describe_status(seen: Seen, me: Profile, tick: int, status: Status) -> None:
    vitals = (me.health, me.food, me.water)
    for place in range(3):
        status.vitals[place], status.urgency[place] = (
            _byte(vitals[place] / 100),
            _byte(2 - vitals[place] / 30),
        )
    for skill in range(8):
        status.levels[skill] = _byte((me.skills[skill].level - 1) / 4)
    if favourite_style_of(me) != NOTHING:
        status.favourite_style[favourite_style_of(me)] = UNIT
    status.gold, status.gear = _byte(math.sqrt(max(me.gold, 0)) / 4), _byte(me.item_level / 8)
    status.damage = _byte(me.damage / 15)
    status.in_combat = UNIT * (me.latest_combat_tick != 0 and tick - me.latest_combat_tick < 3)
    status.age, status.is_immune = _byte(2 * tick / seen.horizon), UNIT * (me.time_alive < seen.immunity)
    status.depth = _byte(2 - 2 * distance_to(me, seen.middle, seen.middle) / seen.radius)


@kernel
def _describe_land(seen: Seen, me: Profile, scratch: Scratch, out: Description) -> None:
    steps, ring, place = scratch.steps, distance_to(me, seen.middle, seen.middle), 0
    measure_routes(scratch.boards, steps)
    for goal in range(GOALS):
        shortest = UNREACHED
        for direction in range(5):
            shortest = min(shortest, steps[direction * GOALS + goal])
        for direction in range(5 if shortest < UNREACHED else 0):
            length, move = steps[direction * GOALS + goal], out.moves[direction]
            move.nearness[goal] = 0 if length == UNREACHED else 6 * UNIT // (length + 3)
            move.is_shortest[goal] = UNIT * (length == shortest)
    for direction in range(4):
        down, across = offset_towards(direction)
        out.moves[direction].goes_inward = UNIT * (
            distance_to(me, seen.middle - down, seen.middle - across) < ring
        )
    for down in range(VISION - _NEARBY, VISION + _NEARBY + 1):
        habitable, food = (
            scratch.boards[HABITABLE * LANES + down],
            scratch.boards[Material.FOLIAGE * LANES + down],
        )
        for across in range(VISION - _NEARBY, VISION + _NEARBY + 1):
            out.tiles[place], out.tiles[place + 1] = (
                UNIT // 2 * (~habitable >> across & 1),
                UNIT // 2 * (food >> across & 1),
            )
            place += 2


@inline
def _is_teammate(seen: Seen, me: Profile, other: Profile) -> bool:
    return 0 < other.id <= seen.players and seen.teams[other.id] == seen.teams[me.id]


@kernel
def _pick_neighbors(
    seen: Seen, me: Profile, beings: Array[Profile], chosen: Array[i16], status: Status
) -> int:
    """The nearest, with teammates last. Returns how many."""
    count, ranks = 0, Meanings().listings
    for row in range(len(beings)):
        other = beings[row]
        if other.id == 0:
            break
        if other.id == me.id:
            continue
        is_teammate = _is_teammate(seen, me, other)
        status.crowd[other.npc_type & 3] = min(
            status.crowd[other.npc_type & 3] + UNIT // 3 * (not is_teammate), 255
        )
        rank, place = distance_to(me, other.row, other.col) + SIDE * is_teammate, count
        while place > 0 and ranks[place - 1] > rank:
            if place < NEIGHBORS:
                ranks[place], chosen[place] = ranks[place - 1], chosen[place - 1]
            place -= 1
        if place < NEIGHBORS:
            ranks[place], chosen[place], count = rank, row, min(count + 1, NEIGHBORS)
    return count


@kernel
def _describe_approach(me: Profile, other: Profile, kind: int, is_nearest: bool, moves: Array[Move]) -> None:
    now = abs(other.row - me.row) + abs(other.col - me.col)
    for direction in range(5):
        down, across = offset_towards(direction)
        rows, cols = abs(other.row - me.row - down), abs(other.col - me.col - across)
        if is_nearest:
            moves[direction].approaches[kind] = UNIT // 2 * (1 + now - rows - cols)
        if kind != 1 and max(rows, cols) <= _REACH:
            moves[direction].ends_in_danger = UNIT


@kernel
def _describe_neighbors(
    seen: Seen, me: Profile, beings: Array[Profile], masks: Array[u8], chosen: Array[i16], out: Description
) -> None:
    allowed, at, kinds_met, can_attack = out.action_mask, seen.mask_at, 0, False
    for place in range(_pick_neighbors(seen, me, beings, chosen, out.status)):
        other, shown = beings[chosen[place]], out.neighbors[place]
        distance, is_teammate = distance_to(me, other.row, other.col), _is_teammate(seen, me, other)
        lead = combat_level(other) - combat_level(me)
        shown.temper[other.npc_type & 3], shown.is_teammate = UNIT, UNIT * is_teammate
        shown.nearness, shown.in_reach = _byte(1 - distance / 8), UNIT * (distance <= _REACH)
        shown.health, shown.is_nearly_dead = _byte(other.health / 100), _byte(2 - other.health / 25)
        shown.level, shown.stronger_by = _byte(combat_level(other) / 4), _byte(lead / 2)
        shown.gear = _byte(other.item_level / 16)
        shown.attacked_me, shown.was_hit_by_me = (
            UNIT * (me.attacker_id == other.id),
            UNIT * (other.attacker_id == me.id),
        )
        allowed.recipient[place] = (
            masks[at.give_target + chosen[place]] | masks[at.gold_target + chosen[place]]
        )
        if is_teammate:
            continue
        allowed.attack[place] = masks[at.attack_target + chosen[place]]
        if allowed.attack[place] and not can_attack and favourite_style_of(other) != NOTHING:
            out.styles[(favourite_style_of(other) + 2) % 3].beats_nearest = UNIT
        can_attack |= allowed.attack[place] != 0
        is_strong = other.npc_type == Temper.HOSTILE or (other.npc_type == Temper.NEUTRAL and lead > 0)
        kind = 0 if other.id > 0 else 1 + int(is_strong)
        _describe_approach(me, other, kind, kinds_met >> kind & 1 == 0, out.moves)
        kinds_met |= 1 << kind
    for style in range(3):
        out.styles[style].level = _byte((me.skills[style].level - 1) / 4)
        allowed.style[style] = can_attack or style == 0


@kernel
def _describe_items(seen: Seen, me: Profile, items: Array[Label], masks: Array[u8], out: Description) -> None:
    allowed, at, status, count = out.action_mask, seen.mask_at, out.status, 0
    worn_levels = Meanings().neighbors  # by slot
    while count < SLOTS and ItemType.HAT <= items[count].type_id <= ItemType.POTION:
        if items[count].equipped:
            worn_levels[slot_for(items[count].type_id)] = items[count].level
        count += 1
    can_sell = can_give = False
    for place in range(count):
        item, shown = items[place], out.items[place]
        kind = item.type_id - ItemType.HAT
        shown.kind[kind], shown.level, shown.equipped = UNIT, _byte(item.level / 3), UNIT * item.equipped
        shown.quantity, shown.is_duplicate = _byte((item.quantity - 1) / 8), UNIT * (status.carried[kind] > 0)
        shown.is_upgrade = UNIT * (
            item.type_id < ItemType.RATION and item.level > worn_levels[slot_for(item.type_id)]
        )
        status.carried[kind] = min(status.carried[kind] + UNIT // 2, 255)
        if item.equipped:
            status.worn[kind] = _byte(0.5 + item.level / 4)
            for style in range(3):
                out.styles[style].has_gear = min(
                    out.styles[style].has_gear + _byte(item.attack[style] / 20), 255
                )
        allowed.use[place], allowed.destroy[place] = (
            masks[at.use_item + place],
            masks[at.destroy_item + place],
        )
        allowed.sell[place], allowed.give[place] = masks[at.sell_item + place], masks[at.give_item + place]
        can_sell |= allowed.sell[place] != 0
    status.free_slots = _byte(1 - count / SLOTS)
    for place in range(len(PRICES)):
        allowed.price[place] = can_sell or place == 0
    for flag in allowed.recipient:
        can_give |= flag != 0
    allowed.give[SLOTS], allowed.recipient[0] = me.gold > 2, allowed.recipient[0] or not can_give
    for place in range(0 if can_give else SLOTS + 1):
        allowed.give[place] = 0


@kernel
def _describe_market(
    me: Profile, listings: Array[Label], can_buy: Array[u8], chosen: Array[i16], out: Description
) -> None:
    for row in range(len(listings)):
        item = listings[row]
        if not ItemType.HAT <= item.type_id <= ItemType.POTION:
            break
        kind = item.type_id - ItemType.HAT
        rival = listings[chosen[kind]]
        is_better = 16 * item.listed_price - item.level < 16 * rival.listed_price - rival.level
        if can_buy[row] and (is_better or not out.action_mask.buy[kind]):
            offer, chosen[kind], out.action_mask.buy[kind] = out.market[kind], row, 1
            offer.cheapness, offer.level = _byte(2 / (1 + abs(item.listed_price))), _byte(item.level / 3)
            offer.is_usable = UNIT * (item.level <= level_for_item(me, item.type_id))


@kernel
def describe(
    seen: Seen, seats: Array[int], descriptions: Array[Description], meanings: Array[Meanings]
) -> None:
    scratch, tile_length = Scratch(), SIDE * SIDE * seen.tile_columns
    for seat in seats:
        descriptions[seat], meanings[seat] = Description(), Meanings()
        out, world, own_row = descriptions[seat], seat // seen.players, 0
        beings = seen.beings[seat * seen.being_rows : (seat + 1) * seen.being_rows]
        while own_row + 1 < len(beings) and beings[own_row].id != seat % seen.players + 1:
            own_row += 1
        me, masks, allowed = beings[own_row], seen.masks[seat * seen.mask_size :], out.action_mask
        if me.id != seat % seen.players + 1:  # dead
            continue
        _describe_status(seen, me, seen.ticks[world], out.status)
        draw_boards(seen.tiles[seat * tile_length :], seen.tile_columns, seen.middle, scratch.boards)
        _describe_land(seen, me, scratch, out)
        _describe_neighbors(seen, me, beings, masks, meanings[seat].neighbors, out)
        _describe_items(seen, me, seen.items[seat * SLOTS :], masks, out)
        listings = seen.market[world * seen.listing_rows : (world + 1) * seen.listing_rows]
        _describe_market(me, listings, masks[seen.mask_at.buy_item :], meanings[seat].listings, out)
        for direction in range(4):
            allowed.move[direction] = masks[seen.mask_at.direction + direction]
        allowed.move[4] = allowed.attack[NEIGHBORS] = allowed.buy[TYPES] = allowed.give[SLOTS + 1] = 1
        allowed.use[SLOTS] = allowed.destroy[SLOTS] = allowed.sell[SLOTS] = 1
