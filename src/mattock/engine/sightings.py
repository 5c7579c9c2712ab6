"""The mobs, items or other players nearest to a player, as an observation."""

import math

from mattock.engine.seats import seat_of
from mattock.engine.state import EntityKind, Player, Vec3, WorldState
from mattock.jit import Array, Struct, f32, kernel

NEAREST_ENTITIES, ENTITY_FEATURES = 8, 5
OTHER_PLAYERS = -1  # in place of a kind of entity


class _Watcher(Struct):
    position: Vec3
    reach: float
    sine: float  # of the yaw
    cosine: float


@kernel
def _insert(watcher: _Watcher, at: Vec3, number: int, amount: float, rows: Array[f32]) -> None:
    """One step of an insertion sort by distance, in which empty rows come last."""
    x, y, z = at.x - watcher.position.x, at.y - watcher.position.y, at.z - watcher.position.z
    squared, row = x * x + y * y + z * z, NEAREST_ENTITIES
    while row > 0 and squared <= watcher.reach**2:
        above = rows[(row - 1) * ENTITY_FEATURES :]
        if above[0] and above[1] ** 2 + above[2] ** 2 + above[3] ** 2 <= squared:
            break
        if above[0] and row < NEAREST_ENTITIES:
            for feature in range(ENTITY_FEATURES):
                above[ENTITY_FEATURES + feature] = above[feature]
        row -= 1
    if row < NEAREST_ENTITIES:
        sine, cosine, out = watcher.sine, watcher.cosine, rows[row * ENTITY_FEATURES :]
        out[0], out[4] = number, amount
        out[1], out[2], out[3] = z * cosine - x * sine, -x * cosine - z * sine, y


@kernel
def list_nearest(world: WorldState, player: Player, kind: int, out: Array[f32]) -> None:
    """Fill a seat's rows, each with an id, the distances ahead, right and up, and a health or a count."""
    rows = out[seat_of(world, player) * NEAREST_ENTITIES * ENTITY_FEATURES :]
    for at in range(NEAREST_ENTITIES * ENTITY_FEATURES):
        rows[at] = 0
    watcher, yaw = _Watcher(), math.radians(player.body.yaw)
    watcher.position, watcher.reach = player.body.position, world.core.simulation_distance
    watcher.sine, watcher.cosine = math.sin(yaw), math.cos(yaw)
    if kind == OTHER_PLAYERS:
        for other in world.players:
            if other.index != player.index:
                _insert(watcher, other.body.position, other.index + 1, other.vitals.health, rows)
    for entity in world.entities[: world.core.entity_count]:
        if entity.kind == kind == EntityKind.MOB:
            _insert(watcher, entity.body.position, entity.species + 1, entity.vitals.health, rows)
        elif entity.kind == kind:
            _insert(watcher, entity.body.position, entity.stack.item, entity.stack.count, rows)


@kernel
def list_nearest_mobs(worlds: Array[WorldState], out: Array[f32]) -> None:
    for world in worlds:
        for player in world.players:
            list_nearest(world, player, EntityKind.MOB, out)
