import numpy as np
import pytest
from scenes import GROUND, quiet_world


def test_flat():
    world = quiet_world("flat")
    column = [world.block((-777, y, 12345)) for y in range(-1, 5)]
    assert column == ["air", "bedrock", "dirt", "dirt", "grass_block", "air"]
    assert (world.players[0].position[1], world.surface_height(9, 9)) == (GROUND, GROUND)


def test_void():
    assert not quiet_world("void").blocks((-20, -5, -20), (20, 260, 20)).any()


@pytest.mark.parametrize("seed", [0, -1, 2**63 - 1])
def test_default_has_hills_lakes_and_biomes(seed):
    world, spots = quiet_world("default", seed=seed), range(-600, 600, 40)
    heights, tops, biomes = [], set(), set()
    for x in spots:
        for z in spots:
            heights.append(world.surface_height(x, z))
            tops.add((world.block((x, heights[-1] - 1, z)), heights[-1] - 1))
            biomes.add(world.biome(x, z))
    assert biomes >= {"forest", "plains", "beach"}
    assert np.ptp(heights) >= 12
    assert {y for block, y in tops if block == "water"} == {62}


@pytest.mark.parametrize("biome", [None, "forest", "plains", "beach"])
def test_players_start_standing_in_the_open(biome):
    for seed in range(8):
        world = quiet_world("default", seed=seed, biome=biome)
        player = world.players[0]
        x, y, z = player.position
        assert biome in (None, world.biome(x, z))
        world.step(ticks=5)
        assert (player.position, player.on_ground) == ((x, y, z), True)
        assert world.block((x, y + 1, z)) == "air"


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
