"""What mobs want: to wander, to flee or to hunt."""

import math

from mattock.content.rules import Attack, Fluid, MobRule
from mattock.engine.aiming import can_see
from mattock.engine.arrows import shoot
from mattock.engine.blasts import explode
from mattock.engine.chunks import rule_at
from mattock.engine.daylight import brightness_at, sky_dimming
from mattock.engine.drops import is_resting
from mattock.engine.geometry import block_position, distance_between, yaw_towards
from mattock.engine.hazards import FIRE_BURN, Harm, endure, wear_off_effects
from mattock.engine.light import is_under_sky
from mattock.engine.seats import player_in_turn
from mattock.engine.shields import strike_player
from mattock.engine.state import FIRST_MOB_CAUSE, NOBODY, Body, Entity, Mind, Player, WorldState
from mattock.engine.steering import turn_to, walk
from mattock.engine.vitals import hurt_mob, knock_back
from mattock.jit import inline, kernel
from mattock.jit.random import between, uniform

FUSE = 30
STRIKE_PAUSE = 20
_SHOT_PAUSE = 50
_THINKING_PERIOD = 10
_EYE_LEVEL = 0.85  # of the height
_STROLL_CHANCE, _REGROWTH_CHANCE = 0.08, 0.01  # in each thought
_STROLLING_PACE, _FLEEING_PACE = 0.8, 1.5
_SHOOTING_RANGE, _STANDING_RANGE = 15.0, 9.0
_FUSE_RANGE, _DEFUSE_RANGE = 3.0, 7.0
_BRIGHT = 12


@inline
def _sees(world: WorldState, mob: Entity, player: Player) -> bool:
    body = mob.body
    return can_see(world, body.position, _EYE_LEVEL * body.height, player.body.position, player.eye_height)


@kernel
def _choose_prey(world: WorldState, mob: Entity, rule: MobRule) -> None:
    """A hunt begins with a sighting or a blow, and lasts while the prey is within range."""
    mind, nearest = mob.mind, rule.follow_range
    if mind.attacker != NOBODY:
        mind.prey = mind.attacker
    if mind.prey != NOBODY:
        prey = world.players[mind.prey]
        if distance_between(mob.body.position, prey.body.position) <= nearest:
            mind.sees_prey = _sees(world, mob, prey)
            return
    mind.prey, mind.sees_prey = NOBODY, True
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        distance = distance_between(mob.body.position, player.body.position)
        if distance <= nearest and _sees(world, mob, player):
            mind.prey = player.index
            nearest = distance
    x, y, z = block_position(mob.body, _EYE_LEVEL * mob.body.height)
    if mind.prey != NOBODY and rule.calm_in_light and brightness_at(world, x, y, z) >= _BRIGHT:
        mind.prey = NOBODY
    if mind.prey != NOBODY:
        mind.walk = 0


@kernel
def _think(world: WorldState, mob: Entity, rule: MobRule) -> None:
    mind = mob.mind
    random = world.core.random
    x, y, z = block_position(mob.body, mob.body.height)
    if rule.attack != Attack.NONE:
        _choose_prey(world, mob, rule)
    if rule.burns_in_daylight and mob.vitals.burning == 0:
        feet = math.floor(mob.body.position.y)  # a swimmer bobs in and out of `body.fluid`
        is_sunny = not world.core.raining and sky_dimming(world) <= 15 - _BRIGHT
        is_exposed = is_sunny and is_under_sky(world, x, y, z)
        mob.vitals.burning = FIRE_BURN * (is_exposed and rule_at(world, x, feet, z).fluid == Fluid.NONE)
    if mob.shorn and rule_at(world, x, math.floor(mob.body.position.y - 0.1), z).soil:
        mob.shorn = uniform(random) >= _REGROWTH_CHANCE
    is_restless = mind.alarm > 0 or mob.body.fluid != Fluid.NONE
    if mind.prey == NOBODY and mind.walk == 0 and (is_restless or uniform(random) < _STROLL_CHANCE):
        mind.heading, mind.walk = 360 * uniform(random), between(random, 20, 70)
        if mind.attacker != NOBODY:
            threat, at = world.players[mind.attacker].body.position, mob.body.position
            away = yaw_towards(at.x - threat.x, at.z - threat.z)
            mind.heading = away + mind.heading / 4 - 45  # give or take 45 degrees
            mind.walk = 20


@inline
def _is_within_strike(body: Body, prey: Body, distance: float) -> bool:
    return distance**2 <= min(2 * body.width, 2.0) ** 2 + prey.width


@inline
def _burn_fuse(mind: Mind) -> None:
    mind.fuse = min(mind.fuse + 2, FUSE + 1)  # `tick_mob` takes 1 off again


@kernel
def _attack(world: WorldState, mob: Entity, rule: MobRule, prey: Player) -> bool:
    """True if the mob is as near as it wants to be."""
    mind, distance = mob.mind, distance_between(mob.body.position, prey.body.position)
    if rule.attack == Attack.BLAST:
        is_lit = mind.sees_prey and distance < (_DEFUSE_RANGE if mind.fuse else _FUSE_RANGE)
        if is_lit and not mind.ignited:
            _burn_fuse(mind)
        return is_lit
    if rule.attack == Attack.ARROW:
        if mind.sees_prey and mind.reload == 0 and distance < _SHOOTING_RANGE:
            mind.reload = _SHOT_PAUSE
            shoot(world, mob, prey.body)
        return mind.sees_prey and distance < _STANDING_RANGE
    is_close = _is_within_strike(mob.body, prey.body, distance)
    if is_close and mind.reload == 0 and _sees(world, mob, prey):
        mind.reload = STRIKE_PAUSE
        if strike_player(world, prey, rule.damage, FIRST_MOB_CAUSE + mob.species, mob.body.position) > 0:
            knock_back(prey.body, mob.body.position)
    return is_close and mind.sees_prey


@kernel
def _act(world: WorldState, mob: Entity, rule: MobRule) -> float:
    """Turn, attack, and return the pace to walk at."""
    mind, body = mob.mind, mob.body
    if mind.prey == NOBODY:
        body.pitch = 0.0
        if mind.walk == 0:
            return 0.0
        turn_to(mob, mind.heading)
        return _FLEEING_PACE if mind.alarm else _STROLLING_PACE
    prey = world.players[mind.prey]
    x, z = prey.body.position.x - body.position.x, prey.body.position.z - body.position.z
    rise = prey.body.position.y + prey.eye_height - body.position.y - _EYE_LEVEL * body.height
    has_arrived = _attack(world, mob, rule, prey)
    turn_to(mob, mind.heading if mind.walk and not has_arrived else yaw_towards(x, z))
    body.pitch = min(max(-50 * rise / (math.sqrt(x * x + z * z) + 1), -35.0), 35.0)
    return 0.0 if has_arrived else 1.0


@kernel
def tick_mob(world: WorldState, mob: Entity) -> None:
    rule, mind, vitals, harm = world.rules.mobs[mob.species], mob.mind, mob.vitals, Harm()
    resting = is_resting(world, mob)
    vitals.immunity = max(vitals.immunity - 1, 0)
    endure(world, mob.body, vitals, _EYE_LEVEL * rule.height, rule.health, resting, harm)
    if harm.amount > 0:
        hurt_mob(mob, harm.amount, harm.cause, NOBODY)
    if vitals.health <= 0:
        return
    if mind.fuse >= FUSE and world.core.last_blast != world.core.tick:  # one a tick bounds the room needed
        explode(world, mob)
        return
    if (mob.age + mob.id) % _THINKING_PERIOD == 0:
        _think(world, mob, rule)
    if mind.ignited and rule.attack == Attack.BLAST:
        _burn_fuse(mind)
    pace = _act(world, mob, rule)
    if pace > 0 or not resting:
        walk(world, mob, rule, pace)
    mind.alarm, mind.walk = max(mind.alarm - 1, 0), max(mind.walk - 1, 0)
    mind.reload, mind.fuse = max(mind.reload - 1, 0), max(mind.fuse - 1, 0)
    if mind.alarm == 0:
        mind.attacker = NOBODY
    if vitals.affected:
        wear_off_effects(vitals)
