"""How a mob gets where it wants: straight on, up single steps, and around whatever it cannot pass."""

import math

from mattock.content.rules import Fluid, MobRule
from mattock.engine.chunks import rule_at
from mattock.engine.collision import fits_at
from mattock.engine.drops import rest_if_still
from mattock.engine.geometry import is_solid, look_vector, wrap_angle, yaw_towards
from mattock.engine.movement import Gait, begin_move, jump_speed, travel
from mattock.engine.state import NOBODY, Body, Entity, WorldState
from mattock.jit import inline, kernel
from mattock.jit.random import between

_TURN_RATE = 25.0  # degrees a tick
_SAFE_DROP, _DARING_DROP = 3, 10
_PATIENCE = 14  # ticks against an obstacle: enough for one jump
_DETOUR_SPELL = 400  # ticks for which detours keep to one side


@inline
def turn_to(mob: Entity, heading: float) -> None:
    turn = wrap_angle(heading - mob.body.yaw)
    mob.body.yaw = wrap_angle(mob.body.yaw + min(max(turn, -_TURN_RATE), _TURN_RATE))


@kernel
def _is_safe_ahead(world: WorldState, mob: Entity) -> bool:
    """No cliff and nothing that burns or pricks. Only a hunter will wade in, or leap down to its prey."""
    body, reach, yaw = mob.body, mob.body.width / 2 + 0.4, math.radians(mob.body.yaw)
    x = math.floor(body.position.x - reach * math.sin(yaw))
    z = math.floor(body.position.z + reach * math.cos(yaw))
    feet, drop = math.floor(body.position.y + 0.5), _SAFE_DROP
    if mob.mind.prey != NOBODY:
        drop = min(max(feet - math.floor(world.players[mob.mind.prey].body.position.y), drop), _DARING_DROP)
    for y in range(feet, feet - drop - 2, -1):
        rule = rule_at(world, x, y, z)
        if rule.contact_damage or rule.fluid != Fluid.NONE:
            return not rule.contact_damage and mob.mind.prey != NOBODY
        if is_solid(rule):
            return True
    return False


@kernel
def _start_detour(world: WorldState, mob: Entity) -> None:
    mind, body, obstacle = mob.mind, mob.body, mob.body.yaw
    if body.blocked:  # the wall lies across the axis on which the body has stopped
        x, _, z = look_vector(body.yaw, 0.0)
        obstacle = yaw_towards(x * (body.velocity.x == 0), z * (body.velocity.z == 0))
    side = 2 * ((mob.id + mob.age // _DETOUR_SPELL) & 1) - 1
    mind.heading, mind.walk, mind.stuck = obstacle + 90 * side, between(world.core.random, 8, 30), 0


@kernel
def _is_walled_off(world: WorldState, body: Body, prey: Body) -> bool:
    x = math.copysign(0.3, prey.position.x - body.position.x)
    z = math.copysign(0.3, prey.position.z - body.position.z)
    return not fits_at(world, body, x, 0.0, z) and not fits_at(world, body, x, 1.0, z)


@kernel
def walk(world: WorldState, mob: Entity, rule: MobRule, pace: float) -> None:
    """One tick of physics. `pace` multiplies the mob's speed, and is 0 to stand."""
    body, mind, gait = mob.body, mob.mind, Gait()
    begin_move(world, body)
    gait.climbs_walls = rule.climbs and mind.prey != NOBODY and mind.walk == 0
    if pace > 0 and body.on_ground and not _is_safe_ahead(world, mob):
        pace = 0.0
        mind.stuck += 3
    elif pace > 0 and body.blocked and not (gait.climbs_walls and fits_at(world, body, 0.0, 0.1, 0.0)):
        mind.stuck += 1
    elif body.on_ground:
        mind.stuck = 0
    is_ending_detour = mind.walk == 1 and mind.prey != NOBODY
    if mind.stuck > _PATIENCE:
        _start_detour(world, mob)
    elif is_ending_detour and _is_walled_off(world, body, world.players[mind.prey].body):
        mind.walk += 4  # follow the wall to its end
    if body.fluid != Fluid.NONE:
        body.velocity.y += 0.04
    elif pace > 0 and body.blocked and body.on_ground:
        body.velocity.y = jump_speed(mob.vitals)
    effort = rule.speed if body.on_ground else 0.6
    gait.forward, gait.speed, gait.haste = 0.98 * effort * (pace > 0), rule.speed, pace
    gait.flutters = rule.flutters
    travel(world, body, mob.vitals, gait)
    is_well = body.fall == 0 and mob.vitals.immunity == 0 and mob.vitals.breath_held == 0
    mob.resting = 0
    if pace == 0 and is_well:
        rest_if_still(world, mob)
