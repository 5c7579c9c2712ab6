import hashlib
import itertools

import numpy as np
import pytest
from land import BIOMES, INNER, SEA_LEVEL, SIDES, Land, beside, groups, land_of, touching
from scenes import GROUND, block_states, quiet_world

from mattock.content import load_content
from mattock.engine.terrain import GENERATOR_VERSION
from mattock.engine.updates import is_supported

DIGESTS = {1: "8a67c408870494d2"}  # add to these, and never change one
SIGNS = {
    "plains": {"grass", "tall_grass", "dandelion"},
    "forest": {"oak_log", "birch_log", "poppy"},
    "birch_forest": {"birch_log", "birch_leaves"},
    "taiga": {"spruce_log", "fern", "podzol"},
    "desert": {"cactus", "dead_bush", "sand", "sandstone"},
    "mountains": {"stone", "snow_block", "spruce_log"},
    "swamp": {"lily_pad", "oak_log", "brown_mushroom", "sugar_cane", "clay"},
    "snowy": {"snow_block", "snow", "spruce_log"},
    "beach": {"sand"},
    "river": {"water", "sugar_cane", "sand", "gravel"},
    "ocean": {"water", "kelp", "seagrass", "gravel"},
}


def test_flat():
    world = quiet_world("flat")
    column = [world.block((-777, y, 12345)) for y in range(-1, 5)]
    assert column == ["air", "bedrock", "dirt", "dirt", "grass_block", "air"]
    assert (world.players[0].position[1], world.surface_height(9, 9)) == (GROUND, GROUND)


def test_void():
    assert not quiet_world("void").blocks((-20, -5, -20), (20, 260, 20)).any()


def test_a_change_to_the_land_raises_the_generator_version():
    digest = hashlib.sha256()
    world, spots = quiet_world("default", seed=-5), range(-1000, 1000, 170)
    for x, z in [*itertools.product(spots, spots), (29_000_000, -29_000_000)]:
        land = Land(world, x, z, side=16)
        present = np.unique(land.ids)
        names = np.array(land.world.label_names)[present]  # ids shift when blocks are added
        ranks = np.zeros(present.max() + 1, np.uint8)
        ranks[present] = names.argsort().argsort()
        digest.update(" ".join(sorted(names)).encode() + ranks[land.ids].tobytes())
    assert digest.hexdigest()[:16] == DIGESTS[GENERATOR_VERSION]


@pytest.mark.parametrize("seed", [0, -1, 2**63 - 1])
def test_default_has_every_biome_and_one_sea_level(seed):
    world, spots = quiet_world("default", seed=seed), range(-1500, 1500, 75)
    heights, tops, biomes = [], set(), set()
    for x in spots:
        for z in spots:
            heights.append(world.surface_height(x, z))
            tops.add((world.block((x, heights[-1] - 1, z)), heights[-1] - 1))
            biomes.add(world.biome(x, z))
    assert biomes == set(BIOMES)
    assert max(heights) > 125
    assert {y for block, y in tops if block in ("water", "ice")} == {SEA_LEVEL}
    assert {block for block, _ in tops} >= {"water", "ice", "snow_block", "stone"}


@pytest.mark.parametrize("biome", [None, *BIOMES])
def test_players_start_in_the_open_near_the_origin(biome):
    for seed in range(8):
        world = quiet_world("default", seed=seed, biome=biome)
        player = world.players[0]
        x, y, z = player.position
        assert biome in (None, world.biome(x, z))
        assert np.hypot(x, z) < 2000
        assert world.block((x, y + 1, z)) in ("air", "tall_grass", "sunflower", "sugar_cane")
        if biome not in ("river", "ocean"):
            world.step(ticks=5)
            assert (player.position, player.on_ground) == ((x, y, z), True)


@pytest.mark.parametrize("biome", BIOMES)
def test_each_biome_has_its_own_blocks(biome):
    land = land_of(biome, side=256)
    spots = np.arange(0, 256, 3)
    inside = np.array(
        [[land.world.biome(land.west + x, land.north + z) == biome for z in spots] for x in spots]
    )
    near_surface = np.arange(192)[:, None] >= land.heights[::3, None, ::3] - 4 * (biome == "desert")
    found = np.unique(land.ids[::3, :, ::3][near_surface & inside[:, None]])
    assert {land.world.label_names[block] for block in found} >= SIGNS[biome]


def test_only_the_desert_has_no_rain():
    names, biomes = load_content().biome_names, load_content().landscape.biomes
    assert [name for row, name in enumerate(names) if not biomes[row].rains] == ["desert"]


def test_oceans_are_deep_and_rivers_are_long():
    assert land_of("ocean", side=256).heights.min() < SEA_LEVEL - 12
    water = land_of("river", side=256).where("water", "ice")[:, SEA_LEVEL : SEA_LEVEL + 1]
    sizes, group = groups(water)
    assert np.ptp(np.argwhere(water)[group == sizes.argmax()], axis=0).max() > 200


def test_forests_are_dense_and_gentle():
    trees, steps = [], []
    for seed in range(12):
        land = land_of("forest", seed, side=32)
        logs, spots = land.where("_log"), range(32)
        inside = (
            np.array([[land.world.biome(land.west + x, land.north + z) for z in spots] for x in spots])
            == "forest"
        )
        trees.extend(logs.any(axis=1)[inside])
        steps.extend(np.abs(np.diff(land.heights, axis=0))[inside[1:]])
    assert 256 * np.mean(trees) == pytest.approx(5.9, rel=0.15)  # in a chunk
    assert np.mean(np.array(steps) > 1) < 0.01


@pytest.mark.parametrize("biome", BIOMES)
def test_plants_are_supported(biome):
    land, rules = land_of(biome), load_content().rules.blocks
    corner = np.array([land.west, 0, land.north])
    states = block_states(land.world, corner, corner + land.ids.shape - 1)
    needy = np.argwhere(rules.array["support"][states])
    assert len(needy)
    for cell in needy:
        assert is_supported(land.world._state, rules[int(states[tuple(cell)])], *(cell + corner).tolist())
    halves = land.where("tall_grass", "sunflower")
    assert set(np.unique(halves.sum(axis=1))) <= {0, 2}
    cane, water = land.where("sugar_cane"), land.where("water", "ice")
    watered = np.any([beside(water, (x, -1, z)) for x, _, z in SIDES], axis=0)
    assert not (cane & ~beside(cane, (0, -1, 0)) & ~watered)[INNER].any()
    crowded = np.any([beside(~land.where("air", "dead_bush"), side) for side in SIDES], axis=0)
    assert not (land.where("cactus") & crowded).any()


@pytest.mark.parametrize("biome", ["forest", "birch_forest", "taiga", "mountains", "swamp", "snowy"])
def test_trees_stand_on_soil_and_hold_their_leaves(biome):
    land = land_of(biome)
    logs, leaves = land.where("_log"), land.where("_leaves")
    assert land.names(beside(logs, (0, 1, 0)) & ~logs) == {"dirt"}
    held = logs.copy()
    for _ in range(6):
        held |= touching(held) & leaves
    assert not (leaves & ~held)[INNER].any()


def test_no_tree_stands_over_a_cave_mouth():
    land = land_of("forest", seed=2)  # a cave opens among these trees
    logs = land.where("_log")
    foot = beside(logs, (0, 1, 0)) & ~logs
    assert touching(~land.where("air") & ~logs)[foot].all()


@pytest.mark.parametrize("biome", ["mountains", "river"])
def test_the_ground_has_no_seams(biome):
    heights = land_of(biome, side=256).heights
    for along in heights, heights.T:
        steps = np.abs(np.diff(along, axis=0)).mean(axis=1)
        assert steps[15::16].mean() == pytest.approx(steps[14::16].mean(), rel=0.15)


@pytest.mark.parametrize("biome", ["snowy", "swamp", "mountains"])
def test_the_order_of_loading_changes_nothing(biome):
    land, world = land_of(biome), quiet_world("default", seed=1)
    corners = np.argwhere(np.ones((8, 12, 8))) * 16
    for x, y, z in np.random.default_rng(0).permutation(corners):
        low = np.array([land.west + x, y, land.north + z])
        assert np.array_equal(world.blocks(low, low + 15), land.ids[x : x + 16, y : y + 16, z : z + 16])


def test_seeds_differ_and_repeat():
    first, again, other = (
        quiet_world("default", seed=seed).blocks((0, 50, 0), (31, 90, 31)) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_trunks_stand_on_the_ground_and_crowns_cross_chunk_borders():
    world = quiet_world("default", seed=3, biome="forest")
    x, _, z = map(int, world.players[0].position)
    names = np.array(world.label_names)[world.blocks((x - 40, 55, z - 40), (x + 40, 110, z + 40))]
    logs, leaves = np.char.endswith(names, "_log"), np.char.endswith(names, "_leaves")
    assert logs.sum() > 100
    assert set(names[:, :-1][logs[:, 1:] & ~logs[:, :-1]]) <= {"grass_block", "dirt", "podzol"}
    for at_x, y, at_z in np.argwhere(logs[1:-1, :-1, 1:-1] & ~logs[1:-1, 1:, 1:-1]):
        beside = names[[at_x, at_x + 2, at_x + 1, at_x + 1], y, [at_z + 1, at_z + 1, at_z, at_z + 2]]
        assert leaves[at_x + 1, y + 1, at_z + 1]
        assert "air" not in beside
