"""What real clients draw."""

import math
import time
from contextlib import closing

import numpy as np
import pytest
from luanti_engine import BLIND, PLAIN, hold

import mattock
from mattock.luanti import installation, settings
from mattock.luanti.processes import Processes

WIDTH, HEIGHT = 75, 53


@pytest.fixture(scope="module")
def seeing_env():
    with closing(mattock.make("Luanti-v0", **PLAIN, size=(WIDTH, HEIGHT), fov=60, frame_stack=2)) as env:
        yield env


def red_in(frame):
    red, green, blue = frame[..., -3:].astype(int).transpose(2, 0, 1)
    return (red > 2 * green + 10) & (red > 2 * blue + 10)


def test_each_frame_shows_the_pose_after_its_own_step(seeing_env):
    """The edges of a red pillar must be where a pinhole camera puts them."""
    env, rng, player = seeing_env, np.random.default_rng(0), seeing_env.world.players[0]
    before, _ = env.reset(seed=0)
    env.world.fill((0, 9, 5), (0, 12, 5), "wool:red")
    focal = HEIGHT / 2 / math.tan(math.radians(30))
    for step in range(40):
        turn = (rng.uniform(-0.6, 0.6) + 0.04 * ((player.yaw + 180) % 360 - 180)) * (step % 3 > 0)
        frame, *_ = env.step({"MOUSE": (np.clip(turn, -1, 1), 0), "LEFT" if step // 5 % 2 else "RIGHT": 1})
        (x, _, z), yaw = player.position, math.radians(player.yaw)
        bearings = [math.atan2(east - x, north - z) + yaw for east in (-0.5, 0.5) for north in (4.5, 5.5)]
        edges = WIDTH / 2 + focal * np.tan(bearings)
        columns = np.flatnonzero(red_in(frame)[HEIGHT // 2])
        assert (columns[0], columns[-1] + 1) == pytest.approx((edges.min(), edges.max()), abs=0.6)
        assert np.array_equal(frame[..., :3], before[..., 3:])
        before = frame


def test_each_frame_shows_the_nodes_after_its_own_step(seeing_env):
    env = seeing_env
    env.reset(seed=0)
    env.world.set_block((0, 10, 3), "default:stone")
    env.world.players[0].give("wool:red")
    seen = []
    for _ in range(4):
        for keys in [{"PLACE": 1}, *[{"DIG": 1}] * 14, *[{}] * 3]:
            frame, *_ = env.step(keys)
            seen.append(red_in(frame).any())
            assert seen[-1] == (env.world.block((0, 10, 2)) == "wool:red")
    assert np.count_nonzero(np.diff(seen)) == 7


def test_a_reset_shows_the_map_as_it_was(seeing_env):
    first, _ = seeing_env.reset(seed=0)
    seeing_env.world.fill((-5, 9, 3), (5, 30, 9), "wool:red")
    assert red_in(seeing_env.step({})[0]).mean() > 0.5
    again, _ = seeing_env.reset(seed=0)
    assert np.array_equal(again, first)


def test_agents_see_each_other_and_not_themselves(make):
    game = make(mattock.parallel_env, players=2, **PLAIN, gray=True)
    game.reset(seed=0)
    still = {agent: {} for agent in game.agents}
    game.world.players[1].teleport((0, 8.5, -3), yaw=180)
    alone = game.step(still)[0]["player_0"][..., 0].astype(int)
    assert alone[:24].min() > 120  # all sky
    for x, side in (-1.5, slice(0, 32)), (1.5, slice(32, 64)):
        game.world.players[1].teleport((x, 8.5, 3), yaw=180)
        differs = np.abs(game.step(still)[0]["player_0"][..., 0] - alone) > 20
        assert 40 < differs[:, side].sum() == differs.sum()


def test_a_person_joins_with_an_ordinary_client(make, write):
    mod = write(
        "census.lua",
        """minetest.register_globalstep(function()
            for _, player in ipairs(minetest.get_connected_players()) do
                INFO = INFO .. player:get_player_name() .. " "
            end
        end)""",
    )
    env = make(**BLIND, mods=mod, guests=True)
    env.reset(seed=0)
    with closing(Processes()) as desk:
        conf = settings.write_offline_conf(
            desk.folder / "conf", {"screen_w": 160, "screen_h": 120, "enable_sound": False}
        )
        host, port = env.world.address
        client = [installation.CLIENT.require(), "--config", conf, "--address", host, "--port", str(port)]
        desk.start(
            "guest", ["xvfb-run", "-a", *client, "--name", "guest", "--go"], {"TMPDIR": str(desk.folder)}
        )
        deadline = time.monotonic() + 60
        while "guest [127.0.0.1] joins game" not in env.world.log:  # and nothing steps meanwhile
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert env.step({})[4]["minetest_info"] == "player_0 guest "
        assert hold(env, 3, FORWARD=1) == [0, 0, 0]
