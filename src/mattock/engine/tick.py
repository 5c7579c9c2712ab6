"""One tick of one world: the list of systems."""

from mattock.engine.arrows import is_in_flight, tick_arrow
from mattock.engine.beds import DEEP_SLEEP, doze, pass_night
from mattock.engine.blasts import tick_primed_block
from mattock.engine.containers import tick_containers
from mattock.engine.daylight import pass_time
from mattock.engine.deaths import settle_deaths
from mattock.engine.drops import remove_entity, tick_item
from mattock.engine.falling import tick_falling_block
from mattock.engine.geometry import is_near_player, is_simulated
from mattock.engine.hands import use_hands
from mattock.engine.hazards import Harm, endure, wear_off_effects
from mattock.engine.hunger import digest
from mattock.engine.mobs import tick_mob
from mattock.engine.movement import hop, move_player, turn_player
from mattock.engine.population import FORGETTING_MARGIN, is_monster, populate
from mattock.engine.room import has_room
from mattock.engine.seats import player_in_turn
from mattock.engine.state import MAX_HEALTH, Controls, Difficulty, Entity, EntityKind, Player, WorldState
from mattock.engine.updates import run_updates
from mattock.engine.vitals import hurt_player
from mattock.jit import kernel


@kernel
def _tick_body(world: WorldState, player: Player, controls: Controls) -> None:
    if controls.hop and not player.rest.asleep:  # first, so that lava is felt in the same tick
        hop(world, player.body, controls.hop - 1)
    controls.hop = 0  # once a step
    harm = Harm()
    endure(world, player.body, player.vitals, player.eye_height, MAX_HEALTH, False, harm)
    hurt_player(world, player, harm.amount, harm.cause)
    if player.rest.asleep:
        doze(world, player, controls.sneak or player.vitals.immunity > 0)  # any harm wakes
    else:
        move_player(world, player, controls)
    digest(world, player)
    if player.vitals.affected:
        wear_off_effects(player.vitals)


@kernel
def _tick_entity(world: WorldState, entity: Entity) -> None:
    at = entity.body.position
    if world.core.difficulty == Difficulty.PEACEFUL and is_monster(world, entity):
        remove_entity(world, entity)
        return
    if not is_simulated(world, at.x, at.y, at.z) and not is_in_flight(entity):
        remembered = world.core.simulation_distance + FORGETTING_MARGIN
        if entity.transient and not is_near_player(world, at.x, at.y, at.z, remembered):
            remove_entity(world, entity)
        return
    entity.age += 1
    if entity.kind == EntityKind.ITEM:
        tick_item(world, entity)
    elif entity.kind == EntityKind.MOB:
        tick_mob(world, entity)
    elif entity.kind == EntityKind.ARROW:
        tick_arrow(world, entity)
    elif entity.kind == EntityKind.FALLING_BLOCK:
        tick_falling_block(world, entity)
    elif entity.kind == EntityKind.PRIMED_BLOCK:
        tick_primed_block(world, entity)


@kernel
def _tick(world: WorldState) -> None:
    pass_time(world)
    # All turn, then all act, then all move, so that everyone aims at the same scene.
    for player in world.players:
        player.vitals.immunity = max(player.vitals.immunity - 1, 0)
        turn_player(player, world.controls[player.index])
    for turn in range(len(world.players)):
        player = player_in_turn(world, turn)
        if not player.rest.asleep:
            use_hands(world, player, world.controls[player.index])
    for player in world.players:
        _tick_body(world, player, world.controls[player.index])
    for entity in world.entities[: world.core.entity_count]:
        _tick_entity(world, entity)
    run_updates(world)
    tick_containers(world)
    settle_deaths(world)
    if world.players[0].rest.asleep >= DEEP_SLEEP:
        pass_night(world)
    if world.core.game_rules.do_mob_spawning:
        populate(world)


@kernel
def run_ticks(world: WorldState, ticks: int) -> int:
    """Returns how many ticks are still to run, which is not 0 only if a pool must grow first."""
    for done in range(ticks):
        if not has_room(world):
            return ticks - done
        _tick(world)
    return 0
