import numpy as np
import pytest
from PIL import Image

import mattock
from mattock import InputError, StateError
from mattock.engine.features import STATE_FEATURES

FORWARD, RIGHT, DOWN = 1, 4, 6


def frames(actions, **options):
    env = mattock.make("treechop", size=(30, 20), **options)
    return [env.reset(seed=2)[0], *(env.step(action)[0] for action in actions)]


def test_the_observation_is_the_players_own_view():
    env = mattock.make("treechop", size=(30, 20), observe=("image", "depth", "labels", "blocks", "inventory"))
    env.reset(seed=2)
    seen = env.step(RIGHT)[0]
    frame = env.world.capture((30, 20), view_distance=32)
    assert all(np.array_equal(seen[name], layer) for name, layer in frame._asdict().items())
    feet = np.floor(env.world.players[0].position)
    around = env.world.blocks(feet - np.array([8, 6, 8]), feet + np.array([8, 6, 8]))
    assert np.array_equal(seen["blocks"], around.transpose(1, 2, 0))
    assert [env.world.item_names[item] for item in np.flatnonzero(seen["inventory"])] == ["iron_axe"]


def test_nearby_blocks_are_right_after_a_move_of_any_length():
    env, rng = mattock.make("treechop", observe=("blocks",)), np.random.default_rng(0)
    env.reset(seed=2)
    player, reach = env.world.players[0], np.array([8, 6, 8])
    start = np.array(player.position)
    for longest in [1] * 30 + [3] * 30 + [12] * 30:
        player.teleport(start + rng.integers(-longest, longest + 1, 3))
        seen, feet = env.step(0)[0]["blocks"], np.floor(player.position)
        assert np.array_equal(seen, env.world.blocks(feet - reach, feet + reach).transpose(1, 2, 0))


@pytest.mark.parametrize("copy", [True, False])
def test_nothing_leaves_the_observations_out_of_date(copy):
    envs = mattock.make_vec("treechop", 2, threads=1, observe=("blocks", "inventory"), copy=copy)
    rng, reach = np.random.default_rng(0), np.array([8, 6, 8])
    envs.reset(seed=0)
    episode = envs.snapshot(0)

    def near(world):
        return np.floor(world.players[0].position).astype(int) + rng.integers(-5, 6, 3)

    def swap_an_edit(world):
        """The world ends in the same place, and with as many changes, as when it was last observed."""
        saved = world.snapshot()
        world.fill(near(world), near(world), "glass")
        envs.step([0, 0])
        world.restore(saved)
        world.fill(near(world), near(world), "bricks")

    def recolour(world):
        """The second edit changes no light."""
        world.set_block(cell := near(world), "stone")
        envs.step([0, 0])
        world.set_block(cell, "dirt")

    deeds = [
        swap_an_edit,
        recolour,
        lambda world: world.command("/setblock ~2 ~3 ~ sand"),
        lambda world: world.command("/clear" if world.players[0].held_item else "/give @p stick 70"),
        lambda world: world.players[0].teleport(near(world)),
        lambda world: world.players[0].kill(),
        lambda world: envs.restore(episode, envs.worlds.index(world)),
        lambda world: envs.reset(options={"reset_mask": np.array([each is world for each in envs.worlds])}),
    ]
    for deed in rng.permutation(deeds * 5):
        deed(envs.worlds[rng.integers(2)])
        seen = envs.step(rng.integers(7, size=2))[0]
        for world, blocks, counts in zip(envs.worlds, seen["blocks"], seen["inventory"], strict=True):
            feet, carried = np.floor(world.players[0].position), world.players[0].inventory.counts()
            assert np.array_equal(blocks, world.blocks(feet - reach, feet + reach).transpose(1, 2, 0))
            assert {world.item_names[item]: counts[item] for item in np.flatnonzero(counts)} == carried
            blocks[:], counts[:] = 7, 7


def test_gray_is_pillows_gray():
    for colour, gray in zip(frames([RIGHT] * 2), frames([RIGHT] * 2, gray=True), strict=True):
        assert np.abs(np.asarray(Image.fromarray(colour).convert("L"), int) - gray[..., 0]).max() <= 1


@pytest.mark.parametrize("gray", [False, True])
def test_a_stack_runs_from_oldest_to_newest_and_starts_full(gray):
    single, stacked = frames([RIGHT] * 4, gray=gray), frames([RIGHT] * 4, gray=gray, frame_stack=3)
    padded = [single[0]] * 2 + single
    for count, stack in enumerate(stacked):
        assert np.array_equal(stack, np.concatenate(padded[count : count + 3], axis=2))


def test_frame_skip_holds_keys_and_shares_out_the_turn():
    assert np.array_equal(frames([FORWARD] * 3, frame_skip=4)[-1], frames([FORWARD] * 12)[-1])
    env = mattock.make("treechop", frame_skip=3, max_ticks=10, observe="state")
    env.reset(seed=0)
    yaw = env.world.players[0].yaw
    assert [env.step(RIGHT)[3] for _ in range(4)] == [False, False, False, True]
    assert env.world.tick == 10
    assert (env.world.players[0].yaw - yaw) % 360 == pytest.approx(10 * 15 / 3)


def test_discrete_actions_keep_to_the_scenarios_pitch_and_keys_do_not():
    for options, action, pitch in ({}, DOWN, 30), ({"actions": "keyboard"}, {"camera": (15, 0)}, 90):
        env = mattock.make("treechop", observe="state", **options)
        env.reset(seed=0)
        states = [env.step(action)[0]["state"] for _ in range(7)]
        assert states[-1][STATE_FEATURES.index("pitch")] == pytest.approx(pitch / 90)


@pytest.mark.parametrize(("locked", "dug"), [({}, False), ({"attack": 1}, True)])
def test_a_locked_key_overrides_the_action(locked, dug):
    env = mattock.make("treechop", actions="keyboard", locked=locked, frame_skip=40, observe="state")
    env.reset(seed=0)
    player = env.world.players[0]
    player.teleport(player.position, pitch=90)
    height = player.position[1]
    env.step({"attack": 0})
    assert (player.position[1] < height) == dug


def world_seeds(**options):
    envs = mattock.make_vec("treechop", 8, observe="state", **options)
    return [world.seed for seed in (0, None, None) for _ in [envs.reset(seed=seed)] for world in envs.worlds]


def test_worlds_are_fresh_or_from_the_pool_and_evaluation_has_its_own():
    assert len(set(world_seeds())) == 24
    assert set(world_seeds(world_pool=3)) == {0, 1, 2}
    assert max(world_seeds()) < 2**62 <= min(world_seeds(split="eval", world_pool=3))


def test_a_world_seed_fixes_the_whole_scene():
    env = mattock.make("treechop")
    first, second = (env.reset(seed=seed, options={"world_seed": 9})[0] for seed in (0, 1))
    assert env.world.seed == 9 and np.array_equal(first, second)


def test_a_slot_restores_into_other_slots_and_other_envs():
    envs, single = mattock.make_vec("treechop", 4, frame_stack=2), mattock.make("treechop", frame_stack=2)
    envs.reset(seed=0)
    for _ in range(9):
        before = envs.step([2, 3, 4, 1])[0]
    restored = envs.restore(envs.snapshot(0), [1, 3])
    assert np.array_equal(restored, before[[0, 0, 2, 0]])
    assert np.array_equal(single.restore(envs.snapshot(3)), before[0])
    after = envs.step([4, 4, 4, 4])[0]
    assert np.array_equal(after[[1, 3]], after[[0, 0]]) and np.array_equal(single.step(4)[0], after[0])
    with pytest.raises(InputError, match="another scenario"):
        mattock.make("TreechopShaped").restore(envs.snapshot(0))


def test_observations_are_copies_unless_asked():
    for copy in True, False:
        envs = mattock.make_vec("treechop", 2, copy=copy)
        assert np.shares_memory(envs.reset(seed=0)[0], envs.step([0, 0])[0]) != copy


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (0, 64)}, "width must be from 1 to 4,096"),
        ({"size": (64, 4097)}, "height must be from 1 to 4,096"),
        ({"size": 64}, r"size must be \(width, height\)"),
        ({"view_distance": 129}, "view_distance must be from 1 to 128"),
        ({"fov": float("nan")}, "fov must be a finite number"),
        ({"frame_skip": 0}, "frame_skip must be from 1"),
        ({"frameskip": 4}, "did you mean 'frame_skip'"),
        ({"observe": ["imag"]}, "did you mean 'image'"),
        ({"observe": []}, "observe must list"),
        ({"observe": ["task"]}, "no 'task' observation"),
        ({"locked": {"atack": 1}}, "did you mean 'attack'"),
        ({"actions": "keys"}, "keyboard"),
        ({"autoreset_mode": "never"}, "unknown autoreset_mode"),
        ({"num_envs": 10**7}, "GB of memory"),
        ({"num_envs": 2000, "size": (4096, 4096)}, "GB of memory"),
        ({"threads": 0}, "threads must be from 1"),
        ({"env": "Treechp-v0"}, "did you mean 'Treechop-v0'"),
        ({"env": "missing.py:Room"}, "there is no file"),
        ({"env": dict}, "not a subclass of mattock.Scenario"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        mattock.make_vec(**{"env": "treechop", **options})


@pytest.mark.parametrize(
    ("kind", "actions", "message"),
    [
        ("discrete", [1], r"shape \(2,\), not \(1,\)"),
        ("discrete", [1, 7], "from 0 to 6, not 7"),
        ("discrete", [-1, 0], "from 0 to 6, not -1"),
        ("discrete", [0.5, 1], "must be integers"),
        ("discrete", [[1], 1], "ragged"),
        ("discrete", {"forward": [1, 1]}, "actions='keyboard'"),
        ("keyboard", [1, 1], "must be a dict"),
        (
            "keyboard",
            {"forward": [1, 1], "camera": [[0, 0], [np.nan, 0]]},
            "camera must be within ±180, not nan",
        ),
        ("keyboard", {"camera": [0, 0]}, r"shape \(2, 2\)"),
        ("keyboard", {"jump": [0, 2]}, "jump must be 0 or 1, not 2"),
        ("keyboard", {"foward": [1, 1]}, "did you mean 'forward'"),
    ],
)
def test_a_bad_action_changes_nothing(kind, actions, message):
    envs = mattock.make_vec("treechop", 2, actions=kind, observe="state")
    envs.reset(seed=0)
    before = [world.snapshot() for world in envs.worlds]
    with pytest.raises(InputError, match=message):
        envs.step(actions)
    assert [world.snapshot() for world in envs.worlds] == before


@pytest.mark.parametrize(("make", "action"), [(mattock.make, 0), (mattock.make_vec, [0])])
def test_steps_out_of_turn(make, action):
    options = {"autoreset_mode": "disabled"} if make is mattock.make_vec else {}
    env = make("treechop", max_ticks=1, observe="state", **options)
    with pytest.raises(StateError, match="before reset"):
        env.step(action)
    env.reset()
    env.step(action)
    with pytest.raises(StateError, match="call reset"):
        env.step(action)
    env.close()
    env.close()
    with pytest.raises(StateError, match="closed"):
        env.step(action)
