"""The mobs, items or other players nearest to a player, as an observation."""

import math

from mattock.engine.seats import seat_of
from mattock.engine.state import Body, EntityKind, Player, Vec3, WorldState
from mattock.jit import Array, f32, kernel

NEAREST_ENTITIES, ENTITY_FEATURES = 8, 5
OTHER_PLAYERS = -1  # in place of a kind of entity


@kernel
def _insert(world: WorldState, body: Body, at: Vec3, number: int, amount: float, rows: Array[f32]) -> None:
    """One step of an insertion sort by distance, in which empty rows come last."""
    x, y, z = at.x - body.position.x, at.y - body.position.y, at.z - body.position.z
    squared, row = x * x + y * y + z * z, NEAREST_ENTITIES
    while row > 0 and squared <= world.core.simulation_distance**2:
        above = rows[(row - 1) * ENTITY_FEATURES :]
        if above[0] and above[1] ** 2 + above[2] ** 2 + above[3] ** 2 <= squared:
            break
        for feature in range(ENTITY_FEATURES * (row < NEAREST_ENTITIES)):
            above[ENTITY_FEATURES + feature] = above[feature]
        row -= 1
    if row < NEAREST_ENTITIES:
        sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
        out = rows[row * ENTITY_FEATURES :]
        out[0], out[4] = number, amount
        out[1], out[2], out[3] = z * cosine - x * sine, -x * cosine - z * sine, y


@kernel
def _list_nearest(world: WorldState, player: Player, kind: int, rows: Array[f32]) -> None:
    if kind == OTHER_PLAYERS:
        for other in world.players:
            if other.index != player.index:
                _insert(world, player.body, other.body.position, other.index + 1, other.vitals.health, rows)
    for entity in world.entities[: world.core.entity_count]:
        if entity.kind == kind == EntityKind.MOB:
            _insert(world, player.body, entity.body.position, entity.species + 1, entity.vitals.health, rows)
        elif entity.kind == kind:
            _insert(world, player.body, entity.body.position, entity.stack.item, entity.stack.count, rows)


@kernel
def describe_entities(worlds: Array[WorldState], kind: int, out: Array[f32]) -> None:
    """Fill zeroed rows, each with an id, the distances ahead, right and up, and a health or a count."""
    for world in worlds:
        for player in world.players:
            _list_nearest(
                world, player, kind, out[seat_of(world, player) * NEAREST_ENTITIES * ENTITY_FEATURES :]
            )
