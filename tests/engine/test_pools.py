"""Pushes each pool past its first size. With MATTOCK_BOUNDS_CHECK=1 an overrun raises."""

import numpy as np
from scenes import GROUND, arena, block_states, litter, of_kind, quiet_world, shield


def test_thousands_of_items_are_picked_up_in_one_tick():
    world = quiet_world(players=64)
    world.players[0].give("iron_axe", 2304)
    events = world.step(ticks=12)
    assert len(of_kind(events, "pick_up")) == 2304 - 36
    assert [player.inventory.count("iron_axe") for player in world.players] == [36] * 64


def test_thousands_of_plants_pop_at_once():
    world = quiet_world()
    cells = [(x, y, z) for x in range(4, 16) for y in range(8, 24, 2) for z in range(-12, 12)]
    for cell in cells:
        world.set_block(cell, "potatoes[age=7]")
    events = world.step(ticks=len(cells) // 8)
    assert sorted(event.position for event in of_kind(events, "break")) == cells
    assert litter(world)["potato"] >= len(cells)


def test_one_long_step_edits_hundreds_of_sections():
    world = quiet_world()
    world.players[0].teleport((0.5, GROUND, 0.5), pitch=30)
    world.players[0].give("diamond_shovel")
    broken = of_kind(world.step({"back": 1, "attack": 1}, ticks=15000), "break")
    assert len({event.position[2] // 16 for event in broken}) > 150
    assert {world.block(event.position) for event in broken} == {"air"}


def test_scattered_players_each_dig_throw_and_see():
    world = quiet_world("default", players=64)
    for player in world.players:
        x = 1000 * player.index
        world.fill((x - 1, 199, -1), (x + 1, 199, 1), "dirt")
        player.teleport((x + 0.5, 200, 0.5), pitch=90)
        player.give("stick", 1)
    events = world.step([{"attack": 1, "drop": 1}] * 64, ticks=16)
    for kind in "break", "drop":
        assert sorted(event.actor for event in of_kind(events, kind)) == list(range(64))
    assert world.label_names.index("dirt") in world.capture((16, 16), player=63, view_distance=8).labels


def test_a_fill_larger_than_the_cache():
    world = quiet_world("default")
    world.fill((-80, 0, -80), (79, 255, 79), "bricks")
    assert (world.blocks((-80, 0, -80), (79, 255, 79)) == world.label_names.index("bricks")).all()
    assert world.light((0, 100, 80))[0] == 15


def test_a_large_snapshot_restores_into_a_fresh_world():
    world, fresh = quiet_world(), quiet_world("void")
    for x in range(600):
        world.set_block((16 * x, 9, 0), "poppy")
    world.players[0].give("iron_axe", 1000)
    fresh.restore(world.snapshot())
    assert fresh.step(ticks=20) == world.step(ticks=20)
    assert fresh.snapshot() == world.snapshot()
    assert np.count_nonzero(fresh.blocks((64, 9, 0), (9599, 9, 0))) == 596


def test_every_player_dies_at_once_with_every_slot_full():
    world = quiet_world(players=64)
    for player in world.players:
        for slot in range(41):
            player.inventory[slot] = "iron_boots"
        player.health = 0
    assert len(of_kind(world.step(), "die")) == 64
    assert litter(world) == {"iron_boots": 64 * 41}


def test_every_player_crafts_64_tools_into_a_full_bag_and_dies():
    world = quiet_world(players=64)
    world.set_block((0, GROUND, 2), "crafting_table")
    for player in world.players:
        for item, count in ("stick", 3 * 64), ("oak_planks", 2 * 64), ("dirt", 31 * 64):
            player.give(item, count)
        player.health = 0
    events = world.step([{"craft": ("wooden_shovel", 64)}] * 64)
    assert [event.count for event in of_kind(events, "craft")] == [64] * 64
    assert litter(world) == {"wooden_shovel": 4096, "stick": 4096, "oak_planks": 4096, "dirt": 31 * 4096}


def test_thousands_of_mobs_shoot_and_then_die_in_one_tick():
    world = arena()
    shield(world.players[0])
    for index in range(2000):
        world.summon("slinger", (8.5, GROUND, 0.5))
        world.summon("sheep", (-20.5, GROUND, index % 10))
    world.step(ticks=10)
    assert len(world.entities("arrow")) > 800
    for mob in world.entities("sheep") + world.entities("slinger"):
        mob.health = 0
    assert len(of_kind(world.step(), "kill")) == 4000
    assert litter(world)["white_wool"] == 2000


def test_many_bursts_among_full_chests_lose_nothing():
    world = arena()
    shield(world.players[0])
    world.fill((-3, 3, -3), (3, 3, 3), "chest")
    chests = [(x, 3, z) for x in range(-3, 4) for z in range(-3, 4)]
    for cell in chests:
        for slot in range(27):
            world.container(cell)[slot] = "bow"
    world.fill((-4, 2, -4), (4, 2, 4), "bedrock")
    puffcaps = [world.summon("puffcap", (0.5, GROUND, 2.5)) for _ in range(100)]
    for puffcap in puffcaps:
        shield(puffcap)
    events = world.step(ticks=600)
    assert len(of_kind(events, "explode")) == sum(not puffcap.exists for puffcap in puffcaps) > 1
    left = [world.container(cell) for cell in chests if world.block(cell) == "chest"]
    assert len(left) == len(chests) - sum(event.object == "chest" for event in of_kind(events, "break")) < 40
    bows = sum(holder.count("bow") for holder in [*left, world.players[0].inventory])
    assert bows + litter(world)["bow"] == 27 * len(chests)


def test_a_flood_over_a_field_washes_out_every_plant_and_settles():
    world = quiet_world(simulation_distance=128)
    world.players[0].teleport((60, GROUND, 0))
    world.fill((-20, GROUND, -20), (19, GROUND, 19), "poppy")
    world.fill((-20, 8, -20), (19, 10, 19), "water")
    assert len(of_kind(world.step(ticks=1000), "break")) == 1600
    assert litter(world) == {"poppy": 1600}
    assert len(world.snapshot().pools["updates"]) == 0


def test_a_sea_drains_into_a_cave_at_a_bounded_rate():
    world = quiet_world("default", biome="ocean", simulation_distance=64)
    world.players[0].add_effect("water_breathing", 10_000)
    at = np.array([world.players[0].position[0], 0, world.players[0].position[2]])
    box = at + np.array([-24, 30, -24]), at + np.array([24, 62, 24])
    world.fill(at + np.array([-14, 35, -14]), at + np.array([14, 58, 14]), "air")
    before, changes = block_states(world, *box), []
    for _ in range(100):
        world.step()
        before, earlier = block_states(world, *box), before
        changes.append(np.count_nonzero(before != earlier))
    assert 30 < max(changes) <= 4 * 64
    world.step(ticks=4000)
    waiting = np.reshape(world.snapshot().pools["updates"]["cell"].tolist(), (-1, 3)) + 0.5
    assert (np.linalg.norm(waiting - world.players[0].position, axis=1) > 64).all()  # frozen, deep in a cave
