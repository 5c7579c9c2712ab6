import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import GROUND, block_states, flood_light, quiet_world, seeded

CLEAR = ["air", "air", "glass", "oak_leaves", "torch", "redstone_torch", "oak_slab", "ice"]
OPAQUE = ["stone", "glowstone", "magma_block"]
cells = st.tuples(st.integers(-10, 10), st.integers(8, 24), st.integers(-10, 10))
blocks = st.sampled_from(CLEAR + OPAQUE)


def assert_flooded(world, low, points):
    states = block_states(world, low, np.add(low, (60, 110, 60)))
    sky, glow = flood_light(states)
    for point in points:
        if world.block(point) in CLEAR:
            at = tuple(np.subtract(point, low))
            assert world.light(point) == (sky[at], glow[at]), point


@pytest.mark.parametrize(("block", "level"), [("torch", 14), ("glowstone", 15), ("furnace[lit=true]", 13)])
def test_block_light_loses_one_a_step(block, level):
    world = quiet_world()
    world.set_block((15, GROUND, 0), block)
    for steps in range(1, 17):
        expected = 15, max(level - steps, 0)
        assert world.light((15 + steps, GROUND, 0)) == world.light((15, GROUND + steps, 0)) == expected
        assert world.light((15 - steps // 2, GROUND, steps // 2 - steps)) == expected


def test_sky_light_falls_undimmed_and_water_dims_it_by_one():
    world = quiet_world()
    world.fill((-2, GROUND, -2), (2, 60, 2), "stone")
    world.fill((0, GROUND, 0), (0, 60, 0), "air")
    assert world.light((0, GROUND, 0)) == (15, 0)
    world.fill((0, GROUND, 0), (0, 20, 0), "water")
    assert [world.light((0, y, 0))[0] for y in range(21, 3, -1)] == [*range(15, -1, -1), 0, 0]


@seeded(20)
@given(st.lists(st.tuples(cells, cells, blocks), max_size=5), st.lists(st.tuples(cells, blocks), max_size=6))
def test_light_is_a_flood_fill_before_and_after_edits(boxes, edits):
    world, rng = quiet_world(), np.random.default_rng(0)
    world.fill((-12, 22, -12), (12, 22, 12), "stone")
    points = rng.integers((-14, GROUND, -14), (15, 26, 15), (60, 3)).tolist()
    for box in boxes:
        world.fill(*box)
    assert_flooded(world, (-30, 0, -30), points)
    for cell, block in [*edits, ((0, 22, 0), "air")]:
        world.set_block(cell, block)
    assert_flooded(world, (-30, 0, -30), points + [cell for cell, _ in edits])


def test_light_in_a_forest():
    world = quiet_world("default", seed=4, biome="forest")
    x, y, z = map(int, world.players[0].position)
    points = (
        np.random.default_rng(0).integers((-15, -3, -15), (16, 8, 16), (600, 3)) + np.array([x, y, z])
    ).tolist()
    assert len({world.light(point) for point in points}) >= 3
    assert_flooded(world, (x - 30, 30, z - 30), points)
