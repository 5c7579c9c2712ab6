"""Pushes each pool past its first size. With MATTOCK_BOUNDS_CHECK=1 an overrun raises."""

import numpy as np
from scenes import GROUND, lying_items, of_kind, quiet_world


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
    assert len(lying_items(world)) >= len(cells)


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
