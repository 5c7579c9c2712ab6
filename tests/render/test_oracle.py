"""The rasteriser against the ray caster. Run with `-s` to see the shares."""

import dataclasses

import numpy as np
import pytest
from render.ray_caster import RayCaster, differing
from scenes import GROUND, quiet_world

from mattock import Camera
from mattock.content import load_content

SIZES = [(1, 1), (37, 23), (64, 64), (161, 91)]
ALLOWED = 0.005


def check(name, world, centre, cameras, sizes=SIZES, far=32):
    """Holds each size to the limit, and returns the names of what was seen."""
    world.players[0].teleport((centre[0] + 1000, 100, centre[1]))
    roam = max(np.abs(np.array(camera.position)[::2] - centre).max() for camera in cameras)
    oracle, seen = RayCaster(world, *centre, int(far + roam) + 1), set()
    for size in sizes:
        wrong = []
        for camera in cameras:
            frame = world.capture(size, camera=camera, view_distance=far)
            wrong.append(differing(frame, oracle.capture(size, camera, far)))
            seen |= {world.label_names[label] for label in np.unique(frame.labels)}
        print(f"{name} at {size}: {np.mean(wrong):.4%} of pixels differ")
        assert np.mean(wrong) < ALLOWED
    return seen


def poses(count, x, y, z, spread, pitches=(-40, 60)):
    rng = np.random.default_rng(0)
    return [
        Camera(
            tuple((x, y, z) + rng.uniform(-1, 1, 3) * spread),
            rng.uniform(-180, 180),
            rng.uniform(*pitches),
            rng.choice([40, 70, 70, 110]),
        )
        for _ in range(count)
    ]


def find(world, block, x, z):
    """The middle of the 16×16 columns near x, z that hold the most of a block."""
    ids = world.blocks((x, 60, z), (x + 319, 80, z + 319)) == world.label_names.index(block)
    counts = ids.reshape(20, 16, -1, 20, 16).sum(axis=(1, 2, 4))
    east, south = np.unravel_index(counts.argmax(), counts.shape)
    return x + 16 * int(east) + 8, z + 16 * int(south) + 8


def curiosities(x=0, z=0):
    """One state of every block, in rows across four chunks, with a roof over half and a glass tank."""
    world, rng, states = quiet_world(), np.random.default_rng(1), {}
    for name in load_content().state_names:
        states.setdefault(name.partition("[")[0], []).append(name)
    for at, choices in enumerate(states.values()):
        cell = x + 2 * (at % 15) - 15, GROUND + at % 2, z + 3 * (at // 15) // 2 - 12
        world.fill(cell, cell, str(rng.choice(choices)))
    world.fill((x - 16, 9, z - 14), (x, 9, z + 14), "stone")
    world.fill((x - 16, GROUND, z - 14), (x - 16, 9, z + 14), "bricks")
    world.fill((x + 3, 7, z + 3), (x + 7, 10, z + 7), "glass")
    world.fill((x + 4, 8, z + 4), (x + 6, 10, z + 6), "water")
    return world


@pytest.mark.parametrize("start", [(0, 0), (1_000_000, -1_000_000)])
def test_forest(start):
    world = quiet_world("default", seed=1)
    x, z = find(world, "oak_log", *start)
    cameras = [
        dataclasses.replace(camera, position=(at[0], world.surface_height(*at[::2]) + at[1], at[2]))
        for camera in poses(12, x, 4, z, (8, 3.5, 8))
        for at in [camera.position]
    ]
    assert check(f"forest near {start}", world, (x, z), cameras) >= {"oak_log", "oak_leaves", "grass", "air"}


def test_lake_from_above_and_within():
    world = quiet_world("default", seed=1)
    x, z = find(world, "water", 0, 0)
    cameras = poses(8, x, 66, z, (12, 3, 12)) + poses(3, x, 61.8, z, (3, 0.8, 3))
    assert check("lake", world, (x, z), cameras) >= {"water", "sand"}


@pytest.mark.parametrize(("x", "z", "time"), [(0, 0, 6000), (0, 0, 18000), (-1_000_000, 29_000_000, 12400)])
def test_every_block(x, z, time):
    world = curiosities(x, z)
    world.time = time
    seen = check(
        f"every block near {x, z} at {time}", world, (x, z), poses(12, x, 6.7, z, (14, 2, 12), (-10, 70))
    )
    assert seen >= {"torch", "oak_stairs", "oak_fence", "glass_pane", "water", "lava", "oak_door"}
    assert seen & {"poppy", "dandelion", "cornflower"}


@pytest.mark.parametrize("block", ["oak_leaves", "oak_fence[north=true,south=true,east=true,west=true]"])
def test_a_section_with_more_faces_than_the_cache_holds(block):
    world = quiet_world()
    world.fill((0, 16, 0), (15, 31, 15), block)
    cameras = poses(8, 8, 24, 8, (9, 9, 9))
    assert block.partition("[")[0] in check(block, world, (8, 8), cameras, SIZES[1:3], far=8)


def test_a_world_too_tall_for_the_cache():
    world, rng = quiet_world(), np.random.default_rng(2)
    for y in range(8, 256, 16):
        world.fill((-32, y, -32), (47, y, 47), "glass")
    for cell in rng.integers((-8, GROUND, -8), (24, 40, 24), (600, 3)):
        world.fill(cell, cell, "bricks")
    assert "bricks" in check("tall", world, (8, 8), poses(4, 8, 20, 8, (8, 8, 8)), SIZES[1:3], far=16)


def test_the_longest_view():
    world = quiet_world("default", seed=2)
    cameras = poses(3, 0, 100, 0, (4, 4, 4), (10, 30))
    assert "oak_leaves" in check("view of 128", world, (0, 0), cameras, SIZES[3:], far=128)


def test_from_above_and_below_the_world():
    world = quiet_world()
    world.fill((-9, 255, -9), (9, 255, 9), "glass")
    world.fill((-3, 255, -3), (3, 255, 3), "bricks")
    assert "bricks" in check("above", world, (0, 0), poses(3, 0, 270, 0, (4, 4, 4), (60, 90)), SIZES[1:3])
    # Deep enough for a black sky in both this world and the void one that lends the oracle its sky.
    assert "bedrock" in check("below", world, (0, 0), poses(3, 0, -17, 0, (4, 4, 4), (-90, -40)), SIZES[1:3])


def test_straight_along_the_axes():
    turns = [(0, 0), (90, 0), (180, 0), (-90, 0), (0, 90), (0, -90), (45, 0)]
    cameras = [Camera((-2.53, 6.41, 0.47), yaw, pitch) for yaw, pitch in turns]
    assert "stone" in check("axes", curiosities(), (0, 0), cameras)


def test_no_merged_face_is_lost_however_small_a_part_of_it_shows():
    """One lost tile is within the other tests' allowance. Rounding moves an edge, and never makes a blot."""
    world, rng = quiet_world(), np.random.default_rng(3)
    world.players[0].teleport((1000, 100, 0))
    for block in ["stone", "bricks", "stone_slab", "air"] * 25:
        corner, sides = rng.integers((-18, GROUND, -18), (12, 20, 12)), rng.integers(0, 12, 3)
        world.fill(corner, corner + sides * (np.arange(3) != rng.integers(3)), block)
    cameras = [
        each for each in poses(90, 0, 13, 0, (14, 9, 14), (-90, 90)) if world.block(each.position) == "air"
    ]
    oracle = RayCaster(world, 0, 0, 40)
    for at, camera in enumerate(cameras):
        size, far = [(37, 23), (64, 64), (131, 70)][at % 3], [24, 9][at % 2]
        wrong = differing(
            world.capture(size, camera=camera, view_distance=far), oracle.capture(size, camera, far)
        )
        assert not (wrong[1:, 1:] & wrong[1:, :-1] & wrong[:-1, 1:] & wrong[:-1, :-1]).any(), camera
        assert wrong.mean() < ALLOWED, camera
    assert len(cameras) > 60


@pytest.mark.parametrize("fault", ["half a degree", "a missing torch", "another block"])
def test_the_comparison_notices(fault):
    world, camera, size = quiet_world(), Camera((0.4, 6.3, 20.2), 10, 35), (64, 64)
    world.time = 18000
    world.set_block((0, GROUND, 24), "torch")
    expected = RayCaster(world, 0, 20, 17).capture(size, camera, 16)
    assert differing(world.capture(size, camera=camera, view_distance=16), expected).mean() < ALLOWED
    if fault == "half a degree":
        camera = dataclasses.replace(camera, yaw=10.5)
    else:
        world.set_block(*(((0, GROUND, 24), "air") if fault == "a missing torch" else ((0, 3, 23), "dirt")))
    assert differing(world.capture(size, camera=camera, view_distance=16), expected).mean() > ALLOWED
