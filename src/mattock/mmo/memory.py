"""Makes room for an episode. Each gets new memory, so nothing can carry over from the one before."""

import numpy as np
from numpy.typing import NDArray

from mattock.jit.layout import refer
from mattock.jit.simd import LANES
from mattock.mmo.engine import state
from mattock.mmo.engine.basics import grow_table

_EVENTS_BESIDE_LOOT = 24  # more than one player can cause in a tick
_TICKS_OF_EVENTS = 4  # at first, in the worst case


def most_events_in_a_tick(rules: state.Rules) -> int:
    return rules.players * (_EVENTS_BESIDE_LOOT + rules.capacity) + 2 * rules.npcs


def _prepare_table(rows: state.Rows, most: int) -> int:
    """The size to which a table of so many things can double."""
    size = state.FIRST_TABLE_SIZE
    while size <= most:
        size *= 2
    rows.free.resize(size)
    grow_table(rows, state.FIRST_TABLE_SIZE)
    return size


def make_room(
    realm: state.Realm, shape: state.Format, output: state.Output, requests: NDArray[np.int32]
) -> None:
    """For a realm whose rules are set."""
    rules = realm.rules
    realm.format = shape
    refer(realm, "output", output)
    realm.requests.point_at(requests.view(state.Request.dtype))
    slots = 1 + rules.players + rules.npcs
    realm.turns.point_at(np.arange(1, rules.players + 1, dtype=np.int16))
    realm.turn_count = rules.players
    realm.npcs.point_at(np.arange(rules.players + 1, slots, dtype=np.int16))
    realm.vacancies.resize(rules.npcs)
    realm.beings.resize(slots)
    realm.slot_in_row.resize(_prepare_table(realm.being_rows, slots - 1))
    for pool in realm.roster.slots, realm.roster.rows, realm.roster.cols, realm.queue:
        pool.resize(slots + rules.capacity + LANES)
    realm.seen.resize((1 + rules.players) * shape.beings)

    realm.items.resize(_prepare_table(realm.item_rows, rules.players * rules.capacity + 2))  # a drop is two
    realm.carried.resize((1 + rules.players) * rules.capacity)
    realm.market.listed.resize(-(-len(realm.items) // 64))
    for pool in realm.market.items, realm.market.prices, realm.market.sellers, realm.market.stacks:
        pool.resize(shape.listings)

    realm.crowd.resize(rules.size**2)
    realm.depleted.resize(rules.size**2)
    realm.fog.point_at((rules.border - np.arange(rules.size // 2, dtype=np.float32)) * rules.has_fog)
    realm.events.resize(_TICKS_OF_EVENTS * most_events_in_a_tick(rules))


def make_room_for_events(realm: state.Realm) -> None:
    if len(realm.events) - realm.event_count < most_events_in_a_tick(realm.rules):
        realm.events.resize(2 * len(realm.events), keep=realm.event_count)
