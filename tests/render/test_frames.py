import numpy as np
import pytest
from scenes import GROUND, quiet_world

from mattock import Camera

SIZE = (65, 65)
MIDDLE = (32, 32)


def names(world, frame):
    return {world.label_names[label] for label in np.unique(frame.labels)}


def same(a, b):
    return all(np.array_equal(mine, theirs) for mine, theirs in zip(a, b, strict=True))


@pytest.mark.parametrize("offset", [0, 1_000_000])
@pytest.mark.parametrize(
    ("eye", "yaw", "pitch"),
    [
        ((0, 24.5, 8.5), -90, 0),
        ((16, 24.5, 8.5), 90, 0),
        ((8.5, 24.5, 0), 0, 0),
        ((8.5, 24.5, 16), 180, 0),
        ((8.5, 16, 8.5), 0, -90),
        ((8.5, 32, 8.5), 0, 90),
        ((0, 24, 8), -90, 0),
        ((16, 24, 8), 90, 0),
        ((8, 32, 8), 0, 90),
    ],
)
def test_an_eye_on_a_walls_plane_does_not_see_through(eye, yaw, pitch, offset):
    world = quiet_world("void")
    world.fill((offset, 16, 0), (offset + 15, 31, 15), "stone")
    frame = world.capture(SIZE, camera=Camera((eye[0] + offset, *eye[1:]), yaw, pitch))
    assert names(world, frame) == {"stone"}
    assert frame.depth.max() < 0.01


@pytest.mark.parametrize(
    ("eye", "yaw", "pitch"),
    [((0, 6, 0.5), 90, 0), ((0, 6, 0), 45, 0), ((0, 5, 0), 45, 45), ((3, 5, 0), 0, 60)],
)
def test_an_eye_in_a_rooms_corner_sees_only_the_room(eye, yaw, pitch):
    world = quiet_world("void")
    world.fill((-1, 4, -1), (3, 8, 3), "stone")
    world.fill((0, 5, 0), (2, 7, 2), "air")
    for turn in range(0, 360, 90):
        assert names(world, world.capture(SIZE, camera=Camera(eye, yaw + turn, pitch))) == {"stone"}


@pytest.mark.parametrize(("block", "y"), [("oak_slab", 4.5), ("oak_slab[type=top]", 4.5)])
def test_an_eye_on_a_slab_does_not_see_through(block, y):
    world = quiet_world("void")
    world.fill((-2, 4, -2), (2, 4, 2), block)
    camera = Camera((0.5, y, 0.5), 0, -90 if "top" in block else 90)
    assert names(world, world.capture(SIZE, camera=camera)) == {"oak_slab"}


def test_depth_is_along_the_cameras_axis_and_east_is_on_the_left_when_facing_south():
    world = quiet_world("void")
    world.fill((-20, 0, 10), (-1, 40, 10), "stone")
    world.fill((0, 0, 10), (20, 40, 10), "bricks")
    frame = world.capture((64, 48), camera=Camera((0, 20.3, 2.7)))
    assert frame.image.shape == (48, 64, 3)
    assert frame.depth == pytest.approx(np.full((48, 64), 7.3), rel=1e-5)
    assert (frame.labels[:, :32] == world.label_names.index("bricks")).all()
    assert (frame.labels[:, 32:] == world.label_names.index("stone")).all()


def test_cracks_grow_on_the_block_and_vanish_on_letting_go():
    world = quiet_world()
    world.set_block((0, 5, 2), "stone")
    before, counts = world.capture(SIZE), []
    on_stone = before.labels == world.label_names.index("stone")
    for _ in range(3):
        world.step({"attack": 1}, ticks=45)
        frame = world.capture(SIZE)
        counts.append((frame.image != before.image).any(axis=2)[on_stone].sum())
        assert (frame.labels == before.labels).mean() > 0.995
    assert 0 < counts[0] < counts[1] < counts[2]
    world.step()
    assert np.array_equal(world.render(SIZE)[on_stone], before.image[on_stone])


def test_cracks_go_with_their_block():
    world = quiet_world()
    world.set_block((0, 5, 2), "stone")
    world.step({"attack": 1}, ticks=100)
    world.set_block((0, 5, 2), "air")
    assert names(world, world.capture(SIZE)) == {"air", "grass_block"}


@pytest.mark.parametrize("item", ["stone", "iron_axe"])
def test_a_dropped_item_shows_unless_it_is_behind_a_wall(item):
    world = quiet_world()
    world.players[0].give(item)
    world.players[0].teleport((0.5, GROUND, 0.5), pitch=10)
    assert "item" not in names(world, world.capture((160, 160)))
    world.step({"drop": 1}, ticks=30)
    assert "item" in names(world, world.capture((160, 160)))
    world.fill((-3, GROUND, 1), (3, 8, 1), "stone")
    assert "item" not in names(world, world.capture((160, 160)))


def test_players_see_each_other_and_not_themselves():
    world = quiet_world(players=2)
    world.players[1].teleport((0.5, GROUND, 4.5))
    frame = world.capture(SIZE)
    assert world.label_names[frame.labels[MIDDLE]] == "player"
    assert 3.6 < frame.depth[MIDDLE] < 4
    rows = (frame.labels == frame.labels[MIDDLE]).any(axis=1).sum()
    assert rows == pytest.approx(1.8 / 3.85 * 32.5 / np.tan(np.radians(35)), abs=2.5)
    assert "player" not in names(world, world.capture(SIZE, player=1))
    assert "player" in names(world, world.capture(SIZE, camera=world.players[1].chase_camera(distance=2)))


def test_the_chase_camera_stays_out_of_walls():
    world = quiet_world()
    world.fill((-5, GROUND, -2), (5, 12, -2), "stone")
    assert -1 < world.players[0].chase_camera().position[2] < 0


@pytest.mark.parametrize("y", [-30_000_000, -500, 500, 30_000_000])
def test_far_above_and_below_there_is_only_sky(y):
    world = quiet_world("default")
    frame = world.capture(SIZE, camera=Camera((0, y, 0), 0, 90 if y > 0 else -90), view_distance=128)
    assert names(world, frame) == {"air"}
    assert (frame.depth == 128).all()


@pytest.mark.parametrize("size", [(4096, 1), (1, 4096), (2, 3), (17, 5)])
@pytest.mark.parametrize("fov", [5, 150])
def test_extreme_lenses(size, fov):
    world = quiet_world()
    frame = world.capture(size, camera=Camera((20.3, 9, 0.4), 0, 90, fov))
    assert frame.depth[size[1] // 2, size[0] // 2] == pytest.approx(5, rel=1e-3)


def test_the_inside_of_foliage_shows_after_it_was_drawn_from_afar():
    world, inside = quiet_world("void"), Camera((8.3, 24.4, 8.2), 20, 10)
    world.fill((-1, 15, -1), (16, 32, 16), "oak_leaves")
    expected = world.capture(SIZE, camera=inside)
    assert names(world, expected) == {"oak_leaves"}
    for yaw in range(0, 360, 45):
        for distance in 12, 20, 40:
            world.clear_cache()
            x, z = 8 + distance * np.sin(np.radians(yaw)), 8 - distance * np.cos(np.radians(yaw))
            world.capture((16, 8), camera=Camera((x, 24, z), yaw))
            assert same(world.capture(SIZE, camera=inside), expected)
