"""Bows, shields, shears, crops and beds are properties, so a mod can make its own."""

import pytest
from scenes import GROUND, arena, litter

import mattock
from mattock.content import load_content
from mattock.tasks import Happened

USE = {"use": 1}


def test_a_sling_shoots_flint_and_a_handler_hears_of_it(make_mod):
    data = 'items.sling = { texture = "dirt", shoots = "flint" }'
    script = """
        @on("shoot", "sling")
        def pay(game, event):
            game.reward(event.actor, 3)
    """
    world = arena(mods=[make_mod(data=data, script=script)])
    world.players[0].give("sling")
    world.players[0].give("flint")
    world.step(USE, ticks=10)
    world.step()
    assert (world.outcome.rewards, world.entities("arrow")[0].stack) == ((3,), ("flint", 1))


def test_a_quick_crop_a_plucked_hen_and_a_bed_of_hay(make_mod):
    data = """
        blocks.cress = { shape = "cross", texture = "grass", max_age = 2, growth = 100 }
        blocks.hay_block.bed = true
        mobs.chicken.fleece = [{ item = "feather", count = 5 }]
    """
    world = arena(mods=[make_mod(data=data)])
    player = world.players[0]
    world.set_block((5, GROUND, 5), "cress")
    world.step(ticks=2 * 1365 + 1)
    assert world.block((5, GROUND, 5), True) == "cress[age=2]"
    player.give("shears")
    hen = world.summon("chicken", (0.5, GROUND, 2))
    player.look_at((0.5, GROUND + 0.4, 2))
    world.step(USE)
    hen.kill()
    assert litter(world) == {"feather": 5, "chicken": 1}
    world.set_block((0, GROUND, 2), "hay_block")
    world.step(USE, ticks=5)
    assert player.sleeping


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('items.bread.effects = [{ effect = "poisen", ticks = 5 }]', "items.bread.*'poison'"),
        ("items.stick.cures = true", "needs food or always_edible"),
        ('items.stick.spawns = "shep"', "'sheep'"),
        ('items.stick.shoots = "arow"', "'arrow'"),
        ('blocks.sand.tills_to = "farmlnd"', "'farmland'"),
        ("blocks.sand.growth = 1", "needs a max_age"),
        ("blocks.sand.blast = 5", "<= 4"),
        ('mobs.pig.milk = "milk_buket"', "'milk_bucket'"),
    ],
)
def test_mistakes_are_named(make_mod, data, message):
    with pytest.raises(mattock.InputError, match=message):
        load_content([make_mod(data=data)])


def test_a_scenario_pays_for_the_damage_that_a_shield_stops():
    class Guard(mattock.Scenario):
        terrain, actions, observe = "flat", {"guard": USE}, ("state",)
        reward = Happened("block", "#monsters")

        def build(self, world, rng):
            world.players[0].inventory["offhand"] = "shield"
            world.players[0].teleport((0.5, GROUND, 0.5), yaw=0)
            world.summon("shambler", (0.5, GROUND, 4))

    env = mattock.make(Guard)
    env.reset(seed=0)
    assert {env.step(0)[1] for _ in range(80)} == {0, 3}
