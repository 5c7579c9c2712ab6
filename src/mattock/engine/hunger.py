"""Eating, tiring, healing and starving."""

from mattock.content.rules import NO_ITEM, ItemRule
from mattock.engine.drops import use_up
from mattock.engine.events import log_event
from mattock.engine.inventory import bag_of, held_stack
from mattock.engine.state import (
    MAX_FOOD,
    MAX_HEALTH,
    Cause,
    Difficulty,
    Effect,
    EventKind,
    Hunger,
    Player,
    Vitals,
    WorldState,
)
from mattock.engine.vitals import effect_level, give_effect, hurt_player
from mattock.jit import inline, kernel
from mattock.jit.random import uniform

_MEAL_TICKS = 32
_EXHAUSTION_STEP, _HEALING_EXHAUSTION = 4.0, 6.0
_WELL_FED = 18
_QUICK_PERIOD, _SLOW_PERIOD = 10, 80
_STARVED_HEALTH = (MAX_HEALTH, 10.0, 1.0, 0.0)  # by difficulty


@inline
def _nourish(hunger: Hunger, food: int, saturation: float) -> None:
    hunger.food = min(hunger.food + food, MAX_FOOD)
    hunger.saturation = min(hunger.saturation + saturation, hunger.food)


@kernel
def start_meal(world: WorldState, player: Player, item: int, committed: bool) -> bool:
    hunger = player.hunger
    rule = world.rules.items[item]
    if not rule.always_edible and (rule.food == 0 or hunger.food >= MAX_FOOD):
        return False
    if hunger.meal == NO_ITEM:
        hunger.meal, hunger.chewed, hunger.committed = item, 0, committed
    return True


@kernel
def _take_effect(world: WorldState, vitals: Vitals, food: ItemRule) -> None:
    """A meal never weakens or shortens an effect."""
    if food.cures:
        for dose in vitals.effects:
            dose.ticks, dose.level = 0, 0
    for row in food.effects:
        if row.level and uniform(world.core.random) < row.chance:
            dose = vitals.effects[row.effect]
            if row.level > dose.level or (row.level == dose.level and row.ticks > dose.ticks):
                give_effect(vitals, row.effect, row.ticks, row.level)


@kernel
def chew(world: WorldState, player: Player, using: bool) -> None:
    hunger, stack = player.hunger, held_stack(player)
    if hunger.committed:  # such a meal need not be in the hand
        for slot in bag_of(player):
            if stack.item != hunger.meal:
                stack = slot
    if stack.item != hunger.meal or not (using or hunger.committed):
        hunger.meal = NO_ITEM
        return
    hunger.chewed += 1
    if hunger.chewed >= _MEAL_TICKS:
        rule = world.rules.items[stack.item]
        hunger.meal = NO_ITEM
        _nourish(hunger, rule.food, rule.saturation)
        _take_effect(world, player.vitals, rule)
        log_event(world, EventKind.EAT, player.index, stack.item, 1.0, player.body.position)
        use_up(world, player, stack)


@inline
def _tire(hunger: Hunger, difficulty: int) -> None:
    if hunger.exhaustion >= _EXHAUSTION_STEP:
        hunger.exhaustion -= _EXHAUSTION_STEP
        if hunger.saturation > 0:
            hunger.saturation = max(hunger.saturation - 1, 0.0)
        elif difficulty != Difficulty.PEACEFUL:
            hunger.food = max(hunger.food - 1, 0)


@kernel
def digest(world: WorldState, player: Player) -> None:
    hunger, vitals, core = player.hunger, player.vitals, world.core
    sated = effect_level(vitals, Effect.SATURATION)
    _nourish(hunger, sated + (core.difficulty == Difficulty.PEACEFUL and core.tick % 10 == 0), 2.0 * sated)
    hunger.exhaustion += 0.005 * effect_level(vitals, Effect.HUNGER)
    _tire(hunger, core.difficulty)
    heals = (
        core.game_rules.natural_regeneration and 0 < vitals.health < MAX_HEALTH and hunger.food >= _WELL_FED
    )
    quick = heals and hunger.food == MAX_FOOD and hunger.saturation > 0
    hunger.timer = hunger.timer + 1 if heals or hunger.food == 0 else 0
    if hunger.timer < (_QUICK_PERIOD if quick else _SLOW_PERIOD):
        return
    hunger.timer = 0
    if heals:
        healing = min(hunger.saturation / _HEALING_EXHAUSTION, 1.0) if quick else 1.0
        vitals.health = min(vitals.health + healing, MAX_HEALTH)
        hunger.exhaustion += _HEALING_EXHAUSTION * healing
    elif vitals.health > _STARVED_HEALTH[core.difficulty]:
        hurt_player(world, player, 1.0, Cause.STARVATION)
