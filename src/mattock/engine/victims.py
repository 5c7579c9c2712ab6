"""Finds and strikes the creature on a line.

A victim is a player's index, or the number of players plus an entity's row.
"""

from mattock.engine.aiming import Ray, distance_to_body, distance_to_solid, start_ray
from mattock.engine.events import log_event
from mattock.engine.seats import player_in_turn
from mattock.engine.shields import strike_player
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    NOBODY,
    Body,
    Cause,
    EntityKind,
    EventKind,
    Player,
    Vec3,
    WorldState,
)
from mattock.engine.vitals import hurt_mob, knock_back
from mattock.jit import inline, kernel

NO_VICTIM = -1


@inline
def _body_of(world: WorldState, victim: int) -> Body:
    players = len(world.players)
    return world.players[victim].body if victim < players else world.entities[victim - players].body


@kernel
def first_on_ray(world: WorldState, ray: Ray, reach: float, margin: float, spared: int) -> tuple[int, float]:
    """The victim and its distance, whatever blocks lie between."""
    nearest, victim, players = reach, NO_VICTIM, len(world.players)
    for turn in range(players + world.core.entity_count):
        index = player_in_turn(world, turn).index if turn < players else turn
        is_creature = index < players or world.entities[index - players].kind == EntityKind.MOB
        if index == spared or not is_creature:
            continue
        body = _body_of(world, index)
        gap = max(abs(body.position.x - ray.origin[0]), abs(body.position.z - ray.origin[2]))
        if gap < reach + margin + body.width:
            distance = distance_to_body(ray, body, margin)
            # Players share a spawn point and never push apart, so one who stands inside another is spared.
            shares_spot = index < players and spared != NOBODY and distance_to_body(ray, body, 0.0) == 0
            if distance <= nearest and not shares_spot:
                nearest, victim = distance, index
    return victim, nearest


@kernel
def aimed_victim(world: WorldState, player: Player, reach: float) -> int:
    ray = Ray()
    start_ray(player.body, player.eye_height, ray)
    victim, distance = first_on_ray(world, ray, reach, 0.0, player.index)
    is_hidden = victim != NO_VICTIM and distance_to_solid(world, ray, distance) < distance
    return NO_VICTIM if is_hidden else victim


@kernel
def strike(world: WorldState, attacker: int, victim: int, damage: float, source: Vec3) -> float:
    """A player's blow or arrow. Returns the damage done."""
    if victim < len(world.players):
        name, dealt = (
            Cause.PLAYER.value,
            strike_player(world, world.players[victim], damage, Cause.PLAYER, source),
        )
    else:
        mob = world.entities[victim - len(world.players)]
        name, dealt = FIRST_MOB_CAUSE + mob.species, hurt_mob(mob, damage, Cause.PLAYER, attacker)
    if dealt > 0:
        knock_back(_body_of(world, victim), source)
        log_event(world, EventKind.HIT, attacker, name, dealt, _body_of(world, victim).position)
    return dealt
