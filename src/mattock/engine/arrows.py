"""Arrows that mobs shoot at players."""

import math

from mattock.engine.aiming import Ray, distance_to_body, distance_to_solid, join_points
from mattock.engine.drops import add_entity
from mattock.engine.geometry import set_vector, yaw_towards
from mattock.engine.seats import player_in_turn
from mattock.engine.state import FIRST_MOB_CAUSE, Body, Entity, EntityKind, Vec3, WorldState
from mattock.engine.vitals import hurt_player, knock_back
from mattock.jit import inline, kernel
from mattock.jit.random import uniform

_SPEED, _GRAVITY, _DRAG = 1.6, 0.05, 0.99
_SIZE = 0.2
_LIFETIME = 100
_SCATTER = (0.2, 0.2, 0.12, 0.04)  # by difficulty, in blocks a tick


@inline
def _point_along_flight(body: Body) -> None:
    velocity = body.velocity
    body.yaw = yaw_towards(velocity.x, velocity.z)
    body.pitch = math.degrees(math.atan2(-velocity.y, math.sqrt(velocity.x**2 + velocity.z**2)))


@kernel
def shoot(world: WorldState, mob: Entity, target: Body) -> None:
    ray, random = Ray(), world.core.random
    distance = join_points(
        mob.body.position, 0.8 * mob.body.height, target.position, 0.6 * target.height, ray
    )
    arrow = add_entity(world, EntityKind.ARROW, ray.origin[0], ray.origin[1], ray.origin[2])
    arrow.species, arrow.transient, arrow.body.width, arrow.body.height = mob.species, True, _SIZE, _SIZE
    scatter = _SCATTER[world.core.difficulty]
    lift = _GRAVITY * world.rules.physics.gravity * distance / _SPEED / 2
    set_vector(
        arrow.body.velocity,
        _SPEED * ray.direction[0] + scatter * (uniform(random) - uniform(random)),
        _SPEED * ray.direction[1] + scatter * (uniform(random) - uniform(random)) + lift,
        _SPEED * ray.direction[2] + scatter * (uniform(random) - uniform(random)),
    )
    _point_along_flight(arrow.body)


@kernel
def tick_arrow(world: WorldState, arrow: Entity) -> None:
    at, velocity, ray, end = arrow.body.position, arrow.body.velocity, Ray(), Vec3()
    set_vector(end, at.x + velocity.x, at.y + velocity.y, at.z + velocity.z)
    length = join_points(at, 0.0, end, 0.0, ray)
    clear = distance_to_solid(world, ray, length)
    if clear < length or arrow.age >= _LIFETIME:
        arrow.kind = EntityKind.GONE
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        if distance_to_body(ray, player.body, _SIZE / 2) <= clear:
            damage = world.rules.mobs[arrow.species].damage
            arrow.kind = EntityKind.GONE
            if hurt_player(world, player, damage, FIRST_MOB_CAUSE + arrow.species) > 0:
                set_vector(end, at.x - velocity.x, at.y, at.z - velocity.z)
                knock_back(player.body, end)
            return
    arrow.body.position = end
    gravity = _GRAVITY * world.rules.physics.gravity
    set_vector(velocity, _DRAG * velocity.x, _DRAG * velocity.y - gravity, _DRAG * velocity.z)
    _point_along_flight(arrow.body)
