"""The map during an episode: walking, regrowth, fog and claims."""

import numpy as np

from mattock.jit import inline, kernel
from mattock.jit.random import hash_position, unit_interval
from mattock.mmo.engine.basics import (
    distance_to,
    is_habitable,
    is_player,
    log_event,
    offset_towards,
    tile_under,
)
from mattock.mmo.engine.kinds import EventKind
from mattock.mmo.engine.state import NOBODY, NOTHING, Being, Realm

_FINEST_HALF_FLOAT = 2.0**-24


@kernel
def walk(realm: Realm, being: Being, direction: int) -> None:
    profile, rules = being.profile, realm.rules
    down, across = offset_towards(direction)
    here = tile_under(realm, profile)
    there = here + down * rules.size + across
    if not is_habitable(realm, there):
        return
    if is_player(being) and not rules.tiles_are_shared and realm.crowd[there]:
        return
    realm.crowd[here] -= 1
    realm.crowd[there] += 1
    profile.row += down
    profile.col += across
    progress = rules.center // 2 - distance_to(profile, rules.size // 2, rules.size // 2)
    if progress > being.history.exploration:
        being.history.exploration = progress
        if is_player(being):
            log_event(realm, being, EventKind.GO_FARTHEST).count = progress


@kernel
def deplete(realm: Realm, tile: int, material: int) -> bool:
    """Whether the tile had that resource."""
    if realm.tiles[tile] != material:
        return False
    realm.tiles[tile] = material - 1
    realm.depleted[realm.depleted_count] = tile
    realm.depleted_count += 1
    return True


@kernel
def regrow(realm: Realm) -> None:
    still_depleted = 0
    for tile in realm.depleted[: realm.depleted_count]:
        resource = realm.tiles[tile] + 1
        if (
            unit_interval(hash_position(realm.regrowth_seed, tile, realm.tick, 0))
            < realm.rules.regrowth[resource]
        ):
            realm.tiles[tile] = resource
        else:
            realm.depleted[still_depleted] = tile
            still_depleted += 1
    realm.depleted_count = still_depleted


@inline
def fog_at(realm: Realm, row: int, col: int) -> float:
    size = realm.rules.size
    if not realm.rules.has_fog:
        return 0.0
    if max(abs(row - size // 2), abs(col - size // 2)) <= realm.rules.safe_radius:
        return -float(size)
    return float(realm.fog[min(row, col, size - 1 - row, size - 1 - col, size // 2 - 1)])


@inline
def _as_half_float(value: float) -> float:
    spacing = _FINEST_HALF_FLOAT
    while abs(value) >= 2048 * spacing:
        spacing *= 2
    return float(np.rint(value / spacing) * spacing)


@kernel
def thicken_fog(realm: Realm) -> None:
    """Neural MMO sums it in 16-bit floats, whose rounding decides on which tick a slow fog arrives."""
    if realm.rules.has_fog and realm.tick >= realm.rules.fog_onset:
        for ring in range(len(realm.fog)):
            realm.fog[ring] = _as_half_float(realm.fog[ring] + realm.rules.fog_speed)


@kernel
def _share_a_task(realm: Realm, player: Being, other_id: int) -> bool:
    if player.first_goal != NOTHING:
        goal = realm.goals[player.first_goal]
        for assignee in realm.members[goal.first_assignee : goal.first_assignee + goal.assignee_count]:
            if assignee == other_id:
                return True
    return player.profile.id == other_id


@kernel
def settle_claims(realm: Realm) -> None:
    """A player seizes a marked tile by standing on it alone."""
    for claim in realm.claims[: realm.claim_count]:
        if realm.crowd[claim.row * realm.rules.size + claim.col] != 1:
            continue
        for player in realm.beings[1 : realm.rules.players + 1]:
            if not player.present or distance_to(player.profile, claim.row, claim.col):
                continue
            if claim.holder == NOBODY or not _share_a_task(realm, player, claim.holder):
                claim.holder, claim.since = player.profile.id, realm.tick
                event = log_event(realm, player, EventKind.SEIZE_TILE)
                event.count, event.gold = claim.row, claim.col
