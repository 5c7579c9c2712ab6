"""Arrows. A mob's hits only players; a player's hits any creature, or lodges until it is picked up."""

import math

from mattock.content.rules import Fluid
from mattock.engine.aiming import Ray, distance_to_body, distance_to_solid, join_points, start_ray
from mattock.engine.chunks import rule_at
from mattock.engine.drops import add_entity, is_resting, offer_to_players, remove_entity
from mattock.engine.geometry import block_position, look_vector, set_vector, yaw_towards
from mattock.engine.seats import player_in_turn
from mattock.engine.shields import strike_player
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    NOBODY,
    VOID_DEPTH,
    Body,
    Entity,
    EntityKind,
    Player,
    Stack,
    Vec3,
    WorldState,
)
from mattock.engine.victims import NO_VICTIM, first_on_ray, strike
from mattock.engine.vitals import knock_back
from mattock.jit import inline, kernel
from mattock.jit.random import between, uniform

_SPEED, _GRAVITY, _DRAG = 1.6, 0.05, 0.99
_SIZE = 0.2
_LIFETIME, _LODGED_LIFETIME = 100, 1200
_FULL_SPEED, _DAMAGE_BY_SPEED = 3.0, 2.0  # of a player's
_BOW_SCATTER = 0.018  # of the direction, which makes a standard deviation of 0.0075
_FLUID_DRAG, _BOUNCE = 0.6, -0.1
_TARGET_MARGIN = 0.3
_LEAVING_TICKS = 5  # in which it cannot hit its archer
_LODGING_GAP = 0.05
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
def loose_arrow(world: WorldState, player: Player, ammunition: Stack, power: float) -> None:
    """A player's arrow carries its item, which is what tells it from a mob's."""
    body, random, speed = player.body, world.core.random, _FULL_SPEED * power
    at = body.position
    arrow = add_entity(world, EntityKind.ARROW, at.x, at.y + player.eye_height - 0.1, at.z)
    arrow.stack.item, arrow.stack.count, arrow.stack.wear = ammunition.item, 1, ammunition.wear
    arrow.mind.attacker, arrow.critical = player.index, power >= 1
    arrow.body.width, arrow.body.height = _SIZE, _SIZE
    x, y, z = look_vector(body.yaw, body.pitch)
    set_vector(
        arrow.body.velocity,
        speed * (x + _BOW_SCATTER * (uniform(random) - uniform(random))),
        speed * (y + _BOW_SCATTER * (uniform(random) - uniform(random))),
        speed * (z + _BOW_SCATTER * (uniform(random) - uniform(random))),
    )
    _point_along_flight(arrow.body)


@inline
def is_in_flight(entity: Entity) -> bool:
    """Of a player's arrow, which would else hang in the air at the edge of the simulation."""
    return entity.kind == EntityKind.ARROW and entity.stack.count > 0 and not entity.body.on_ground


@kernel
def _strike_for_mob(world: WorldState, arrow: Entity, ray: Ray, clear: float, behind: Vec3) -> None:
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        if distance_to_body(ray, player.body, _SIZE / 2) <= clear:
            damage = world.rules.mobs[arrow.species].damage
            arrow.kind = EntityKind.GONE
            if strike_player(world, player, damage, FIRST_MOB_CAUSE + arrow.species, behind) > 0:
                knock_back(player.body, behind)
            return


@kernel
def _strike_for_player(world: WorldState, arrow: Entity, victim: int, speed: float, behind: Vec3) -> None:
    """An arrow that does no harm falls to the ground."""
    damage = math.ceil(_DAMAGE_BY_SPEED * speed)
    if arrow.critical:
        damage += between(world.core.random, 0, damage // 2 + 1)
    if strike(world, arrow.mind.attacker, victim, float(damage), behind) > 0:
        arrow.kind = EntityKind.GONE
    else:
        velocity, arrow.mind.attacker = arrow.body.velocity, NOBODY
        set_vector(velocity, _BOUNCE * velocity.x, _BOUNCE * velocity.y, _BOUNCE * velocity.z)


@kernel
def _lodge(world: WorldState, arrow: Entity, ray: Ray, distance: float) -> None:
    body, gap = arrow.body, max(distance - _LODGING_GAP, 0.0)
    at = body.position
    set_vector(
        at, at.x + gap * ray.direction[0], at.y + gap * ray.direction[1], at.z + gap * ray.direction[2]
    )
    set_vector(body.velocity, 0.0, 0.0, 0.0)
    body.on_ground, arrow.age, arrow.resting = True, 0, world.core.changes + 1
    arrow.mind.attacker = NOBODY


@kernel
def _fly(world: WorldState, arrow: Entity) -> None:
    at, velocity, ray, end, behind = arrow.body.position, arrow.body.velocity, Ray(), Vec3(), Vec3()
    set_vector(end, at.x + velocity.x, at.y + velocity.y, at.z + velocity.z)
    set_vector(behind, at.x - velocity.x, at.y, at.z - velocity.z)
    speed, drag = join_points(at, 0.0, end, 0.0, ray), _DRAG
    clear = distance_to_solid(world, ray, speed)
    if arrow.stack.count == 0:
        if clear < speed or arrow.age >= _LIFETIME:
            arrow.kind = EntityKind.GONE
        _strike_for_mob(world, arrow, ray, clear, behind)
    else:
        if arrow.mind.attacker != NOBODY:
            spared = arrow.mind.attacker if arrow.age <= _LEAVING_TICKS else NOBODY
            victim, _ = first_on_ray(world, ray, clear, _TARGET_MARGIN, spared)
            if victim != NO_VICTIM:
                _strike_for_player(world, arrow, victim, speed, behind)
                return
        if clear < speed:
            _lodge(world, arrow, ray, clear)
            return
        x, y, z = block_position(arrow.body, 0.0)
        drag = _DRAG if rule_at(world, x, y, z).fluid == Fluid.NONE else _FLUID_DRAG
    arrow.body.position = end
    gravity = _GRAVITY * world.rules.physics.gravity
    set_vector(velocity, drag * velocity.x, drag * velocity.y - gravity, drag * velocity.z)
    _point_along_flight(arrow.body)


@kernel
def _stay_lodged(world: WorldState, arrow: Entity) -> None:
    if not is_resting(world, arrow):
        ray, reach = Ray(), 2 * _LODGING_GAP
        start_ray(arrow.body, 0.0, ray)
        arrow.body.on_ground = distance_to_solid(world, ray, reach) < reach
        arrow.resting = world.core.changes + 1
    offer_to_players(world, arrow)


@kernel
def tick_arrow(world: WorldState, arrow: Entity) -> None:
    if arrow.age >= _LODGED_LIFETIME or arrow.body.position.y < VOID_DEPTH:
        remove_entity(world, arrow)
    elif arrow.body.on_ground and arrow.stack.count:
        _stay_lodged(world, arrow)
    else:
        _fly(world, arrow)
