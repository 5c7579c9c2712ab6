"""Health and status effects, and what a hit does to them."""

import math

from mattock.engine.events import log_event
from mattock.engine.geometry import set_vector
from mattock.engine.inventory import wear_down
from mattock.engine.state import (
    BAG_SLOTS,
    NOBODY,
    OFFHAND_SLOT,
    Body,
    Cause,
    Difficulty,
    Effect,
    Entity,
    EventKind,
    Player,
    Vec3,
    Vitals,
    WorldState,
)
from mattock.jit import inline, kernel

IMMUNITY = 10
ALARM = 100  # ticks for which a mob remembers a hit
ABSORPTION = 4.0  # for each level of that effect
_KNOCKBACK = 0.4


@inline
def effect_level(vitals: Vitals, effect: int) -> int:
    return vitals.effects[effect].level


@inline
def absorption_left(vitals: Vitals) -> float:
    return max(ABSORPTION * effect_level(vitals, Effect.ABSORPTION) - vitals.absorbed, 0.0)


@kernel
def give_effect(vitals: Vitals, effect: int, ticks: int, level: int) -> None:
    """It replaces any of the same kind. The instant ones act once."""
    is_instant = effect == Effect.INSTANT_HEALTH or effect == Effect.INSTANT_DAMAGE
    dose, vitals.affected = vitals.effects[effect], True
    dose.ticks, dose.level = 1 if is_instant else ticks, level
    if effect == Effect.ABSORPTION:
        vitals.absorbed = 0.0


@kernel
def _admit(vitals: Vitals, amount: float, cause: int) -> float:
    """How much of a hit gets past immunity."""
    if vitals.health <= 0 or amount <= 0:
        return 0.0
    excess = amount - vitals.last_hit if vitals.immunity else amount
    if excess > 0:
        vitals.last_hit, vitals.last_cause = amount, cause
        vitals.immunity = vitals.immunity if vitals.immunity else IMMUNITY
    return max(excess, 0.0)


@inline
def _lose_health(vitals: Vitals, amount: float, cause: int) -> float:
    if cause >= Cause.FALL:
        amount *= max(1 - 0.2 * effect_level(vitals, Effect.RESISTANCE), 0.0)
    absorbed = min(amount, absorption_left(vitals))
    amount = min(amount - absorbed, vitals.health)
    vitals.absorbed += absorbed
    vitals.health -= amount
    return amount + absorbed


@kernel
def _through_armor(world: WorldState, player: Player, amount: float) -> float:
    points, toughness = 0, 0
    for stack in player.inventory[BAG_SLOTS:OFFHAND_SLOT]:
        rule = world.rules.items[stack.item]
        if rule.worn_on:
            points, toughness = points + rule.armor, toughness + rule.toughness
            wear_down(world, player, stack, max(int(amount / 4), 1))
    return amount * (1 - min(20.0, max(points / 5, points - amount / (2 + toughness / 4))) / 25)


@inline
def for_difficulty(world: WorldState, amount: float, cause: int) -> float:
    difficulty = world.core.difficulty
    if cause < Cause.EXPLOSION:
        return amount
    if difficulty == Difficulty.EASY:
        return min(amount / 2 + 1, amount)
    return amount * difficulty / 2


@kernel
def hurt_player(world: WorldState, player: Player, amount: float, cause: int) -> float:
    """Returns the health lost, and absorption counts as health. A death is settled at the end of the tick."""
    amount = _admit(player.vitals, for_difficulty(world, amount, cause), cause)
    if amount > 0 and cause >= Cause.FIRE:
        amount = _through_armor(world, player, amount)
        player.hunger.exhaustion += 0.1
    amount = _lose_health(player.vitals, amount, cause)
    if amount > 0:
        log_event(world, EventKind.HURT, player.index, cause, amount, player.body.position)
    return amount


@kernel
def hurt_mob(mob: Entity, amount: float, cause: int, attacker: int) -> float:
    """Returns the health lost."""
    amount = _lose_health(mob.vitals, _admit(mob.vitals, amount, cause), cause)
    if amount > 0:
        mob.resting, mob.mind.alarm = 0, ALARM
        if attacker != NOBODY:
            mob.mind.attacker, mob.mind.walk = attacker, 0
    return amount


@kernel
def knock_back(body: Body, source: Vec3) -> None:
    x, z, velocity = body.position.x - source.x, body.position.z - source.z, body.velocity
    scale = _KNOCKBACK / max(math.sqrt(x * x + z * z), 0.01)
    rise = min(velocity.y / 2 + _KNOCKBACK, _KNOCKBACK) if body.on_ground else velocity.y
    set_vector(velocity, velocity.x / 2 + x * scale, rise, velocity.z / 2 + z * scale)
