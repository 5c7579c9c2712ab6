"""Falls, fire, drowning, suffocation and the effects that heal or harm, for players and mobs alike."""

import math

from mattock.content.rules import Fluid
from mattock.engine.chunks import rule_at
from mattock.engine.daylight import is_rained_on
from mattock.engine.geometry import block_position
from mattock.engine.state import VOID_DEPTH, Body, Cause, Effect, Vitals, WorldState
from mattock.engine.touch import sense_blocks
from mattock.engine.vitals import effect_level
from mattock.jit import Struct, inline, kernel, u16

BREATH = 300
FIRE_BURN, _LAVA_BURN = 160, 300
_SAFE_FALL = 3.000001


class Harm(Struct):
    """The worst that befalls a body in one tick. Immunity would absorb the rest."""

    amount: float
    cause: u16


@inline
def _threaten(harm: Harm, amount: float, cause: int) -> None:
    if amount > harm.amount:
        harm.amount, harm.cause = amount, cause


@kernel
def _land(world: WorldState, body: Body, vitals: Vitals, harm: Harm) -> None:
    if body.on_ground and body.fluid == Fluid.NONE and world.core.game_rules.fall_damage:
        physics = world.rules.physics  # weighing the fall keeps a jump harmless at any gravity
        damage = math.ceil(body.fall * physics.gravity - _SAFE_FALL) - effect_level(vitals, Effect.JUMP_BOOST)
        _threaten(harm, damage * physics.fall_damage, Cause.FALL)
    if body.on_ground or body.fluid != Fluid.NONE:
        body.fall = 0.0
    if body.position.y < VOID_DEPTH:
        _threaten(harm, 4.0, Cause.VOID)


@kernel
def _burn(world: WorldState, body: Body, vitals: Vitals, harm: Harm) -> None:
    in_lava = body.fluid == Fluid.LAVA
    x, y, z = block_position(body, body.height)
    if body.scorched:
        vitals.burning = max(vitals.burning, _LAVA_BURN if in_lava else FIRE_BURN)
    elif body.fluid == Fluid.WATER or is_rained_on(world, x, y, z):
        vitals.burning = 0
    if world.core.game_rules.fire_damage and not effect_level(vitals, Effect.FIRE_RESISTANCE):
        if body.scorched:
            _threaten(harm, body.contact_damage, Cause.LAVA if in_lava else Cause.FIRE)
        elif vitals.burning and vitals.burning % 20 == 0:
            _threaten(harm, 1.0, Cause.BURNING)
    vitals.burning = max(vitals.burning - 1, 0)


@kernel
def _breathe(world: WorldState, body: Body, vitals: Vitals, eye_height: float, harm: Harm) -> None:
    x, y, z = block_position(body, eye_height)
    around_head = rule_at(world, x, y, z)
    if around_head.opaque:
        _threaten(harm, 1.0, Cause.SUFFOCATION)
    if around_head.fluid != Fluid.WATER or effect_level(vitals, Effect.WATER_BREATHING):
        vitals.breath_held = max(min(vitals.breath_held, BREATH) - 4, 0)
        return
    vitals.breath_held += 1
    if vitals.breath_held >= BREATH + 20:
        vitals.breath_held = BREATH
        _threaten(harm, 2.0 * world.core.game_rules.drowning_damage, Cause.DROWNING)


@inline
def _strength(vitals: Vitals, effect: int) -> int:
    """0, 1, 2, 4 and so on."""
    return 1 << min(effect_level(vitals, effect), 20) >> 1


@inline
def _pulses(vitals: Vitals, effect: int, period: int) -> bool:
    strength = _strength(vitals, effect)
    return strength > 0 and vitals.effects[effect].ticks % max(period // strength, 1) == 0


@kernel
def _feel_effects(vitals: Vitals, full_health: float, harm: Harm) -> None:
    healing = 4 * _strength(vitals, Effect.INSTANT_HEALTH) + _pulses(vitals, Effect.REGENERATION, 50)
    if vitals.health > 0:
        vitals.health = min(vitals.health + healing, full_health)
    _threaten(harm, 6 * _strength(vitals, Effect.INSTANT_DAMAGE), Cause.MAGIC)
    _threaten(harm, _pulses(vitals, Effect.POISON, 25) and vitals.health > 1, Cause.MAGIC)


@kernel
def wear_off_effects(vitals: Vitals) -> None:
    vitals.affected = False
    for dose in vitals.effects:
        dose.ticks = max(dose.ticks - 1, 0)
        dose.level *= dose.ticks > 0
        vitals.affected |= dose.ticks > 0


@kernel
def endure(
    world: WorldState,
    body: Body,
    vitals: Vitals,
    eye_height: float,
    full_health: float,
    resting: bool,
    harm: Harm,
) -> None:
    """Fill a new `harm`."""
    if not resting:
        sense_blocks(world, body)
        _land(world, body, vitals, harm)
        _breathe(world, body, vitals, eye_height, harm)
    if body.scorched or vitals.burning:
        _burn(world, body, vitals, harm)
    if not body.scorched:
        _threaten(harm, body.contact_damage, Cause.CONTACT)
    if vitals.affected:
        _feel_effects(vitals, full_health, harm)
