"""A player's swings at mobs and at other players."""

from mattock.content.rules import Fluid, Tool
from mattock.engine.aiming import Ray, distance_to_body, distance_to_solid, start_ray
from mattock.engine.events import log_event
from mattock.engine.geometry import distance_between
from mattock.engine.inventory import held_rule, held_stack, wear_down
from mattock.engine.seats import player_in_turn
from mattock.engine.state import (
    FIRST_MOB_CAUSE,
    Body,
    Cause,
    Effect,
    EntityKind,
    EventKind,
    Player,
    WorldState,
)
from mattock.engine.vitals import effect_level, hurt_mob, hurt_player, knock_back
from mattock.jit import inline, kernel

MOB_REACH = 3.0
_FULL_RECOVERY = 100  # longer than any weapon needs
_NO_VICTIM = -1


@inline
def attack_charge(world: WorldState, player: Player) -> float:
    rested = _FULL_RECOVERY - player.swing_recovery
    return min((rested + 0.5) * held_rule(world, player).attacks_per_second / 20, 1.0)


@kernel
def _find_victim(world: WorldState, player: Player) -> int:
    """The creature under the aim: a player's index, or the number of players plus an entity's."""
    ray, nearest, victim, players = Ray(), MOB_REACH, _NO_VICTIM, len(world.players)
    start_ray(player.body, player.eye_height, ray)
    for turn in range(players + world.core.entity_count):
        index = player_in_turn(world, turn).index if turn < players else turn
        is_creature = index < players or world.entities[index - players].kind == EntityKind.MOB
        if index == player.index or not is_creature:
            continue
        body = world.players[index].body if index < players else world.entities[index - players].body
        if distance_between(body.position, player.body.position) < MOB_REACH + 2 + body.width + body.height:
            distance = distance_to_body(ray, body, 0.0)
            # Players share a spawn point and never push apart, so one who stands inside another is spared.
            if distance <= nearest and (distance > 0 or index >= players):
                nearest, victim = distance, index
    is_hidden = victim != _NO_VICTIM and distance_to_solid(world, ray, nearest) < nearest
    return _NO_VICTIM if is_hidden else victim


@kernel
def _damage(world: WorldState, player: Player) -> float:
    body, vitals, charge = player.body, player.vitals, attack_charge(world, player)
    damage = held_rule(world, player).damage
    damage += 3 * effect_level(vitals, Effect.STRENGTH) - 4 * effect_level(vitals, Effect.WEAKNESS)
    is_critical = charge > 0.9 and body.fall > 0 and not body.on_ground and body.fluid == Fluid.NONE
    return damage * (0.2 + 0.8 * charge**2) * (1.5 if is_critical else 1.0)


@kernel
def _follow_through(world: WorldState, player: Player, victim: Body, name: int, dealt: float) -> None:
    if dealt > 0:
        knock_back(victim, player.body.position)
        log_event(world, EventKind.HIT, player.index, name, dealt, victim.position)
        player.hunger.exhaustion += 0.1
        tool = held_rule(world, player).tool
        if tool != Tool.NONE and tool != Tool.SHEARS:
            wear_down(world, player, held_stack(player), 1 if tool == Tool.SWORD else 2)


@kernel
def swing(world: WorldState, player: Player) -> bool:
    """A press strikes at once, and a held button whenever it is charged. False if nobody is under the aim."""
    victim = _find_victim(world, player)
    if victim == _NO_VICTIM:
        return False
    if player.swinging and attack_charge(world, player) < 1:
        return True
    damage = _damage(world, player)
    player.swing_recovery = _FULL_RECOVERY
    if victim < len(world.players):
        other = world.players[victim]
        dealt = hurt_player(world, other, damage, Cause.PLAYER)
        _follow_through(world, player, other.body, Cause.PLAYER, dealt)
    else:
        mob = world.entities[victim - len(world.players)]
        dealt = hurt_mob(mob, damage, Cause.PLAYER, player.index)
        _follow_through(world, player, mob.body, FIRST_MOB_CAUSE + mob.species, dealt)
    return True
