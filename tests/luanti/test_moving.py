"""The expected figures are the defaults of the engine's `movement_*` settings, and Minetest Game's nodes."""

import numpy as np
import pytest
from luanti_engine import BLIND, hold

from mattock.engine.features import STATE_FEATURES

GROUND = 8.5


def heights(env, steps, **keys):
    return [hold(env, 1, **keys) and env.world.players[0].position[1] for _ in range(steps)]


@pytest.mark.parametrize(
    ("keys", "velocity"),
    [
        ({"FORWARD": 1}, (0, 0, 4)),
        ({"BACKWARD": 1}, (0, 0, -4)),
        ({"LEFT": 1}, (-4, 0, 0)),
        ({"FORWARD": 1, "RIGHT": 1}, (8**0.5, 0, 8**0.5)),
        ({"FORWARD": 1, "SNEAK": 1}, (0, 0, 1.35)),
    ],
)
def test_a_second_of_walking(env, keys, velocity):
    hold(env, 5, **keys)
    before = env.world.players[0].position
    hold(env, 20, **keys)
    assert np.subtract(env.world.players[0].position, before) == pytest.approx(velocity, abs=1e-6)


def test_the_mouse_turns_a_fifth_of_a_degree_for_each_pixel(env):
    env.step({"MOUSE": np.array([25, 50]) / 64})
    assert (env.world.players[0].yaw, env.world.players[0].pitch) == pytest.approx((355, 10))


def test_a_jump_clears_one_node_and_not_two(env):
    assert max(heights(env, 1, JUMP=1) + heights(env, 15)) - GROUND == pytest.approx(
        6.5**2 / 4 / 9.81, abs=0.01
    )
    env.world.fill((-1, 9, 2), (1, 9, 6), "default:stone")
    env.world.fill((-1, 10, 5), (1, 11, 5), "default:stone")
    hold(env, 60, FORWARD=1, JUMP=1)
    hold(env, 15)
    assert env.world.players[0].position == pytest.approx((0, GROUND + 1, 4.2))


def test_stairs_are_walked_up_from_their_low_side_only(env):
    env.world.set_block((0, 9, 2), "stairs:stair_stone", param2=0)
    env.world.set_block((0, 9, -2), "stairs:stair_stone", param2=0)
    assert {round(height - GROUND, 6) for height in heights(env, 12, FORWARD=1)} == {0, 0.5, 1}
    env.world.players[0].teleport((0, GROUND, 0))
    assert set(heights(env, 20, BACKWARD=1)) == {GROUND}


def test_a_sneaking_agent_keeps_to_its_ledge(env):
    env.world.fill((-2, 5, 1), (2, 8, 4), "air")
    assert min(heights(env, 40, FORWARD=1, SNEAK=1)) == pytest.approx(GROUND)
    assert min(heights(env, 20, FORWARD=1)) == pytest.approx(GROUND - 4)


def test_a_ladder_is_climbed_held_and_left_by(env):
    env.world.fill((0, 9, 1), (0, 14, 1), "default:stone")
    env.world.fill((0, 9, 0), (0, 14, 0), "default:ladder_wood", param2=4)
    assert heights(env, 20, JUMP=1)[-1] == pytest.approx(GROUND + 3)
    assert heights(env, 10)[-1] == pytest.approx(GROUND + 3)
    assert heights(env, 10, SNEAK=1)[-1] == pytest.approx(GROUND + 1.5)
    assert max(heights(env, 50, JUMP=1, FORWARD=1)) >= 14.5


def test_an_agent_sinks_swims_up_and_climbs_out(env):
    env.world.fill((-2, 3, -2), (2, 8, 2), "default:water_source")
    sinking = heights(env, 60)
    assert sinking[-21] - sinking[-1] == pytest.approx(1)
    assert env.step({})[0]["state"][STATE_FEATURES.index("in_fluid")] == 1
    hold(env, 60, JUMP=1, FORWARD=1)
    hold(env, 15)
    assert (
        env.world.players[0].position[1] == pytest.approx(GROUND) and env.world.players[0].position[2] > 2.5
    )


def test_water_breaks_a_fall_that_stone_does_not(env):
    player = env.world.players[0]
    player.teleport((0, GROUND + 10, 0))
    hold(env, 30)
    assert player.health == pytest.approx(20 - ((4 * 9.81 * 10) ** 0.5 - 14), abs=1)
    env.reset()
    env.world.fill((0, 5, 0), (0, 8, 0), "default:water_source")
    player.teleport((0, GROUND + 10, 0))
    hold(env, 80)
    assert player.health == 20


@pytest.mark.parametrize(("node", "seconds"), [("default:lava_source", 3), ("default:water_source", 58)])
def test_lava_and_drowning_end_the_episode(make, node, seconds):
    """Lava takes 8 points a second. Ten breaths, and then 20 points, go at one every two seconds."""
    env = make(**BLIND, frame_skip=20, max_ticks=2000)
    env.reset(seed=0)
    env.world.fill((0, 9, 0), (0, 11, 0), node)
    assert [env.step({})[2] for _ in range(seconds)] == [False] * (seconds - 1) + [True]
    assert [event.kind for event in env.last_events()] == ["die"]


def test_the_arena_has_walls(env):
    hold(env, 120, FORWARD=1)
    assert env.world.players[0].position[2] == pytest.approx(env.world.bounds[1][2] + 0.5 - 0.3)


def test_no_walk_ends_inside_a_node(env):
    rng, player = np.random.default_rng(0), env.world.players[0]
    rubble = {(x, y, z) for x, y, z in rng.integers((-4, 9, -4), (5, 12, 5), (50, 3)).tolist() if x or z}
    for cell in rubble:
        env.world.set_block(cell, "default:cobble")
    touched = 0
    for _ in range(800):
        pressed = dict(
            zip(("FORWARD", "JUMP", "SNEAK", "LEFT"), rng.random(4) < (0.9, 0.3, 0.1, 0.3), strict=True)
        )
        env.step(pressed | {"MOUSE": (rng.uniform(-0.5, 1), 0)})
        gaps = np.abs(np.array(list(rubble)) - player.position - (0, 0.85, 0)) - (0.8, 1.35, 0.8)
        assert gaps.max(axis=1).min() > -1e-6 and player.position[1] > GROUND - 1e-6
        touched += gaps.max(axis=1).min() < 1e-6
    assert touched > 50
