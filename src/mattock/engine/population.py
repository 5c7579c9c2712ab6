"""Mobs that appear by themselves: animals on lit soil, and monsters in the dark."""

import math

from mattock.content.rules import Attack, Fluid, Layer
from mattock.engine.chunks import column_at, rule_at
from mattock.engine.collision import fits_at
from mattock.engine.daylight import brightness_at, sky_dimming
from mattock.engine.drops import add_entity
from mattock.engine.geometry import distance_between, is_near_player, is_simulated, is_solid, set_vector
from mattock.engine.light import FULL_LIGHT, is_under_sky, may_glow_near
from mattock.engine.movement import come_to_rest
from mattock.engine.seats import player_in_turn
from mattock.engine.state import NOBODY, Body, Difficulty, Entity, EntityKind, Player, WorldState
from mattock.jit import inline, kernel
from mattock.jit.random import between, uniform

MAX_ANIMALS, MAX_MONSTERS = 6, 10  # around each player
FORGETTING_MARGIN = 16  # beyond the simulation distance, what is transient vanishes
_ANIMAL_PERIOD, _MONSTER_PERIOD = 100, 20  # ticks between tries
_FIRST_TRIES = 10  # for animals, in a world's first ticks
_FURTHEST, _NEAREST_SHARE = 48.0, 0.6
_HEIGHT_RANGE = 8
_DARK = 7


@kernel
def add_mob(world: WorldState, species: int, x: float, y: float, z: float) -> Entity:
    mob, rule = add_entity(world, EntityKind.MOB, x, y, z), world.rules.mobs[species]
    mob.species, mob.vitals.health, mob.mind.prey, mob.mind.attacker = species, rule.health, NOBODY, NOBODY
    mob.body.width, mob.body.height = rule.width, rule.height
    mob.body.yaw = 360 * uniform(world.core.random) - 180
    come_to_rest(world, mob.body)
    return mob


@inline
def is_monster(world: WorldState, entity: Entity) -> bool:
    return entity.kind == EntityKind.MOB and world.rules.mobs[entity.species].attack != Attack.NONE


@kernel
def _has_room(world: WorldState, player: Player, hostile: bool) -> bool:
    """Under the limit around this player, and under that of all players together."""
    limit, near, wild = MAX_MONSTERS if hostile else MAX_ANIMALS, 0, 0
    radius = world.core.simulation_distance + FORGETTING_MARGIN
    for mob in world.entities[: world.core.entity_count]:
        if mob.kind == EntityKind.MOB and is_monster(world, mob) == hostile:
            near += distance_between(mob.body.position, player.body.position) <= radius
            wild += mob.transient
    return near < limit and wild < limit * len(world.players)


@kernel
def _draw_species(world: WorldState, hostile: bool) -> int:
    """By weight; -1 if there is none. One that never spawns draws no number, so it changes no world."""
    chosen, total = -1, 0.0
    for species in range(len(world.rules.mobs)):
        rule = world.rules.mobs[species]
        if rule.spawn_weight > 0 and (rule.attack != Attack.NONE) == hostile:
            total += rule.spawn_weight
            if uniform(world.core.random) * total < rule.spawn_weight:
                chosen = species
    return chosen


@kernel
def _find_floor(world: WorldState, x: int, top: int, z: int) -> int:
    """The highest dry place to stand at or under `top`; -1 if there is none in range."""
    headroom = 0
    for y in range(top + 1, max(top - 2 * _HEIGHT_RANGE - 2, -1), -1):
        rule = rule_at(world, x, y, z)
        if headroom >= 2 and rule.opaque and rule.layer != Layer.FOLIAGE:
            return y + 1
        headroom = 0 if is_solid(rule) or rule.fluid != Fluid.NONE or rule.contact_damage else headroom + 1
    return -1


@kernel
def _is_dark(world: WorldState, x: int, y: int, z: int) -> bool:
    """Measuring light is slow, so the clear cases come first."""
    if FULL_LIGHT - sky_dimming(world) <= _DARK:
        return not may_glow_near(world, x, y, z) or brightness_at(world, x, y, z) <= _DARK
    column = column_at(world, x >> 4, z >> 4)
    is_outdoors = y > column.ground[(z & 15) << 4 | x & 15]
    for edit in column.edits[y >> 4 :]:  # any of them may hold a roof
        is_outdoors &= edit == 0
    return not is_outdoors and not is_under_sky(world, x, y, z) and brightness_at(world, x, y, z) <= _DARK


@inline
def _is_pasture(world: WorldState, x: int, y: int, z: int) -> bool:
    return rule_at(world, x, y - 1, z).soil and is_under_sky(world, x, y, z)


@kernel
def _try_spawn(world: WorldState, player: Player, hostile: bool) -> None:
    random, at, body = world.core.random, player.body.position, Body()
    furthest = min(world.core.simulation_distance, _FURTHEST)
    nearest, angle = _NEAREST_SHARE * furthest, 2 * math.pi * uniform(random)
    distance = nearest + (furthest - nearest) * uniform(random)
    x, z = math.floor(at.x + distance * math.cos(angle)), math.floor(at.z + distance * math.sin(angle))
    rise = between(random, 0, _HEIGHT_RANGE) if hostile else _HEIGHT_RANGE  # to look under roofs as well
    y, species = _find_floor(world, x, math.floor(at.y) + rise, z), _draw_species(world, hostile)
    if y < 0 or species < 0 or is_near_player(world, x + 0.5, y, z + 0.5, nearest):
        return
    set_vector(body.position, x + 0.5, y, z + 0.5)
    body.width, body.height = world.rules.mobs[species].width, world.rules.mobs[species].height
    if not is_simulated(world, x + 0.5, y, z + 0.5) or not fits_at(world, body, 0.0, 0.0, 0.0):
        return
    if _is_dark(world, x, y, z) if hostile else _is_pasture(world, x, y, z):
        add_mob(world, species, x + 0.5, y, z + 0.5).transient = True


@kernel
def populate(world: WorldState) -> None:
    tick = world.core.tick
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        if (tick <= _FIRST_TRIES or tick % _ANIMAL_PERIOD == 0) and _has_room(world, player, False):
            _try_spawn(world, player, False)
        is_monsters_turn = tick % _MONSTER_PERIOD == 0 and world.core.difficulty != Difficulty.PEACEFUL
        if is_monsters_turn and _has_room(world, player, True):
            _try_spawn(world, player, True)
