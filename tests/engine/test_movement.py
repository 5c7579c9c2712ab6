import numpy as np
import pytest
from scenes import GROUND, facts, quiet_world

TRACES = facts("movement")["traces"]


@pytest.mark.parametrize("trace", TRACES, ids=[trace["name"] for trace in TRACES])
def test_trace(trace):
    world = quiet_world("void")
    for box in trace["scene"]:
        world.fill(box["from"], box["to"], box["block"])
    player, start, path = world.players[0], trace["start"], []
    player.teleport(start["pos"], yaw=start["yaw"], pitch=0)
    assert player.velocity == pytest.approx(start["vel"])
    assert player.on_ground == start["on_ground"]
    for held in trace["inputs"]:
        for _ in range(held["ticks"]):
            world.step(dict.fromkeys(held["keys"], 1))
            path.append((*player.position, player.on_ground))
    errors = np.abs(np.array(path) - trace["trace"])
    print(f"{trace['name']}: worst error {errors[:, :3].max():.7f}")
    if any(box["block"] in ("water", "lava") for box in trace["scene"]):
        assert errors[:, :3].max() < 0.1
    else:
        assert errors.max() < 0.001


@pytest.mark.parametrize(
    ("keys", "speed"),
    [("forward", 4.317), ("forward left", 4.405), ("forward sprint", 5.612), ("forward sneak", 1.295)],
)
def test_speeds_hold_far_from_the_origin(keys, speed):
    world, action = quiet_world(), dict.fromkeys(keys.split(), 1)
    player = world.players[0]
    player.teleport((29_000_000.5, GROUND, -29_000_000.5), yaw=37)
    world.step(action, ticks=40)
    start = np.array(player.position)
    world.step(action, ticks=20)
    assert np.linalg.norm(player.position - start) == pytest.approx(speed, abs=0.002)


def test_a_fence_is_too_high_to_jump():
    world = quiet_world()
    world.fill((-3, GROUND, 2), (3, GROUND, 2), "oak_fence[east=true,west=true]")
    world.step({"forward": 1, "jump": 1, "sprint": 1}, ticks=60)
    assert world.players[0].position[2] == pytest.approx(2 + 6 / 16 - 0.3)


def test_stairs_are_climbed_without_jumping():
    world = quiet_world()
    for step in range(4):
        world.set_block((0, GROUND + step, 2 + step), "oak_stairs[facing=south]")
    world.fill((0, GROUND + 3, 6), (0, GROUND + 3, 20), "stone")
    world.step({"forward": 1}, ticks=50)
    assert world.players[0].position[1] == GROUND + 4


def test_a_long_fall_stops_on_a_thin_floor():
    world = quiet_world("void")
    world.set_block((0, 5, 0), "oak_trapdoor")
    world.players[0].teleport((0.5, 1000, 0.5))
    heights = []
    while not world.players[0].on_ground and len(heights) < 400:
        world.step()
        heights.append(world.players[0].position[1])
    assert heights[-1] == 5 + 3 / 16


def test_a_sneaking_player_stays_down_under_a_low_ceiling():
    world = quiet_world()
    player = world.players[0]
    world.fill((0, GROUND + 1, 1), (0, GROUND + 1, 3), "oak_slab[type=top]")
    world.step({"forward": 1}, ticks=10)
    assert player.position[2] == pytest.approx(0.7)
    world.step({"forward": 1, "sneak": 1}, ticks=20)
    world.step(ticks=5)
    assert player.eye_position[1] == pytest.approx(GROUND + 1.27)
    world.step({"forward": 1}, ticks=60)
    assert player.eye_position[1] == pytest.approx(GROUND + 1.62)


def test_the_camera_wraps_in_yaw_and_stops_in_pitch():
    world = quiet_world()
    world.step({"camera": (120, 200)}, ticks=4)
    assert (world.players[0].pitch, world.players[0].yaw) == (90, -160)


def test_a_ladder_is_climbed_held_and_slid_down_unhurt():
    world = quiet_world()
    player = world.players[0]
    world.fill((0, GROUND, 1), (0, 30, 1), "stone")
    world.fill((0, GROUND, 0), (0, 30, 0), "ladder[facing=north]")

    def speed(action, ticks):
        assert world.step(action, ticks=ticks) == []
        start = player.position[1]
        world.step(action)
        return player.position[1] - start

    assert speed({"forward": 1}, 100) == pytest.approx((0.2 - 0.08) * 0.98)
    assert speed({"sneak": 1}, 10) == 0
    assert speed({}, 10) == pytest.approx(-0.15)
    assert (speed({}, 100), player.position[1]) == (0, GROUND)


@pytest.mark.parametrize(
    ("key", "east", "south"),
    [("movenorth", 0, -1), ("movesouth", 0, 1), ("moveeast", 1, 0), ("movewest", -1, 0)],
)
@pytest.mark.parametrize("ticks", [1, 5])
def test_a_hop_is_one_block_a_step(key, east, south, ticks):
    world = quiet_world("flat")
    world.players[0].teleport((0.5, GROUND, 0.5), yaw=33)
    world.step({key: 1}, ticks=ticks)
    assert world.players[0].position == (0.5 + east, GROUND, 0.5 + south)


@pytest.mark.parametrize(
    ("height", "block", "x", "rise"), [(0, "stone", 0.5, 0), (1, "stone", 0.5, 0), (-1, "air", 1.5, -1)]
)
def test_a_hop_stops_at_a_wall_and_drops_into_a_hole(height, block, x, rise):
    world = quiet_world("flat")
    world.players[0].teleport((0.5, GROUND, 0.5))
    world.set_block((1, GROUND + height, 0), block)
    world.step({"moveeast": 1})
    assert world.players[0].position == (x, GROUND + rise, 0.5)
