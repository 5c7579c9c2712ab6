"""Health and status effects, and what a hit does to them."""

import math

from mattock.engine.events import log_event
from mattock.engine.geometry import set_vector
from mattock.engine.inventory import wear_down
from mattock.engine.state import (
    BAG_SLOTS,
    FIRST_MOB_CAUSE,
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
_KNOCKBACK = 0.4


@inline
def effect_level(vitals: Vitals, effect: int) -> int:
    return vitals.effects[effect].level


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
    amount = min(amount, vitals.health)
    vitals.health -= amount
    return amount


@kernel
def _through_armour(world: WorldState, player: Player, amount: float) -> float:
    points, toughness = 0, 0
    for stack in player.inventory[BAG_SLOTS:OFFHAND_SLOT]:
        rule = world.rules.items[stack.item]
        if rule.worn_on:
            points, toughness = points + rule.armour, toughness + rule.toughness
            wear_down(world, player, stack, max(int(amount / 4), 1))
    return amount * (1 - min(20.0, max(points / 5, points - amount / (2 + toughness / 4))) / 25)


@inline
def _for_difficulty(amount: float, difficulty: int) -> float:
    if difficulty == Difficulty.EASY:
        return min(amount / 2 + 1, amount)
    return amount * difficulty / 2


@kernel
def hurt_player(world: WorldState, player: Player, amount: float, cause: int) -> float:
    """Returns the health lost. A death is settled at the end of the tick."""
    if cause >= FIRST_MOB_CAUSE:
        amount = _for_difficulty(amount, world.core.difficulty)
    amount = _admit(player.vitals, amount, cause)
    if amount > 0 and cause >= Cause.FIRE:
        amount = _through_armour(world, player, amount)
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
