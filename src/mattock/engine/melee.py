"""A player's swings at mobs and at other players."""

from mattock.content.rules import Fluid, Tool
from mattock.engine.inventory import held_rule, held_stack, wear_down
from mattock.engine.state import Effect, Player, WorldState
from mattock.engine.victims import NO_VICTIM, aimed_victim, strike
from mattock.engine.vitals import effect_level
from mattock.jit import inline, kernel

MOB_REACH = 3.0
_FULL_RECOVERY = 100  # longer than any weapon needs


@inline
def attack_charge(world: WorldState, player: Player) -> float:
    rested = _FULL_RECOVERY - player.swing_recovery
    return min((rested + 0.5) * held_rule(world, player).attacks_per_second / 20, 1.0)


@kernel
def _damage(world: WorldState, player: Player) -> float:
    body, vitals, charge = player.body, player.vitals, attack_charge(world, player)
    damage = held_rule(world, player).damage
    damage += 3 * effect_level(vitals, Effect.STRENGTH) - 4 * effect_level(vitals, Effect.WEAKNESS)
    is_critical = charge > 0.9 and body.fall > 0 and not body.on_ground and body.fluid == Fluid.NONE
    is_critical &= effect_level(vitals, Effect.BLINDNESS) == 0
    return damage * (0.2 + 0.8 * charge**2) * (1.5 if is_critical else 1.0)


@kernel
def swing(world: WorldState, player: Player) -> bool:
    """A press strikes at once, and a held button whenever it is charged. False if nobody is under the aim."""
    victim = aimed_victim(world, player, MOB_REACH)
    if victim == NO_VICTIM:
        return False
    if player.swinging and attack_charge(world, player) < 1:
        return True
    damage = _damage(world, player)
    player.swing_recovery = _FULL_RECOVERY
    if strike(world, player.index, victim, damage, player.body.position) > 0:
        player.hunger.exhaustion += 0.1
        tool = held_rule(world, player).tool
        if tool != Tool.NONE and tool != Tool.SHEARS:
            wear_down(world, player, held_stack(player), 1 if tool == Tool.SWORD else 2)
    return True
