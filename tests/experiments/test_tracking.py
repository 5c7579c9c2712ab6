import itertools
import math

import mattock
from mattock.experiments.tracking import TICKS_PER_MOMENT, Moment, plan_cameras


def flat_world():
    world = mattock.World(seed=0, terrain="flat")
    world.players[0].teleport((0.5, 4, 0.5), yaw=0, pitch=0)
    return world


def share_of_player(world, camera):
    labels = world.capture((160, 100), camera=camera).labels
    return (labels == world.label_names.index("player")).mean()


def test_the_camera_finds_the_one_gap_in_a_thicket():
    world = flat_world()
    world.fill((-12, 4, -12), (12, 14, 12), "oak_leaves")
    world.fill((0, 4, 0), (0, 5, 0), "air")
    world.fill((1, 4, -1), (8, 6, 1), "air")
    [camera] = plan_cameras([Moment.of(world)], aspect=1.6)
    assert camera.position[0] > 3
    assert 0.01 < share_of_player(world, camera) < 0.15


def test_a_walk_under_low_trees_stays_in_view_from_a_few_still_cameras():
    world = flat_world()
    world.fill((-12, 6, -12), (12, 7, 50), "oak_leaves")
    for x, z in itertools.product((-5, -2, 3), range(0, 50, 5)):
        world.fill((x, 4, z), (x, 5, z), "oak_log")
    start, moments = world.snapshot(), []
    for _ in range(40):
        world.step({"forward": 1}, ticks=TICKS_PER_MOMENT)
        moments.append(Moment.of(world))
    plan = plan_cameras(moments, aspect=1.6)
    assert 3 <= len(list(itertools.groupby(plan))) <= 7

    world.restore(start)
    for camera in plan:
        world.step({"forward": 1}, ticks=TICKS_PER_MOMENT)
        assert math.dist(camera.position, world.players[0].eye_position) > 2
        assert 0.002 < share_of_player(world, camera) < 0.15


def test_a_buried_player_is_filmed_through_their_own_eyes():
    world = flat_world()
    outside = Moment.of(world)
    world.fill((-12, 4, -12), (12, 14, 12), "stone")
    world.fill((0, 4, 0), (0, 5, 0), "air")
    buried = Moment.of(world)
    assert plan_cameras([buried], aspect=1.6) == [None]
    plan = plan_cameras([outside] * 10 + [buried] * 30, aspect=1.6)
    assert [camera is None for camera in plan] == [False] * 10 + [True] * 30
