"""Hunger, hazards, effects and death."""

import math

import pytest
from scenes import GROUND, arena, facts, hurts, litter, of_kind, quiet_world

FEET, HEAD = (0, GROUND, 0), (0, GROUND + 1, 0)


def fed(food, saturation=0, health=20, **options):
    world = quiet_world(**options)
    player = world.players[0]
    player.food, player.health = food, health
    player.saturation = saturation
    return world, player


def well(fluid):
    """With the player at the bottom."""
    world = arena()
    world.fill((-1, GROUND, -1), (1, GROUND + 2, 1), "glass")
    world.fill(FEET, HEAD, fluid)
    return world


def test_every_food():
    world, player = fed(0)
    for name, food in facts("foods")["foods"].items():
        player.inventory.clear()
        player.give(name)
        player.food, player.saturation, start = 9, 0, world.tick
        player.health = 20
        events = [event for event in world.step({"eat": name}, ticks=40) if event.kind != "hurt"]
        player.clear_effects()
        assert [(event.kind, event.object, event.tick - start) for event in events] == [("eat", name, 32)]
        assert (player.food, player.inventory.count(name)) == (9 + food["food"], 0)
        assert player.saturation == pytest.approx(min(food["saturation"], player.food))
        assert player.inventory.count("bowl") == name.endswith(("stew", "soup"))


def test_a_meal_from_the_hand_needs_the_button_held_and_room_to_eat():
    world, player = fed(10)
    player.give("bread", 5)
    assert world.step({"use": 1}, ticks=31) + world.step() + world.step({"use": 1}, ticks=31) == []
    assert [event.tick for event in world.step({"use": 1}, ticks=200)] == [64, 96]
    assert (player.food, player.inventory.count("bread")) == (20, 3)


def test_a_meal_that_is_thrown_away_is_not_eaten():
    world, player = fed(10)
    player.give("bread")
    world.step({"eat": "bread"}, ticks=10)
    world.step({"drop": 1}, ticks=30)
    assert (player.food, litter(world)) == (10, {"bread": 1})


@pytest.mark.parametrize(
    ("keys", "ticks", "exhaustion"),
    [("forward", 2000, 0), ("forward sprint", 1500, 0.1 * 5.612 * 75), ("jump", 12 * 500, 0.05 * 500)],
)
def test_exhaustion_takes_saturation_and_then_food(keys, ticks, exhaustion):
    world, player = fed(20, 5)
    world.step(dict.fromkeys(keys.split(), 1), ticks=ticks)
    spent = exhaustion // 4
    assert (player.saturation, player.food) == (max(5 - spent, 0), min(25 - spent, 20))


@pytest.mark.parametrize(("food", "speed"), [(7, 5.612), (6, 4.317)])
def test_the_hungry_cannot_sprint(food, speed):
    world, player = fed(food)
    world.step({"forward": 1, "sprint": 1}, ticks=30)
    assert 20 * player.velocity[2] / (0.6 * 0.91) == pytest.approx(speed, abs=0.01)


@pytest.mark.parametrize(
    ("food", "saturation", "ticks", "health"),
    [(17, 0, 500, 5), (19, 0, 79, 5), (19, 0, 80, 6), (19, 0, 500, 7), (20, 20, 41, 9)],
)
def test_healing(food, saturation, ticks, health):
    world, player = fed(food, saturation, health=5)
    world.step(ticks=ticks)
    assert player.health == health
    world.game_rules["naturalRegeneration"] = False
    world.step(ticks=200)
    assert player.health == health
    assert food + saturation - player.food - player.saturation == 6 * (health - 5) // 4


@pytest.mark.parametrize(
    ("difficulty", "lost"), [("peaceful", 0), ("easy", 10), ("normal", 19), ("hard", 20)]
)
def test_starving(difficulty, lost):
    world, _ = fed(0, difficulty=difficulty)
    events = world.step(ticks=2000)
    assert hurts(events) == [(80 * (beat + 1), "starvation", 1) for beat in range(lost)]
    assert [event.object for event in of_kind(events, "die")] == ["starvation"] * (lost == 20)


def test_there_is_no_hunger_on_peaceful():
    world, player = fed(20, difficulty="peaceful")
    world.step({"forward": 1, "sprint": 1, "jump": 1}, ticks=2005)
    assert player.food == 20


@pytest.mark.parametrize("height", [2, 3, 3.5, 4, 10, 22])
def test_a_fall_costs_its_height_less_three_whatever_the_armour(height):
    world = arena()
    player = world.players[0]
    player.inventory["feet"] = "diamond_boots"
    player.teleport((0.5, GROUND + height, 0.5))
    world.step(ticks=60)
    assert 20 - player.health == max(math.ceil(height - 3), 0)


@pytest.mark.parametrize("height", [20, 57.3, 100, 200])
def test_water_one_block_deep_breaks_any_fall(height):
    world = arena()
    world.set_block((0, 3, 0), "water")
    world.players[0].teleport((0.5, height, 0.5))
    assert (world.step(ticks=200), world.players[0].position[1]) == ([], 3)


@pytest.mark.parametrize(
    ("block", "cell", "cause", "amount"),
    [
        ("lava", FEET, "lava", 4),
        ("fire", FEET, "fire", 1),
        ("stone", HEAD, "suffocation", 1),
        ("magma_block", (0, 3, 0), "contact", 1),
    ],
)
def test_harm_every_ten_ticks(block, cell, cause, amount):
    world = arena()
    world.set_block(cell, block)
    assert hurts(world.step(ticks=35)) == [(tick, cause, amount) for tick in (1, 11, 21, 31)]


def test_a_cactus_pricks_only_what_presses_against_it():
    world = arena()
    world.set_block((0, GROUND, 1), "cactus")
    assert world.step(ticks=20) == []
    assert [harm[1:] for harm in hurts(world.step({"forward": 1}, ticks=30))] == [("contact", 1)] * 3


@pytest.mark.parametrize(("block", "ticks"), [("fire", 160), ("lava", 300)])
def test_burning_outlasts_its_source(block, ticks):
    world = arena()
    world.set_block(FEET, block)
    world.step()
    world.set_block(FEET, "air")
    assert hurts(world.step(ticks=400)) == [(tick, "burning", 1) for tick in range(21, ticks, 20)]


@pytest.mark.parametrize(
    ("weather", "block", "cell", "burns"),
    [("clear", "water", FEET, False), ("rain", "air", FEET, False), ("rain", "stone", (0, 9, 0), True)],
)
def test_water_and_open_rain_put_a_player_out(weather, block, cell, burns):
    world = arena()
    world.set_block(FEET, "fire")
    world.step()
    world.set_block(FEET, "air")
    world.set_block(cell, block)
    world.weather = weather
    world.step(ticks=2)
    assert world.players[0].burning == burns


def test_air_lasts_300_ticks_and_returns_at_four_a_tick():
    world = well("water")
    assert hurts(world.step(ticks=360)) == [(tick, "drowning", 2) for tick in (320, 340, 360)]
    world.fill(FEET, HEAD, "air")
    world.step(ticks=10)
    world.fill(FEET, HEAD, "water")
    assert hurts(world.step(ticks=70)) == [(370 + 40 + 20, "drowning", 2)]


def test_the_void_kills_through_any_resistance():
    world = arena(terrain="void")
    world.players[0].add_effect("resistance", level=5)
    events = world.step(ticks=130)
    assert [harm[1:] for harm in hurts(events)] == [("void", 4)] * 5
    assert [event.object for event in of_kind(events, "die")] == ["void"]


@pytest.mark.parametrize(
    ("hazard", "remedy"),
    [
        ("lava", "fireDamage"),
        ("lava", "fire_resistance"),
        ("water", "drowningDamage"),
        ("water", "water_breathing"),
        ("air", "fallDamage"),
        ("air", "slow_falling"),
    ],
)
def test_rules_and_effects_that_protect(hazard, remedy):
    world = well(hazard)
    world.players[0].teleport((0.5, GROUND + 10 * (hazard == "air"), 0.5))
    start = world.snapshot()
    assert hurts(world.step(ticks=400))
    world.restore(start)
    if remedy in world.game_rules:
        world.game_rules[remedy] = False
    else:
        world.players[0].add_effect(remedy)
    assert (world.step(ticks=400), world.players[0].on_ground) == ([], True)


@pytest.mark.parametrize(
    ("effect", "level", "health"),
    [
        ("regeneration", 1, 10 + 4),
        ("regeneration", 2, 10 + 8),
        ("regeneration", 256, 20),
        ("poison", 1, 10 - 8),
        ("poison", 2, 1),
        ("instant_health", 2, 10 + 8),
        ("instant_damage", 1, 10 - 6),
    ],
)
def test_effects_on_health_are_the_same_for_players_and_mobs(effect, level, health):
    world = arena(time=6000)
    actors = world.players[0], world.summon("puffcap", (25, GROUND, 0))
    for actor in actors:
        actor.health = 10
        actor.add_effect(effect, ticks=200, level=level)
    world.step(ticks=200)
    assert [(actor.health, actor.effects) for actor in actors] == [(health, {})] * 2


@pytest.mark.parametrize(
    ("effect", "level", "factor"), [("speed", 2, 1.4), ("slowness", 1, 0.85), ("slowness", 9, 0)]
)
def test_effects_on_speed(effect, level, factor):
    world = arena()
    world.players[0].add_effect(effect, level=level)
    world.step({"forward": 1}, ticks=200)
    assert world.players[0].position[2] - 0.5 == pytest.approx(43.17 * factor, rel=0.01)


@pytest.mark.parametrize(("effect", "ticks"), [("haste", 13), ("mining_fatigue", 50)])
def test_effects_on_digging(effect, ticks):
    world = arena()
    world.set_block((0, 5, 1), "dirt")
    world.players[0].add_effect(effect)
    assert world.step({"attack": 1}, ticks=60)[0].tick == ticks


def test_jump_boost_clears_two_blocks():
    world = arena()
    world.fill((-1, GROUND, 1), (1, GROUND + 1, 30), "stone")
    world.players[0].add_effect("jump_boost", level=2)
    assert world.step({"forward": 1, "jump": 1}, ticks=40) + world.step(ticks=20) == []
    assert world.players[0].position[1] == GROUND + 2


@pytest.mark.parametrize(("effect", "ticks", "food"), [("saturation", 5, 15), ("hunger", 1650, 8)])
def test_effects_on_food(effect, ticks, food):
    world, player = fed(10)
    player.add_effect(effect, ticks)
    world.step(ticks=2000)
    assert player.food == food


@pytest.mark.parametrize("keep", [False, True])
def test_death_drops_everything_and_starts_afresh_at_the_spawn_point(keep):
    world, player = fed(3)
    world.game_rules["keepInventory"], world.spawn_point = keep, (9.5, GROUND, 9.5)
    world.fill((9, GROUND, 9), (9, GROUND + 2, 9), "stone")
    belongings = {"dirt": 7, "iron_helmet": 1, "shield": 1}
    for slot, stack in zip((20, "head", "offhand"), belongings.items(), strict=True):
        player.inventory[slot] = stack
    player.add_effect("speed")
    player.teleport((-9.5, 40, 0.5))
    (death,) = of_kind(world.step(ticks=60), "die")
    assert (death.actor, death.object, death.position) == (0, "fall", (-9.5, GROUND, 0.5))
    assert (player.position, player.health, player.food, player.saturation) == ((9.5, 7, 9.5), 20, 20, 5)
    assert player.effects == {}
    assert (player.inventory.counts(), litter(world)) == ((belongings, {}) if keep else ({}, belongings))


def test_air_and_armour_can_be_read():
    world = arena()
    world.fill((-3, GROUND, -3), (3, GROUND + 3, 3), "water")
    player = world.players[0]
    player.inventory["chest"], player.inventory["feet"] = "diamond_chestplate", "iron_boots"
    player.give("iron_helmet")
    assert (player.air, player.armor) == (300, 8 + 2)
    world.step(ticks=100)
    assert player.air == 200
    world.step(ticks=210)
    assert player.air == 0
