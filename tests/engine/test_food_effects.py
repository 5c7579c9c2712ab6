"""What food does besides feeding, and the effects that come with it. The figures are Minecraft 1.16's."""

import pytest
from scenes import GROUND, arena, of_kind


def eat(world, item, food=10):
    player = world.players[0]
    player.give(item)
    player.food = food
    assert of_kind(world.step({"eat": item}, ticks=32), "eat")
    return player


def test_a_golden_apple_needs_no_hunger_and_its_absorption_goes_first():
    world = arena()
    player = eat(world, "golden_apple", food=20)
    assert player.effects == {"regeneration": (2, 99), "absorption": (1, 2399)}
    world.step(ticks=100)
    player.add_effect("instant_damage")
    world.step()
    assert (player.health, player.absorption) == (18, 0)
    assert eat(world, "golden_apple").absorption == 4
    world.step(ticks=2400)
    assert (player.health, player.absorption) == (20, 0)


@pytest.mark.parametrize(
    ("item", "effect", "ticks", "chance"),
    [("rotten_flesh", "hunger", 600, 0.8), ("chicken", "hunger", 600, 0.3), ("spider_eye", "poison", 100, 1)],
)
def test_bad_food_has_its_chance_to_harm(item, effect, ticks, chance):
    world, harmed = arena(), 0
    for _ in range(200):
        player = eat(world, item)
        assert player.effects in ({}, {effect: (1, ticks - 1)})
        harmed += bool(player.effects)
        player.clear_effects()
    assert harmed / 200 == pytest.approx(chance, abs=0.08)


def test_a_meal_leaves_a_stronger_effect_alone_and_milk_ends_it():
    world = arena()
    world.players[0].add_effect("regeneration", 1000, 3)
    assert eat(world, "golden_apple").effects["regeneration"] == (3, 968)
    player = eat(world, "milk_bucket", food=20)
    assert (player.effects, player.inventory.counts()) == ({}, {"bucket": 1})


def test_blindness_hides_all_beyond_5_blocks_and_forbids_sprinting():
    world = arena(time=6000, players=2)
    blind, other = world.players
    world.fill((-9, GROUND, 6), (9, GROUND + 2, 6), "gold_block")
    blind.add_effect("blindness")
    for player in world.players:
        player.teleport((3 * player.index, GROUND, 0.5), pitch=25)
    image, clear = (world.render((64, 64), player=index) for index in range(2))
    assert image[:24].max() == 0
    assert clear[:24].mean() > 60
    assert 0.4 * clear[-8:].mean() < image[-8:].mean() < clear[-8:].mean()
    world.step([{"forward": 1, "sprint": 1}, {"forward": 1}], ticks=10)
    assert blind.position[2] == other.position[2]
