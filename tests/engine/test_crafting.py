"""Recipes, furnaces, chests and equipping."""

from collections import Counter

import pytest
from scenes import GROUND, facts, litter, of_kind, quiet_world

import mattock

RECIPES = facts("recipes")["recipes"]
AHEAD = (0, 5, 2)


def beside(block, **items):
    world = quiet_world()
    world.set_block(AHEAD, block)
    for item, count in items.items():
        world.players[0].give(item, count)
    return world, world.players[0].inventory


@pytest.mark.parametrize("block", ["air", "crafting_table"])
def test_every_recipe(block):
    world, inventory = beside(block)
    for recipe in RECIPES:
        needs, result = recipe["needs"], recipe["result"]
        leftovers = Counter(recipe.get("leaves")) + Counter(glass_bottle=needs.get("honey_bottle", 0))
        for short in [None, *needs]:
            inventory.clear()
            for item, count in (Counter(needs) - Counter([short])).items():
                world.players[0].give(item, count)
            before, events = inventory.counts(), world.step({"craft": result})
            if short or (recipe["table"] and block == "air"):
                assert (events, inventory.counts()) == ([], before)
            else:
                assert [event[:4] for event in events] == [("craft", 0, result, recipe["count"])]
                assert inventory.counts() == {result: recipe["count"], **leftovers}


@pytest.mark.parametrize(("z", "made"), [(-4, 1), (-6, 0), (5, 1), (6, 0)])
def test_a_table_works_within_reach_on_any_side_with_mixed_planks(z, made):
    world, inventory = beside("air", oak_planks=2, birch_planks=1, stick=2)
    world.set_block((0, 5, z), "crafting_table")
    world.step({"nearbyCraft": "wooden_pickaxe"})
    assert inventory.count("wooden_pickaxe") == made


def test_a_count_is_of_batches_and_a_request_acts_once_a_step():
    world, inventory = beside("air", oak_log=2, birch_log=3)
    world.step({"craft": "planks"}, ticks=10)
    assert inventory.count("#planks") == 4
    world.step({"craft": ("#planks", 64)})
    assert inventory.counts() == {"oak_planks": 8, "birch_planks": 12}


@pytest.mark.parametrize(
    ("raw", "cooked"),
    [
        ("iron_ore", "iron_ingot"),
        ("gold_ore", "gold_ingot"),
        ("cobblestone", "stone"),
        ("sand", "glass"),
        ("birch_log", "charcoal"),
        ("clay_ball", "brick"),
        ("beef", "cooked_beef"),
        ("potato", "baked_potato"),
    ],
)
def test_smelting_takes_200_ticks_an_item(raw, cooked):
    world, inventory = beside("furnace", coal=3, **{raw: 2})
    done = of_kind(world.step({"smelt": cooked}, ticks=500), "smelt")
    assert [(event.tick, event.actor, event.object) for event in done] == [(200, 0, cooked), (400, 0, cooked)]
    world.step({"smelt": cooked})
    assert inventory.counts() == {"coal": 2, cooked: 2}


@pytest.mark.parametrize(
    ("fuel", "ticks"),
    {
        "lava_bucket": 20000,
        "coal_block": 16000,
        "coal": 1600,
        "charcoal": 1600,
        "oak_log": 300,
        "oak_planks": 300,
        "crafting_table": 300,
        "wooden_axe": 200,
        "stick": 100,
        "oak_sapling": 100,
    }.items(),
)
def test_fuel_burns_for_its_time_and_gives_light(fuel, ticks):
    world, _ = beside("furnace", **{fuel: 1})
    world.step({"fuel": fuel}, ticks=50)
    assert world.container(AHEAD)[1] == (fuel, 1)  # nothing to cook yet
    world.container(AHEAD)[0] = "sand"
    world.step(ticks=ticks)
    assert world.light((0, 6, 2))[1] == 13 - 1
    world.step()
    assert world.light((0, 6, 2))[1] == 0
    assert world.container(AHEAD).count("glass") == (ticks >= 200)


def test_progress_falls_by_two_a_tick_without_fuel():
    world, _ = beside("furnace", sand=1, stick=1)
    world.step({"smelt": "glass"}, ticks=100 + 30)
    world.container(AHEAD)[1] = "coal"
    assert [event.tick for event in world.step(ticks=200)] == [130 + 200 - (100 - 2 * 30)]


@pytest.mark.parametrize("cooked", [("glass", 64), ("stone", 1)])
def test_a_blocked_furnace_keeps_its_fuel(cooked):
    world, _ = beside("furnace")
    furnace = world.container(AHEAD)
    furnace[0], furnace[1], furnace[2] = "sand", "coal", cooked
    world.step(ticks=300)
    assert list(furnace) == [("sand", 1), ("coal", 1), cooked]


@pytest.mark.parametrize(
    ("fuels", "left"),
    [
        ({"coal": 5, "stick": 64}, {"coal": 3, "stick": 64}),
        ({"birch_planks": 1, "oak_planks": 9}, {"birch_planks": 1, "oak_planks": 3}),
        ({"stick": 20, "crafting_table": 1, "wooden_axe": 1, "lava_bucket": 1}, None),
    ],
)
def test_smelting_takes_just_enough_of_the_best_spare_fuel(fuels, left):
    world, inventory = beside("furnace", iron_ore=9, **fuels)
    assert len(of_kind(world.step({"smelt": "iron_ingot"}, ticks=2000), "smelt")) == 9
    assert inventory.counts() == (left or fuels | {"stick": 2})


def test_an_empty_bucket_comes_back_and_makes_way_for_fuel():
    world, inventory = beside("furnace", sand=1, lava_bucket=1)
    world.step({"fuel": "lava_bucket", "smelt": "glass"}, ticks=20001)
    world.players[0].give("sand")
    world.players[0].give("coal")
    world.step({"smelt": "glass"}, ticks=200)
    world.step({"take": "glass"})
    assert inventory.counts() == {"glass": 2, "bucket": 1}


def test_a_chest_stores_what_fits_and_gives_it_back_with_its_wear():
    world, inventory = beside("chest", iron_axe=1, dirt=30 * 64)
    world.set_block((0, 5, 1), "glass")
    world.step({"attack": 1}, ticks=10)
    world.step({"store": "#axes"})
    stored = world.step({"store": "dirt"})
    assert world.container(AHEAD).counts() == {"iron_axe": 1, "dirt": 26 * 64}
    assert sum(event.count for event in stored) == 26 * 64
    world.step({"take": "iron_axe"})
    world.step({"take": ("dirt", 70)})
    assert (inventory.uses_left(0), inventory.count("dirt")) == (249, 4 * 64 + 70)


@pytest.mark.parametrize(("pitch", "chosen"), [(0, AHEAD), (-90, (0, 5, -1))])
def test_the_chest_under_the_aim_is_meant_or_else_the_nearest(pitch, chosen):
    world, _ = beside("chest", dirt=1)
    world.set_block((0, 5, -1), "chest")
    world.step({"camera": (pitch, 0), "store": "dirt"})
    assert world.container(chosen).counts() == {"dirt": 1}


@pytest.mark.parametrize("block", ["chest", "furnace"])
def test_a_broken_container_spills(block):
    world, inventory = beside(block, iron_pickaxe=1)
    contents = world.container(AHEAD)
    contents[0], contents[2] = ("dirt", 40), ("glass", 3)
    world.step({"attack": 1}, ticks=100)
    found = litter(world) + Counter(inventory.counts())
    assert found == {"iron_pickaxe": 1, block: 1, "dirt": 40, "glass": 3}
    with pytest.raises(mattock.StateError):
        contents.counts()
    world.set_block(AHEAD, block)
    assert contents.counts() == {}


def test_a_furnace_waits_while_nobody_is_near():
    world, _ = beside("furnace", sand=1, coal=1)
    world.step({"smelt": "glass"}, ticks=50)
    world.players[0].teleport((100, GROUND, 0))
    assert world.step(ticks=1000) == []
    world.players[0].teleport((0, GROUND, 0))
    assert [event.tick for event in world.step(ticks=200)] == [1200]


def test_equipping_takes_the_best_of_a_tag_from_the_hotbar_or_the_bag():
    world, inventory = beside("air", dirt=5, wooden_pickaxe=1, stone_pickaxe=1)
    world.step({"equip": "#pickaxes"})
    assert world.players[0].selected_slot == 2
    inventory[20] = "iron_pickaxe"
    assert [event.object for event in world.step({"equip": "#pickaxes"})] == ["iron_pickaxe"]
    assert (inventory[2], inventory[20]) == (("iron_pickaxe", 1), ("stone_pickaxe", 1))
    assert world.step({"equip": "#pickaxes"}) + world.step({"equip": "bow"}) == []
    world.step({"equip": "air"})
    assert world.players[0].held_item is None


@pytest.mark.parametrize("action", [{"use": 1}, {"equip": "iron_boots"}])
def test_armour_changes_places_with_what_is_worn(action):
    world, inventory = beside("air", iron_boots=1)
    inventory["feet"] = "leather_boots"
    world.step(action)
    assert (inventory["feet"], inventory[0]) == (("iron_boots", 1), ("leather_boots", 1))


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        ({"craft": "dirt"}, "cannot be crafted"),
        ({"craft": "stik"}, "stick"),
        ({"craft": ("stick", 65)}, "64"),
        ({"smelt": "iron_ore"}, "name what it becomes, 'iron_ingot'"),
        ({"eat": "stick"}, "cannot be eaten"),
        ({"store": 3}, "item's name"),
        ({"craft": "stick", "nearbyCraft": "torch"}, "other name"),
    ],
)
def test_a_request_that_can_never_work_is_refused(action, complaint):
    world, _ = beside("chest", oak_planks=4)
    before = world.snapshot()
    with pytest.raises(mattock.InputError, match=complaint):
        world.step({"drop": 1} | action)
    assert world.snapshot() == before
