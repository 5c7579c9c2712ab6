import functools

import numpy as np
import pytest
from land import BIOMES, beside, groups, land_of, touching
from scenes import quiet_world

# Minecraft's mean blocks in a chunk, and the highest of them.
ORES = {
    "coal": (140, 127), "iron": (77, 63), "redstone": (25, 15),
    "gold": (8, 31), "lapis": (3.4, 31), "diamond": (3.4, 15),
}  # fmt: skip
CHUNKS = 200


@functools.cache
def census(seed):
    """For each block, the mean count at each height of chunks that lie far apart."""
    world = quiet_world("default", seed=seed)
    counts = np.zeros((len(world.label_names), 192))
    for x, z in 16 * np.random.default_rng(0).integers(-2000, 2000, (CHUNKS, 2)):
        ids = world.blocks((x, 0, z), (x + 15, 191, z + 15)).astype(int)
        cells = ids * 192 + np.arange(192)[:, None]
        counts += np.bincount(cells.ravel(), minlength=counts.size).reshape(counts.shape)
    return dict(zip(world.label_names, counts / CHUNKS, strict=True))


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("ore", ORES)
def test_ore_counts_and_heights(ore, seed):
    by_height, (count, highest) = census(seed)[f"{ore}_ore"], ORES[ore]
    assert by_height.sum() == pytest.approx(count, rel=0.15)
    assert 0.75 * highest <= np.flatnonzero(by_height).max() <= highest


def test_lapis_peaks_at_16_and_gold_does_not():
    lapis, gold = (census(0)[ore] for ore in ("lapis_ore", "gold_ore"))
    assert lapis[10:22].sum() / lapis.sum() > 0.55 > gold[10:22].sum() / gold.sum()


def test_pockets():
    counts = census(0)
    assert all(
        counts[name][10:40].sum() > 50 for name in ("dirt", "gravel", "granite", "diorite", "andesite")
    )
    assert not any(counts[name][80:].any() for name in ("granite", "diorite", "andesite"))


def test_bedrock_thins_out():
    np.testing.assert_allclose(census(0)["bedrock"][:5] / 256, [1, 0.8, 0.6, 0.4, 0.2], atol=0.01)
    assert census(0)["bedrock"][0] == 256
    assert not census(0)["bedrock"][5:].any()


def test_lava_fills_caves_up_to_10():
    lava, air = census(0)["lava"], census(0)["air"]
    assert (np.flatnonzero(lava).max(), np.flatnonzero(air).min()) == (10, 11)


def test_emerald_is_only_under_mountains():
    land = land_of("mountains")
    found = np.argwhere(land.where("emerald_ore"))
    assert len(found) > 50
    assert {land.world.biome(land.west + x, land.north + z) for x, _, z in found} == {"mountains"}
    assert 4 <= found[:, 1].min() <= found[:, 1].max() <= 31


@pytest.mark.parametrize(("ore", "usual"), [("coal_ore", (12, 18)), ("iron_ore", (3, 6))])
def test_veins_are_compact(ore, usual):
    sizes, _ = groups(land_of("plains").where(ore))
    assert usual[0] <= np.median(sizes) <= usual[1]


def test_caves_form_a_network_with_caverns_that_opens_to_the_sky():
    land = land_of("plains", side=256)
    caves = land.caves[:, :96]
    assert 0.03 < caves[:, 11:45].mean() < 0.1
    sizes, group = groups(caves)
    assert sizes.max() > 0.3 * sizes.sum()  # the sides of the box cut some links
    sky = (land.where("air") & ~land.caves)[:, :96]
    assert sizes.argmax() in group[touching(sky)[caves]]
    rock = ~caves
    for _ in range(5):
        rock |= touching(rock)
    assert not rock[6:-6, :, 6:-6].all()
    shallow = np.take_along_axis(land.caves, land.heights[:, None] - 6, axis=1)
    assert 0 < shallow.mean() < 0.03


@pytest.mark.parametrize("biome", BIOMES)
def test_no_water_can_run_into_a_cave(biome):
    land = land_of(biome)
    water, gaps = land.where("water", "seagrass", "kelp"), land.where("air", "lava")
    assert land.caves.any()
    assert not (touching(water) & gaps)[:, :63].any()
    assert not (beside(land.where("sand", "gravel"), (0, 1, 0)) & (gaps | water)).any()


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_caves_and_veins_have_no_seams(axis):
    land = land_of("plains", side=256)
    for mask in land.caves, land.where("granite", "diorite", "andesite"):
        mask = np.moveaxis(mask[:, :50], axis, 0)
        changes = (mask[1:] != mask[:-1]).mean(axis=(1, 2))
        assert changes[15::16].mean() == pytest.approx(changes[14::16].mean(), rel=0.2)
