import dataclasses
import threading
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from scenes import GROUND, quiet_world

from mattock import Camera, InputError, Snapshot, World

HERE = (0, 5, 0)
BAD_POINTS = [
    *[
        (nan, 5, 0),
        (0, inf, 0),
        (0, 5, 1e18),
        (0, 5, 10**400),
        (0, 5),
        (0, 5, 0, 0),
        (0, "5", 0),
        (0, None, 0),
    ],
    *["abc", None, 5, {0, 1, 2}, np.zeros((3, 3)), np.array(5), (1j, 5, 0), iter(HERE)],
]
TAKE_A_POINT = {
    "block": lambda world, point: world.block(point),
    "blocks": lambda world, point: world.blocks(HERE, point),
    "set_block": lambda world, point: world.set_block(point, "stone"),
    "fill": lambda world, point: world.fill(HERE, point, "stone"),
    "light": lambda world, point: world.light(point),
    "teleport": lambda world, point: world.players[0].teleport(point, yaw=5),
    "look_at": lambda world, point: world.players[0].look_at(point),
    "velocity": lambda world, point: setattr(world.players[0], "velocity", point),
    "Camera": lambda world, point: Camera(point),
}
MISTAKES = [
    ("did you mean 'stone'", lambda world: world.set_block(HERE, "stoen")),
    ("did you mean 'oak_log'", lambda world: world.fill(HERE, HERE, "oak_lgo")),
    ("cannot be 'w'", lambda world: world.set_block(HERE, "oak_log[axis=w]")),
    ("name", lambda world: world.set_block(HERE, 3)),
    ("name", lambda world: world.set_block(HERE, ["stone"])),
    ("0 to 255", lambda world: world.set_block((0, 256, 0), "stone")),
    ("0 to 255", lambda world: world.fill((0, -1, 0), HERE, "stone")),
    ("limit", lambda world: world.fill((-1e6, 0, -1e6), (1e6, 255, 1e6), "stone")),
    ("limit", lambda world: world.blocks((0, -3e7, 0), (0, 3e7, 0))),
    ("finite", lambda world: world.surface_height(nan, 0)),
    ("30,000,000", lambda world: world.biome(0, 1e12)),
    ("time", lambda world: setattr(world, "time", -1)),
    ("did you mean 'forward'", lambda world: world.step({"jump": 1, "foward": 1})),
    ("unknown action key", lambda world: world.step({3: 1})),
    ("0 or 1", lambda world: world.step({"forward": 2})),
    ("0 or 1", lambda world: world.step({"forward": np.ones(2)})),
    ("0 or 1", lambda world: world.step({"hotbar.1": nan})),
    ("finite", lambda world: world.step({"camera": (nan, 0)})),
    ("pitch change, yaw change", lambda world: world.step({"camera": 3})),
    ("dict", lambda world: world.step("forward")),
    ("each of 1 players", lambda world: world.step([{}, {}])),
    ("ticks", lambda world: world.step(ticks=0)),
    ("ticks", lambda world: world.step(ticks=1.5)),
    ("width", lambda world: world.render((0, 64))),
    ("height", lambda world: world.capture((64, 4097))),
    ("width, height", lambda world: world.render(64)),
    ("view_distance", lambda world: world.render(view_distance=129)),
    ("view_distance", lambda world: world.render(view_distance=nan)),
    ("player", lambda world: world.render(player=1)),
    ("Camera", lambda world: world.render(camera=HERE)),
    ("yaw", lambda world: Camera(HERE, yaw=nan)),
    ("pitch", lambda world: Camera(HERE, pitch=91)),
    ("fov", lambda world: Camera(HERE, fov=180)),
    ("snapshot", lambda world: world.restore(b"saved")),
    ("2 players", lambda world: world.restore(quiet_world(players=2).snapshot())),
    ("damaged", lambda world: world.restore(Snapshot(b"", {}))),
    ("damaged", lambda world: world.restore(dataclasses.replace(world.snapshot(), core=b"short"))),
    ("damaged", lambda world: world.restore(Snapshot(world.snapshot().core, quiet_world().snapshot().pools))),
    ("did you mean 'iron_axe'", lambda world: world.players[0].give("iron_ax")),
    ("held", lambda world: world.players[0].give("air")),
    ("count", lambda world: world.players[0].give("dirt", 0)),
    ("count", lambda world: world.players[0].give("dirt", 10**9)),
    ("did you mean '#logs'", lambda world: world.players[0].inventory.count("#log")),
    ("slot", lambda world: world.players[0].inventory.uses_left(41)),
    ("slot", lambda world: world.players[0].inventory[41]),
    ("slot", lambda world: world.players[0].inventory["dirt"]),
    ("slot", lambda world: setattr(world.players[0], "selected_slot", 9)),
    ("pitch", lambda world: world.players[0].teleport(HERE, pitch=nan)),
    ("velocity", lambda world: setattr(world.players[0], "velocity", (0, 1e6, 0))),
    ("distance", lambda world: world.players[0].chase_camera(distance=inf)),
    ("seed", lambda world: World(seed=2**63)),
    ("seed", lambda world: World(seed="one")),
    ("did you mean 'flat'", lambda world: World(terrain="flta")),
    ("players", lambda world: World(players=0)),
    ("did you mean 'forest'", lambda world: World(biome="forrest")),
    ("no biomes", lambda world: World(terrain="flat", biome="forest")),
    ("simulation_distance", lambda world: World(simulation_distance=nan)),
]


@pytest.fixture
def world():
    world = quiet_world()
    world.set_block((3, GROUND, 3), "stone")
    return world


@pytest.mark.parametrize("call", TAKE_A_POINT.values(), ids=TAKE_A_POINT)
def test_bad_points(world, call):
    before = world.snapshot()
    for point in BAD_POINTS:
        with pytest.raises(InputError):
            call(world, point)
    assert world.snapshot() == before


@pytest.mark.parametrize(("message", "call"), MISTAKES, ids=[message for message, _ in MISTAKES])
def test_mistakes_are_named_and_change_nothing(world, message, call):
    before = world.snapshot()
    with pytest.raises(InputError, match=message):
        call(world)
    assert world.snapshot() == before


@pytest.mark.parametrize("sign", [1, -1])
def test_a_player_may_walk_and_look_past_the_last_coordinate(sign):
    world, edge = quiet_world(), sign * 30_000_000
    player = world.players[0]
    player.teleport((edge, GROUND, edge), yaw=-90 * sign, pitch=60)
    world.step({"forward": 1}, ticks=20)
    assert abs(player.position[0]) > abs(edge)
    assert world.label_names[world.capture((9, 9)).labels[4, 4]] == "grass_block"
    assert world.label_names.index("player") in world.capture((32, 32), camera=player.chase_camera()).labels


def test_any_kind_of_number_will_do(world):
    plain = world.render((16, 16), camera=Camera((0, 9, 0), 40, 30, 60))
    for number in np.float32, np.int8, np.uint8, np.array, Fraction:
        camera = Camera(np.array([0, 9, 0]), number(40), number(30), number(60))
        assert np.array_equal(world.render(np.array([16, 16]), camera=camera), plain)
    assert np.array_equal(world.render((16, 16), camera=Camera((0, 9, 0), 40 + 360 * 10**12, 30, 60)), plain)


def test_a_player_outlives_the_name_of_its_world():
    inventory = quiet_world().players[0].inventory
    others = [quiet_world() for _ in range(3)]
    for world in others:
        world.players[0].give("dirt")
    assert inventory.counts() == {}


def test_threads_may_share_a_world():
    world, frames = quiet_world("default"), {}
    cameras = [Camera((300 * index, 90, 0), 0, 40) for index in range(4)]

    def look(index):
        frames[index] = [
            world.render((32, 32), camera=cameras[index], view_distance=24 + 8 * far) for far in range(4)
        ]

    threads = [threading.Thread(target=look, args=[index]) for index in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for index, camera in enumerate(cameras):
        assert np.array_equal(frames[index][-1], world.render((32, 32), camera=camera, view_distance=48))
