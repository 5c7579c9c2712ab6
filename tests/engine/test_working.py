"""Shears, buckets, hoes, crops, spawn eggs and flint and steel. The figures are those of Minecraft 1.16."""

from collections import Counter

import numpy as np
import pytest
from scenes import GROUND, arena, block_states, litter, of_kind, shield

from mattock.content import load_content

AHEAD, PLOT = (0, GROUND, 3), (0, GROUND - 1, 3)


def holding(item, count=1, **options):
    world = arena(time=6000, **options)
    world.players[0].give(item, count)
    return world, world.players[0]


def use_on(world, point):
    """The kind and the object of each event."""
    world.step()
    world.players[0].look_at(point)
    return [(event.kind, event.object) for event in world.step({"use": 1})]


def use_on_mob(world, mob):
    mob.teleport((0.5, GROUND, 3))
    return use_on(world, (0.5, GROUND + 0.8, 3))


def use_on_plot(world):
    return use_on(world, (0.5, GROUND - 0.05, 3.5))


def test_a_sheep_gives_1_to_3_wool_once_and_none_when_it_dies_shorn():
    world, player = holding("shears")
    counts = set()
    for _ in range(20):
        sheep = world.summon("sheep", AHEAD)
        assert use_on_mob(world, sheep) == [("shear", "sheep")]
        assert use_on_mob(world, sheep) == [] or not sheep.shorn
        if sheep.shorn:
            sheep.kill()
            assert len([item for item in world.entities("item") if item.stack[0] == "white_wool"]) == 1
            counts.add(litter(world)["white_wool"])
        for entity in world.entities():
            entity.kill()
    assert (counts, player.inventory.uses_left(0)) == ({1, 2, 3}, 238 - 20)


@pytest.mark.parametrize(("floor", "regrows"), [("grass_block", True), ("stone", False)])
def test_the_fleece_shows_and_regrows_on_grass(floor, regrows):
    world, player = holding("shears")
    world.fill((-3, GROUND - 1, -3), (3, GROUND - 1, 6), floor)
    sheep = world.summon("sheep", AHEAD, yaw=90)
    sheep.add_effect("slowness", 100_000, 10)
    sheep.teleport((0.5, GROUND, 3))
    player.look_at((0.5, GROUND + 0.8, 3))
    label = world.label_names.index("sheep")
    woolly = (world.capture((96, 96)).labels == label).sum()
    use_on_mob(world, sheep)
    assert 0.3 * woolly < (world.capture((96, 96)).labels == label).sum() < 0.85 * woolly
    world.step(ticks=8000)
    assert sheep.shorn != regrows


@pytest.mark.parametrize(
    ("block", "ticks", "loot"),
    [
        ("oak_leaves[placed=true]", 1, {"oak_leaves": 1}),
        ("cobweb", 8, {"cobweb": 1}),
        ("grass", 1, {"grass": 1}),
        ("tall_grass", 1, {"grass": 2}),
        ("seagrass", 1, {"seagrass": 1}),
        ("vine[facing=north]", 6, {"vine": 1}),
    ],
)
def test_shears_harvest_plants_whole(block, ticks, loot):
    world, player = holding("shears")
    world.set_block((0, GROUND, 4), "stone")
    world.set_block(AHEAD, block)
    player.look_at((0.5, GROUND + 0.1, 3.9))
    assert of_kind(world.step({"attack": 1}, ticks), "break")[0].tick == ticks
    assert (litter(world), player.inventory.uses_left(0)) == (loot, 237)


def test_shears_carve_a_face_towards_the_player():
    world, _ = holding("shears")
    world.set_block(AHEAD, "pumpkin")
    assert use_on(world, (0.5, GROUND + 0.5, 3)) == [("carve", "pumpkin")]
    assert (world.block(AHEAD, True), litter(world)) == ("carved_pumpkin[facing=north]", {"pumpkin_seeds": 4})


def test_a_cow_fills_one_bucket_and_a_pig_none():
    world, player = holding("bucket", 2)
    pig = world.summon("pig", AHEAD)
    assert use_on_mob(world, pig) == []
    pig.teleport((20, GROUND, 0))
    assert use_on_mob(world, world.summon("cow", AHEAD)) == [("scoop", "milk_bucket")]
    assert player.inventory.counts() == {"bucket": 1, "milk_bucket": 1}


def test_a_spawn_egg_hatches_where_it_is_used():
    world, player = holding("cow_spawn_egg", 2)
    assert use_on(world, (0.5, 20, 3)) == []
    assert use_on_plot(world) == [("summon", "cow")]
    assert world.entities("cow")[0].position == pytest.approx((0.5, GROUND, 3.5), abs=0.1)
    assert player.inventory.counts() == {"cow_spawn_egg": 1}


def test_from_grass_to_a_harvest():
    world, player = holding("wooden_hoe")
    player.give("wheat_seeds")
    player.give("bone_meal", 5)
    player.selected_slot = 1
    assert use_on_plot(world) == []
    player.selected_slot = 0
    assert use_on_plot(world) == [("till", "grass_block")]
    assert (world.block(PLOT), use_on_plot(world), player.inventory.uses_left(0)) == ("farmland", [], 58)
    player.selected_slot = 1
    assert use_on_plot(world) == [("place", "wheat")]
    player.selected_slot = 2
    used = sum(use_on_plot(world) == [("fertilize", "wheat")] for _ in range(5))
    assert (world.block(AHEAD, True), player.inventory.count("bone_meal")) == ("wheat[age=7]", 5 - used)
    assert 2 <= used <= 4
    world.step({"attack": 1})
    assert litter(world)["wheat"] == 1


def test_covered_ground_is_not_tilled_and_a_crop_pops_without_its_farmland():
    world, _ = holding("iron_hoe")
    world.fill(AHEAD, (0, GROUND + 1, 3), "dirt")
    assert use_on(world, (0.5, GROUND + 0.5, 3)) == []
    world.fill(AHEAD, (0, GROUND + 1, 3), "air")
    world.set_block(PLOT, "farmland")
    world.set_block(AHEAD, "carrots")
    world.set_block(PLOT, "dirt")
    world.step(ticks=2)
    assert (world.block(AHEAD), litter(world)) == ("air", {"carrot": 1})


def test_a_hungry_player_plants_a_carrot_on_farmland_and_eats_it_elsewhere():
    world, player = holding("carrot", 2)
    world.set_block(PLOT, "farmland")
    player.food = 5
    assert use_on_plot(world) == [("place", "carrots")]
    player.look_at((3, GROUND, 0))
    assert [event.kind for event in world.step({"use": 1}, 40)] == ["eat"]


def field(crop, spacing, wet):
    world = arena(simulation_distance=64)
    world.players[0].teleport((0, GROUND, -22))
    world.fill((-21, GROUND - 1, -21), (21, GROUND - 1, 21), "farmland")
    for x in range(-20, 21, spacing):
        world.fill((x, GROUND, -20), (x, GROUND, 20), crop)
    for x in range(-19, 21, 6) if wet else ():
        world.fill((x, GROUND, 21), (x, GROUND, -21), "air")
        world.fill((x, GROUND - 1, -20), (x, GROUND - 1, 20), "water")
    return world


def mean_age(world):
    ages = load_content().rules.blocks.array["age"][block_states(world, (-20, GROUND, -20), (20, GROUND, 20))]
    return ages["value"][ages["stride"] > 0].mean()


@pytest.mark.parametrize(
    ("crop", "spacing", "wet", "chance"),
    [
        ("wheat", 2, True, 1 / 3.5),  # 1 in 3, or in 4 beside a ditch
        ("wheat", 2, False, 1 / 7),
        ("potatoes", 1, False, 1 / 13),  # not in rows
        ("beetroots", 2, False, 2 / 3 / 7),
    ],
)
def test_crops_grow_at_minecrafts_pace(crop, spacing, wet, chance):
    world = field(crop, spacing, wet)
    world.step(ticks=8192)  # six random ticks
    assert mean_age(world) == pytest.approx(6 * chance, rel=0.12)


def test_disturbing_a_crop_does_not_hurry_it_and_a_ripe_field_costs_nothing():
    world = field("wheat", 2, wet=False)
    for _ in range(8):
        world.fill((-20, GROUND + 1, -20), (20, GROUND + 1, 20), "air")
        world.step(ticks=1024)
    assert mean_age(world) == pytest.approx(6 / 7, rel=0.12)
    for _ in range(4):
        world.step(ticks=100_000)
    assert (mean_age(world), len(world.snapshot().pools["updates"])) == (7, 0)


def test_crops_need_light():
    world = arena()
    world.fill((4, GROUND - 1, 4), (8, GROUND + 3, 8), "stone")
    world.fill((5, GROUND, 5), (7, GROUND + 1, 7), "air")
    world.set_block((6, GROUND - 1, 6), "farmland")
    world.set_block((6, GROUND, 6), "wheat")
    world.step(ticks=100_000)
    assert world.block((6, GROUND, 6), True) == "wheat[age=0]"
    world.set_block((5, GROUND, 5), "torch")
    world.step(ticks=100_000)
    assert world.block((6, GROUND, 6), True) != "wheat[age=0]"


def test_flint_and_steel_strikes_64_fires():
    world, _ = holding("flint_and_steel")
    events = Counter()
    for _ in range(65):
        events.update(use_on_plot(world))
        world.set_block(AHEAD, "air")
    assert events == {("place", "fire"): 64, ("wear_out", "flint_and_steel"): 1}


def test_a_lit_puffcap_bursts_though_the_player_has_gone():
    world, player = holding("flint_and_steel")
    assert use_on_mob(world, world.summon("puffcap", AHEAD)) == [("ignite", "flint_and_steel")]
    player.teleport((25, GROUND, 0))
    assert [event.tick for event in of_kind(world.step(ticks=40), "explode")] == [2 + 30]


def test_tnt_blows_after_4_seconds_for_whoever_lit_it():
    world, player = holding("flint_and_steel")
    world.game_rules["mobGriefing"] = False
    world.set_block(AHEAD, "tnt")
    assert use_on(world, (0.5, GROUND + 0.5, 3)) == [("ignite", "flint_and_steel")]
    player.teleport((0.5, GROUND, -3))
    assert (world.step(ticks=78), world.block(AHEAD), len(world.entities("primed_block"))) == ([], "air", 1)
    world.summon("pig", (2, GROUND, 3))
    events = world.step()
    assert {(event.kind, event.actor, event.object, event.count) for event in events} >= {
        ("explode", 0, "explosion", 4),
        ("kill", 0, "pig", 1),
    }
    assert of_kind(events, "hurt")[0].object == "explosion"
    assert litter(world)["dirt"] == len(of_kind(events, "break")) > 10


def test_a_heap_of_tnt_goes_off_to_the_last_block():
    world, player = holding("flint_and_steel")
    shield(player)
    world.fill((-9, GROUND - 1, -9), (9, GROUND - 1, 19), "bedrock")
    world.fill((-3, GROUND, 3), (3, GROUND + 3, 9), "tnt")
    use_on(world, (0.5, GROUND + 0.5, 3))
    count = 0
    for _ in range(400):
        player.teleport((0.5, GROUND, -3))
        count += len(of_kind(world.step(), "explode"))
    assert (count, world.entities("primed_block")) == (7 * 4 * 7, [])
    assert not np.isin(world.label_names.index("tnt"), world.blocks((-3, GROUND, 3), (3, GROUND + 3, 9)))
