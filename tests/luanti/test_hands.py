"""Dig times are those in Minetest Game's tool definitions, halved for a tool of level 2."""

import numpy as np
import pytest
from luanti_engine import hold

import mattock

AHEAD = (0, 10, 2)  # at the height of the eyes


@pytest.mark.parametrize(
    ("tool", "node", "seconds"),
    [
        (None, "default:tree", 3.5),
        ("default:axe_steel", "default:tree", 1.4 / 2),
        ("default:axe_steel", "default:dirt", 0.7),
    ],
)
def test_digging_takes_the_games_time(env, tool, node, seconds):
    player = env.world.players[0]
    env.world.set_block(AHEAD, node)
    if tool:
        player.give(tool)
    assert player.target == AHEAD
    hold(env, round(20 * seconds) - 1, DIG=1)
    assert env.world.block(AHEAD) == node
    observation, *_ = env.step({"DIG": 1})
    assert env.world.block(AHEAD) == "air" and player.inventory[node] == 1
    assert observation["inventory"][env.world.item_names.index(node)] == 1
    assert [event[:3] for event in env.last_events()] == [("break", 0, node)]


def test_stone_needs_a_pick_and_a_release_loses_the_progress(env):
    env.world.set_block(AHEAD, "default:stone")
    hold(env, 100, DIG=1)
    env.world.players[0].give("default:pick_steel")
    hold(env, 7, DIG=1), hold(env, 1), hold(env, 7, DIG=1)
    assert env.world.block(AHEAD) == "default:stone"
    hold(env, 1, DIG=1)
    assert env.world.block(AHEAD) == "air"


def test_placing_stops_short_of_the_agent(env):
    env.world.set_block((0, 10, 3), "default:stone")
    env.world.players[0].give("default:wood", 5)
    hold(env, 30, PLACE=1)
    assert [env.world.block((0, 10, z)) for z in range(3)] == ["air", "default:wood", "default:wood"]
    assert env.world.players[0].inventory == {"default:wood": 3}


def test_a_click_opens_a_trapdoor(env):
    env.world.set_block((0, 9, 1), "doors:trapdoor")
    env.world.players[0].teleport((0, 8.5, 0), pitch=55)
    hold(env, 1, PLACE=1)
    assert env.world.block((0, 9, 1)) == "doors:trapdoor_open"


def test_the_hotbar_and_the_rows_behind_it(env):
    player = env.world.players[0]
    player.give("default:dirt", 99 * 8)
    player.give("default:glass")
    chosen = [
        hold(env, 1, **{key: 1}) and player.selected_slot for key in ("HOTBAR_PREV", "HOTBAR_NEXT", "SLOT_3")
    ]
    assert chosen == [7, 0, 2]
    hold(env, 1, INVENTORY=1, SLOT_1=1)
    assert player.slots[:2] == [("default:glass", 1), ("", 0)]
    hold(env, 1, DROP=1)
    assert player.inventory == {"default:dirt": 99 * 8}


def test_nearby_nodes_have_the_axes_of_mattocks_own_engine(env):
    env.world.set_block((3, 11, 5), "default:mese")  # 3 east, 2 up and 5 north
    blocks = env.step({})[0]["blocks"]
    assert np.argwhere(blocks == env.world.node_names.index("default:mese")).tolist() == [
        [6 + 2, 8 - 5, 8 + 3]
    ]
    assert {env.world.node_names[at] for at in blocks[:6].flat} == {"default:stone"}


def test_beyond_the_arena_there_is_nothing_to_see(env):
    top = env.world.bounds[1][1]
    env.world.set_block((0, top, 0), "default:mese")
    env.world.players[0].teleport((0, top + 0.49999999, 0))
    column = [env.world.node_names[at] for at in env.step({"JUMP": 1})[0]["blocks"][:, 8, 8]]
    assert column == ["air"] * 5 + ["default:mese"] + ["ignore"] * 7


def test_the_state_is_that_of_mattocks_own_engine(env, make):
    class Field(mattock.Scenario):
        terrain = "flat"

        def build(self, world, rng):
            world.players[0].teleport((0.75, 4, 0.3), yaw=150, pitch=20)

    ours = make(name=Field, observe="state").reset(seed=0)[0]["state"]
    env.world.players[0].teleport((0.25, 8.5, 0.2), yaw=30, pitch=20)
    assert env.step({})[0]["state"][:6] == pytest.approx(ours[:6], abs=1e-5)


def test_a_reset_restores_the_map_and_the_agent(env):
    first, _ = env.reset(seed=0)
    env.world.fill((-3, 5, -3), (3, 12, 3), "default:chest")
    env.world.players[0].give("default:apple")
    hold(env, 5, SLOT_2=1)
    again, _ = env.reset(seed=0)
    assert all(np.array_equal(first[key], again[key]) for key in first)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda env: env.step(3), "actions='discrete'"),
        (lambda env: env.step({"dig": 1}), "did you mean 'DIG'"),
        (lambda env: env.step({"DIG": 2}), "DIG must be 0 or 1"),
        (lambda env: env.step({"MOUSE": (np.nan, 0)}), "MOUSE must be from -1 to 1"),
        (lambda env: env.world.set_block((0, 9, 0), "tree"), "default:tree"),
        (lambda env: env.world.block((0, 9, 500)), "outside the arena"),
        (lambda env: env.world.players[0].give("default:axe_steel", 33), "no room for 1 of"),
    ],
)
def test_a_mistake_is_named_and_the_episode_goes_on(env, mistake, message):
    with pytest.raises(mattock.InputError, match=message):
        mistake(env)
    hold(env, 5, FORWARD=1)
    assert env.world.players[0].position[2] > 0.5
