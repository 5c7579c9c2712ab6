"""Lying down, getting up, and the night that passes once every player is asleep."""

from mattock.engine.chunks import get_block, rule_at
from mattock.engine.collision import fits_at
from mattock.engine.daylight import DAY_LENGTH
from mattock.engine.events import log_block_event
from mattock.engine.geometry import set_vector
from mattock.engine.movement import come_to_rest
from mattock.engine.population import is_monster
from mattock.engine.state import EYE_HEIGHT, PLAYER_HEIGHT, Cell, EventKind, Player, Vec3, WorldState
from mattock.jit import inline, kernel

DEEP_SLEEP = 100  # ticks
_NIGHT, _RAINY_NIGHT = (12542, 23459), (12010, 23991)
_SAFE_DISTANCE, _SAFE_HEIGHT = 8, 5  # from monsters
_LYING_HEIGHT, _LYING_EYE_HEIGHT = 0.6, 0.4


@kernel
def stand_at(world: WorldState, player: Player, position: Vec3) -> None:
    """Awake and at rest, there or in the first free space above."""
    body = player.body
    body.position, body.height, player.eye_height, player.rest.asleep = position, PLAYER_HEIGHT, EYE_HEIGHT, 0
    while not fits_at(world, body, 0.0, 0.0, 0.0):
        body.position.y += 1
    come_to_rest(world, body)


@inline
def bed_stands(world: WorldState, player: Player) -> bool:
    bed = player.rest.bed
    return player.rest.has_bed and rule_at(world, bed.x, bed.y, bed.z).bed


@inline
def _is_night(world: WorldState) -> bool:
    dusk, dawn = _RAINY_NIGHT if world.core.raining else _NIGHT
    return dusk <= world.core.time % DAY_LENGTH <= dawn


@kernel
def _is_safe_and_free(world: WorldState, bed: Cell) -> bool:
    for other in world.players:
        if other.rest.asleep and (other.rest.bed.x, other.rest.bed.y, other.rest.bed.z) == (
            bed.x,
            bed.y,
            bed.z,
        ):
            return False
    for entity in world.entities[: world.core.entity_count]:
        at = entity.body.position
        is_near = max(abs(at.x - bed.x - 0.5), abs(at.z - bed.z - 0.5)) <= _SAFE_DISTANCE
        if is_near and abs(at.y - bed.y) <= _SAFE_HEIGHT and is_monster(world, entity):
            return False
    return not rule_at(world, bed.x, bed.y + 1, bed.z).cube


@kernel
def use_bed(world: WorldState, player: Player, bed: Cell) -> None:
    """It becomes the player's spawn point even if they cannot sleep now."""
    rest, body, state = player.rest, player.body, get_block(world, bed.x, bed.y, bed.z)
    rest.has_bed, rest.bed, rest.bedside = True, bed, body.position
    if not _is_night(world) or not _is_safe_and_free(world, bed):
        return
    set_vector(
        body.position, bed.x + 0.5, bed.y + world.rules.blocks[state].outline.high[1] / 16, bed.z + 0.5
    )
    body.height, player.eye_height, rest.asleep, player.sprinting = _LYING_HEIGHT, _LYING_EYE_HEIGHT, 1, False
    come_to_rest(world, body)
    log_block_event(world, EventKind.SLEEP, player.index, state, bed)


@kernel
def doze(world: WorldState, player: Player, rising: bool) -> None:
    rest = player.rest
    rest.asleep = min(rest.asleep + 1, DEEP_SLEEP)
    if rising or not _is_night(world) or not bed_stands(world, player):
        stand_at(world, player, rest.bedside)


@kernel
def pass_night(world: WorldState) -> None:
    core = world.core
    for player in world.players:
        if player.rest.asleep < DEEP_SLEEP:
            return
    if core.game_rules.do_daylight_cycle:
        core.time += DAY_LENGTH - core.time % DAY_LENGTH
    if core.game_rules.do_weather_cycle and core.raining:
        core.raining, core.weather_ticks = False, 0
    for player in world.players:
        bed = player.rest.bed
        log_block_event(world, EventKind.WAKE, player.index, get_block(world, bed.x, bed.y, bed.z), bed)
        stand_at(world, player, player.rest.bedside)
