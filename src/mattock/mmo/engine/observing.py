"""Writes what each player sees. Rows that were filled before and are not now are cleared; the rest stay 0."""

import numpy as np

from mattock.jit import Array, i16, inline, kernel
from mattock.jit.simd import lowest_bit
from mattock.mmo.engine.items import inventory_of, stack_key
from mattock.mmo.engine.land import fog_at
from mattock.mmo.engine.masks import blank_masks, write_masks
from mattock.mmo.engine.roster import call_roll, find_in_sight
from mattock.mmo.engine.state import NOTHING, Being, Filled, Label, Profile, Realm, Voice


@kernel
def _show_market(realm: Realm) -> None:
    market, output, count = realm.market, realm.output, 0
    for word in range(len(market.listed)):
        listed = market.listed[word]
        while listed and count < realm.format.listings:
            item = realm.items[64 * word + lowest_bit(listed)].label
            listed &= listed - 1
            market.items[count], market.prices[count] = item.id, item.listed_price
            market.sellers[count], market.stacks[count] = item.owner_id, stack_key(item)
            output.market[count] = item
            count += 1
    for stale in range(count, output.summary[0].listings):
        output.market[stale] = Label()
    market.count = output.summary[0].listings = count


@inline
def _tiles_of(realm: Realm, index: int) -> Array[i16]:
    length = (2 * realm.rules.vision + 1) ** 2 * realm.format.tile_columns
    return realm.output.tiles[index * length : (index + 1) * length]


@inline
def _write_window(realm: Realm, viewer: Profile, shown: Array[i16], columns: int) -> None:
    vision, size, tiles = realm.rules.vision, realm.rules.size, realm.tiles
    side, top, left = 2 * vision + 1, viewer.row - vision, viewer.col - vision
    for down in range(side):
        line, materials = shown[down * side * columns :], tiles[(top + down) * size + left :]
        for across in range(side):
            line[across * columns] = top + down
            line[across * columns + 1] = left + across
            line[across * columns + 2] = materials[across]
            if columns == 4:
                line[across * columns + 3] = int(np.rint(fog_at(realm, top + down, left + across)))


@kernel
def _show_tiles(realm: Realm, viewer: Profile) -> None:
    if realm.format.tile_columns == 3:  # a constant, so that the loop has no branch
        _write_window(realm, viewer, _tiles_of(realm, viewer.id - 1), 3)
    else:
        _write_window(realm, viewer, _tiles_of(realm, viewer.id - 1), 4)


@kernel
def _show_beings(realm: Realm, player: Being) -> int:
    most, own_slot = realm.format.beings, player.profile.id
    seen = realm.seen[own_slot * most : (own_slot + 1) * most]
    count = find_in_sight(realm, player.profile, seen)
    if realm.beings[seen[count - 1]].table_row < player.table_row:  # in a crowd, one still sees oneself
        seen[count - 1] = own_slot
    shown = realm.output.beings[(own_slot - 1) * most :]
    for place in range(count):
        shown[place] = realm.beings[seen[place]].profile
    return count


@kernel
def _show_items(realm: Realm, player: Being) -> int:
    inventory = inventory_of(realm, player)
    for place in range(len(inventory)):
        realm.output.items[(player.profile.id - 1) * realm.rules.capacity + place] = realm.items[
            inventory[place]
        ].label
    return len(inventory)


@inline
def _show_voice(voice: Voice, speaker: Profile) -> None:
    voice.id, voice.row, voice.col, voice.message = speaker.id, speaker.row, speaker.col, speaker.message


@kernel
def _show_voices(realm: Realm, player: Being) -> int:
    """A player hears those who share their first task."""
    if not realm.rules.systems.communication:
        return 0
    shown = realm.output.voices[(player.profile.id - 1) * realm.format.voices :]
    if player.first_goal == NOTHING:
        _show_voice(shown[0], player.profile)
        return 1
    goal, count = realm.goals[player.first_goal], 0
    for slot in realm.members[goal.first_assignee : goal.first_assignee + goal.assignee_count]:
        if realm.beings[slot].present:
            _show_voice(shown[count], realm.beings[slot].profile)
            count += 1
            if count == realm.format.voices:
                break
    return count


@kernel
def _clear_stale_rows(realm: Realm, index: int, now: Filled) -> None:
    output, before = realm.output, realm.output.filled[index]
    for place in range(now.beings, before.beings):
        output.beings[index * realm.format.beings + place] = Profile()
    for place in range(now.items, before.items):
        output.items[index * realm.rules.capacity + place] = Label()
    for place in range(now.voices, before.voices):
        output.voices[index * realm.format.voices + place] = Voice()
    output.filled[index] = now


@kernel
def observe(realm: Realm) -> None:
    call_roll(realm)
    _show_market(realm)
    for index in range(realm.rules.players):
        player, filled = realm.beings[index + 1], Filled()
        realm.output.alive[index], realm.output.died[index] = player.present, player.just_died
        if player.present:
            sight = player.sight
            sight.beings = filled.beings = _show_beings(realm, player)
            sight.items = filled.items = _show_items(realm, player)
            filled.voices = _show_voices(realm, player)
            _show_tiles(realm, player.profile)
            write_masks(realm, player)
        elif player.just_died or realm.tick == 0:
            tiles = _tiles_of(realm, index)
            for place in range(len(tiles)):
                tiles[place] = 0
            blank_masks(realm, index)
        _clear_stale_rows(realm, index, filled)
