"""Fluids, falling blocks and withering leaves."""

import numpy as np
import pytest
from scenes import GROUND, block_states, litter, of_kind, quiet_world, shield

SOURCE = (0, GROUND, 0)


def stage(**options):
    """The player watches from a perch."""
    world = quiet_world(**options)
    world.set_block((-9, 12, -9), "glass")
    world.players[0].teleport((-8.5, 13, -8.5))
    return world


def cells_of(world, block, low=(-20, 0, -20), high=(20, 30, 20)):
    found = np.argwhere(world.blocks(low, high) == world.label_names.index(block)) + low
    return set(map(tuple, found.tolist()))


def settle(world, ticks=1500):
    events = world.step(ticks=ticks)
    assert len(world.snapshot().pools["updates"]) == 0
    return events


def diamond(radius):
    span = range(-radius, radius + 1)
    return {(x, GROUND, z) for x in span for z in span if abs(x) + abs(z) <= radius}


@pytest.mark.parametrize(("fluid", "delay", "reach", "thinning"), [("water", 5, 7, 1), ("lava", 30, 3, 2)])
def test_a_source_spreads_at_its_speed_to_its_reach_and_drains_when_taken(fluid, delay, reach, thinning):
    world = stage()
    world.set_block(SOURCE, fluid)
    for radius in range(1, reach + 1):
        world.step(ticks=delay - 1)
        assert cells_of(world, fluid) == diamond(radius - 1)
        world.step()
        assert world.block((radius, GROUND, 0), properties=True) == f"{fluid}[level={radius * thinning}]"
    settle(world)
    assert cells_of(world, fluid) == diamond(reach)
    world.set_block(SOURCE, "air")
    settle(world)
    assert cells_of(world, fluid) == set()


@pytest.mark.parametrize(
    ("fluid", "distance", "noticed"),
    [("water", 4, True), ("water", 5, False), ("lava", 2, True), ("lava", 3, False)],
)
def test_a_flow_heads_for_a_near_drop(fluid, distance, noticed):
    world = stage()
    world.set_block((distance, 3, 0), "air")
    world.set_block(SOURCE, fluid)
    settle(world)
    stream = {(x, GROUND, 0) for x in range(distance + 1)} | {(distance, 3, 0)}
    assert (cells_of(world, fluid) == stream) == noticed
    assert cells_of(world, fluid) >= stream


def test_water_falls_first_and_spreads_afresh_where_it_lands():
    world = stage()
    world.set_block((0, 12, 0), "water")
    settle(world)
    assert cells_of(world, "water") == diamond(7) | {(0, y, 0) for y in range(GROUND, 13)}
    world.set_block((0, 12, 0), "air")
    settle(world)
    assert cells_of(world, "water") == set()


@pytest.mark.parametrize(("fluid", "level"), [("water", 0), ("lava", 2)])
def test_only_water_makes_a_third_source(fluid, level):
    world = stage()
    world.fill((0, 3, 0), (2, 3, 0), fluid)
    world.set_block((1, 3, 0), "air")
    settle(world)
    assert world.block((1, 3, 0), properties=True) == f"{fluid}[level={level}]"


@pytest.mark.parametrize(
    ("lava", "water", "cell", "rock"),
    [
        ((0, 3, 0), (3, GROUND, 0), (0, 3, 0), "obsidian"),
        ((0, 3, 0), (1, 3, 0), (0, 3, 0), "obsidian"),
        ((0, GROUND, 0), (11, GROUND, 0), (3, GROUND, 0), "cobblestone"),
        ((0, 6, 0), (0, 3, 0), (0, 3, 0), "stone"),
    ],
)
def test_where_water_meets_lava(lava, water, cell, rock):
    world = stage()
    world.set_block(lava, "lava")
    world.set_block(water, "water")
    settle(world)
    assert cells_of(world, rock) == {cell}


@pytest.mark.parametrize(("fluid", "loot"), [("water", {"torch": 1}), ("lava", {})])
def test_a_flow_sweeps_away_a_torch_but_not_a_ladder(fluid, loot):
    world = stage()
    world.set_block((-1, GROUND, 1), "stone")
    world.set_block((-1, GROUND, 0), "ladder[facing=north]")
    world.set_block((1, GROUND, 0), "torch")
    world.set_block(SOURCE, fluid)
    assert [event.object for event in settle(world)] == ["torch"]
    assert (world.block((1, GROUND, 0)), world.block((-1, GROUND, 0))) == (fluid, "ladder")
    assert litter(world) == loot


def test_a_current_carries_players_and_items_downstream():
    world = stage()
    world.set_block(SOURCE, "water")
    settle(world)
    player, item = world.players[0], world.drop_item("stick", (-1.5, GROUND, 0.5))
    player.teleport((1.5, GROUND, 0.5))
    world.step(ticks=200)
    assert player.position[0] > 7
    assert item.position[0] < -6


def test_a_filled_box_of_water_runs_out_and_settles():
    world = stage()
    world.fill((-1, GROUND, -1), (1, GROUND + 2, 1), "water")
    settle(world)
    assert world.block((9, GROUND, 0)) == "water"
    world.fill((-1, GROUND, -1), (1, GROUND + 2, 1), "air")
    settle(world)
    assert cells_of(world, "water") == set()


def test_still_water_runs_into_a_filled_hole():
    world = stage()
    world.fill((0, 2, 0), (5, 3, 5), "water")
    settle(world)
    world.fill((2, 1, 2), (3, 3, 3), "air")
    settle(world)
    assert len(cells_of(world, "water")) == 2 * 36 + 4


@pytest.mark.parametrize("seed", range(6))
def test_flows_over_rough_land_settle_and_then_stay(seed):
    world = quiet_world("default", seed=seed, biome="mountains", simulation_distance=128)
    shield(world.players[0])
    world.game_rules["doTileDrops"] = False
    x, y, z = world.players[0].position
    for east, fluid in (-2, "water"), (4, "lava"):
        world.set_block((x + east, world.surface_height(x + east, z) + 3, z), fluid)
    box = np.floor([x - 15, y - 15, z - 15]), np.floor([x + 15, y + 15, z + 15])
    before = block_states(world, *box)
    settle(world, 8000)
    assert (block_states(world, *box) != before).sum() > 10


def test_a_distant_flood_does_not_hold_up_a_near_flow():
    world = stage()
    world.fill((100, 10, 0), (299, 11, 199), "water")
    world.step(ticks=400)
    world.set_block(SOURCE, "water")
    world.step(ticks=35)
    assert cells_of(world, "water") == diamond(7)


@pytest.mark.parametrize("below", ["air", "water", "grass"])
def test_a_column_of_sand_and_gravel_falls_in_order(below):
    world = stage()
    column = ["sand", "gravel", "gravel", "sand", "red_sand"]
    for y, block in enumerate(["stone", *column], start=20):
        world.set_block((0, y, 0), block)
    world.set_block(SOURCE, below)
    settle(world)
    assert world.block((0, 21, 0)) == "sand"
    world.set_block((0, 20, 0), "air")
    world.step(ticks=15)
    assert len(world.entities("falling_block")) == 5
    settle(world)
    assert [world.block((0, GROUND + y, 0)) for y in range(6)] == [*column, "air"]
    assert world.entities() == []


@pytest.mark.parametrize("block", ["torch", "oak_slab"])
def test_sand_breaks_on_a_torch_or_a_slab(block):
    world = stage()
    world.set_block(SOURCE, block)
    world.fill((0, 10, 0), (0, 12, 0), "sand")
    settle(world)
    assert (world.block(SOURCE), cells_of(world, "sand"), litter(world)) == (block, set(), {"sand": 3})


def test_a_filled_heap_of_sand_comes_down_whole():
    world = stage()
    world.fill((0, 15, 0), (11, 24, 11), "sand")
    settle(world)
    assert cells_of(world, "sand") == set(map(tuple, np.argwhere(np.ones((12, 10, 12))) + SOURCE))


def test_leaves_wither_beyond_six_steps_from_a_log_unless_they_were_placed():
    world = stage()
    world.fill((1, 9, 0), (12, 9, 0), "oak_leaves")
    world.set_block((12, 10, 0), "oak_leaves[placed=true]")
    world.set_block((0, 9, 0), "oak_log")
    world.set_block((13, 9, 0), "oak_log")
    assert settle(world) == []
    world.set_block((13, 9, 0), "air")
    ticks = {event.tick for event in of_kind(settle(world), "break")}
    assert cells_of(world, "oak_leaves") == {(x, 9, 0) for x in range(1, 7)} | {(12, 10, 0)}
    assert len(ticks) > 3  # each in its own time
    world.set_block((3, 9, 0), "air")
    settle(world)
    assert cells_of(world, "oak_leaves") == {(1, 9, 0), (2, 9, 0), (12, 10, 0)}


def test_a_log_put_back_in_time_saves_the_leaves():
    world = stage()
    world.fill((-2, 8, -2), (2, 9, 2), "oak_leaves")
    for block in "oak_log", "air", "oak_log":
        world.set_block((0, 8, 0), block)
        world.step(ticks=5)
    assert settle(world) == []


@pytest.mark.parametrize("drops", [True, False])
def test_a_felled_wood_loses_its_leaves_and_leaves_saplings(drops):
    world = quiet_world("default", biome="forest", simulation_distance=64)
    world.game_rules["doTileDrops"] = drops
    at = np.floor(world.players[0].position).astype(int)
    logs = [cells_of(world, f"{wood}_log", at - 24, at + 24) for wood in ("oak", "birch", "spruce")]
    assert cells_of(world, "oak_leaves", at - 16, at + 16)
    for cell in sorted(set().union(*logs)):
        world.set_block(cell, "air")
    withered = [event for event in settle(world, 2600) if event.object == "oak_leaves"]
    assert cells_of(world, "oak_leaves", at - 16, at + 16) == set()
    assert litter(world)["oak_sapling"] / len(withered) == pytest.approx(0.05 * drops, rel=0.4)
