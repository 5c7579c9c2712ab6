"""Python agents that join a hosted game, and policies that the host runs itself."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import ClassVar

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from raw_page import RawPage

import mattock
from mattock.envs.registry import SCENARIOS
from mattock.experiments.hosting import host
from mattock.policy import RandomPolicy
from mattock.recording import Recording


@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("treechop", {"frame_skip": 4, "frame_stack": 3, "gray": True, "max_ticks": 202}),
        ("survival", {"frame_skip": 2, "actions": "keyboard", "locked": {"jump": 1}, "max_ticks": 100}),
        ("tasks", {"frame_skip": 4, "scenario_options": {"tasks": "craft_torch"}, "max_ticks": 400}),
    ],
)
def test_in_lockstep_a_remote_env_is_the_local_one(play, env, options):
    with closing(mattock.connect(play(env, env_options=options, lockstep=True).url)) as remote:
        local = mattock.make(env, **options)
        assert (remote.observation_space, remote.action_space) == (
            local.observation_space,
            local.action_space,
        )
        local.action_space.seed(0)
        for seed in 7, None:
            assert data_equivalence(remote.reset(seed=seed)[0], local.reset(seed=seed)[0], exact=True)
            is_over = False
            while not is_over:
                action = local.action_space.sample()
                (*theirs, their_info), (*ours, info) = remote.step(action), local.step(action)
                assert data_equivalence(theirs[0], ours[0], exact=True)
                assert [*theirs[1:], their_info["score"]] == pytest.approx([*ours[1:], info["score"]])
                is_over = ours[2] or ours[3]


def test_gymnasium_accepts_it_and_mistakes_keep_the_connection(play):
    url = play("treechop", lockstep=True).url
    with closing(mattock.connect(url, name="Ada")) as env:
        with pytest.raises(mattock.InputError, match="reset"):
            env.step(0)
        check_env(env, skip_render_check=True, skip_close_check=True)
        env.reset()
        for action in 7, -1, 1.5, None, "forward", {"forward": 1}, [[1], 2]:
            with pytest.raises(mattock.InputError, match="actions"):
                env.step(action)
        assert env.step(1)[4]["tick"] == 1
        with pytest.raises(mattock.StateError, match="No seat is free"):
            mattock.connect(url)
    for wrong in url[:-3], "hello", "":
        with pytest.raises(mattock.InputError, match="whole address"):
            mattock.connect(wrong)


def test_lockstep_waits_for_all_and_drops_a_silent_one(play):
    url = play("commons", players=2, lockstep=True, timeout=1.5).url

    def steps(env, count):
        return [env.step(1)[4]["tick"] for _ in range(count)]

    with closing(mattock.connect(url, seat=1)) as quick, ThreadPoolExecutor() as pool:
        quick.reset()
        ticks = pool.submit(steps, quick, 6)
        time.sleep(0.3)
        with closing(mattock.connect(url)) as slow:
            assert (slow.seat, slow.reset()[1]["tick"]) == (0, 0)
            assert steps(slow, 3) == [1, 2, 3]
            silent_since = time.monotonic()
            assert ticks.result(20) == [1, 2, 3, 4, 5, 6]
            assert time.monotonic() - silent_since > 1.4
            with pytest.raises(mattock.StateError, match=r"Dropped after 1\.5 seconds"):
                slow.step(1)


def test_in_real_time_a_slow_programs_action_is_held_and_its_reward_kept(play, tmp_path):
    (tmp_path / "walk.py").write_text(
        "import mattock\nclass Walk(mattock.Scenario):\n"
        "    terrain, max_ticks, reward = 'flat', 40, mattock.tasks.Ticks()\n"
    )
    hosted = play("walk.py:Walk")
    with closing(mattock.connect(hosted.url)) as env:
        env.reset(seed=0)
        first = env.step(env.action_names.index("forward"))
        start = hosted.session.game.world.players[0].position
        time.sleep(0.5)
        assert hosted.session.game.world.players[0].position[2] > start[2] + 0.5
        second = env.step(0)
        assert second[1] == second[4]["tick"] - first[4]["tick"] > 5
        time.sleep(2.2)
        last = env.step(0)
        assert last[3] and first[1] + second[1] + last[1] == 40
        assert env.reset()[1]["tick"] == 0


def test_a_hosted_policy_plays_the_evaluations_episode(play):
    options = {"max_ticks": 200}
    hosted = play("treechop", ["scripted"], env_options=options, seed=3)
    with RawPage(hosted.url) as page:
        for what in "faster", "faster", "faster":
            page.send("control", what=what)
        score = page.until(lambda status: status["tick"] == 200)["score"]
    assert (
        score == mattock.evaluate("scripted", "treechop", episodes=1, seed=3, env_options=options).score > 0
    )


@pytest.mark.parametrize("env", SCENARIOS)
def test_a_person_can_play_beside_an_agent_in_every_env(play, env):
    # Walls keep the random agent out of the lava until the recording has begun.
    walled = {"scenario_options": {"drawing": f"{'#' * 51}\n#S{'.' * 48}E\n{'#' * 51}"}}
    options = walled if "LavaMaze" in env else {}
    hosted = play(env, ["random"], players=2, size=(64, 64), view_distance=16, env_options=options)
    with RawPage(hosted.url) as page:
        for what in "hand_over", "record":
            page.send("control", what=what)
        page.send("keys", held=["forward"])
        status = page.until(lambda status: (status["recording"] or 0) > 3)
        page.send("control", what="record")
        page.until(lambda status: status["recording"] is None)
    assert [seat["controller"] for seat in status["seats"]] == ["human", "agent"] and status["goal"]
    parts = [Recording("recordings/episode_000000", seat) for seat in (0, 1)]
    assert [part.controllers[-1] for part in parts] == ["human", "agent"] and parts[0].env == env
    bags = [list(player.inventory) for player in hosted.session.game.world.players]
    assert any(bags[0]) == any(bags[1])


def test_record_keeps_the_evaluations_episodes():
    options = {"max_ticks": 120}
    paths = mattock.record_episodes(
        "scripted",
        "out",
        "treechop",
        env_options=options,
        episodes=2,
        seed=5,
        view_size=(96, 64),
        lossless=True,
    )
    result = mattock.evaluate("scripted", "treechop", episodes=2, seed=5, env_options=options)
    recordings = [Recording(path) for path in paths]
    assert [each.rewards.sum() for each in recordings] == [each.score for each in result.episodes]
    env, recording = mattock.make(recordings[1].env, **recordings[1].options), recordings[1]
    images = [
        env.reset(seed=recording.seed)[0]["blocks"],
        *(env.step(each)[0]["blocks"] for each in recording.actions),
    ]
    assert np.array_equal(images, recording.observations()["blocks"]) and recording.frame(0).shape == (
        64,
        96,
        3,
    )


@pytest.mark.parametrize("env", ["treechop", None])
def test_policies_that_observe_different_things_share_a_world(play, env):
    mattock.train("treechop", "run", mattock.Budget(steps=1), threads=1)
    with RawPage(play(env, ["random", "scripted", "run"], players=3).url, "spectator") as page:
        page.until(lambda status: status["tick"] > 8)
        for seat, names in enumerate([["image"], ["blocks", "state"], ["image"]]):
            page.send("follow", seat=seat)
            panel = page.until(lambda status, seat=seat: status["you"]["following"] == seat)["policy"]
            assert [each["name"] for each in panel["inputs"]] == names


def test_policies_must_agree_on_their_other_options(play):
    class Hasty(RandomPolicy):
        env_options: ClassVar = {"frame_skip": 2}

    assert play("duel", ["random", Hasty]).session.game.options.frame_skip == 2
    with pytest.raises(mattock.InputError, match="--set frame_skip"):
        play("duel", ["scripted", Hasty])
    assert play("duel", ["scripted", Hasty], env_options={"frame_skip": 3}).session.game.seats == 2


def test_guests_start_beside_the_first_player_on_safe_ground(play):
    world = mattock.World(terrain="flat")
    world.fill((-1, 3, -9), (-1, 3, 9), "lava")
    world.fill((1, 4, -9), (1, 5, 9), "stone")
    world.fill((0, 4, -3), (0, 5, -3), "stone")
    world.players[0].teleport((0.5, 4, 0.5), yaw=0)
    world.save("lane.world")
    players = play("lane.world", players=4).session.game.world.players
    assert [player.position for player in players] == [(0.5, 4, z) for z in (0.5, 1.5, -0.5, 2.5)]
    assert len({each.position for each in play("treechop", players=3).session.game.world.players}) == 3
    world.players[0].teleport((20.5, 4, 0.5), yaw=0)
    world.save("field.world")
    players = play("field.world", players=3).session.game.world.players
    assert [player.position for player in players] == [(x, 4, 0.5) for x in (20.5, 21.5, 19.5)]


def test_in_lockstep_each_player_has_the_whole_timeout(play):
    url = play("commons", ["random"], players=2, lockstep=True, timeout=2).url
    with closing(mattock.connect(url)) as silent:
        silent.reset()
        time.sleep(1.2)
        with closing(mattock.connect(url)) as newcomer:
            time.sleep(1.2)
            newcomer.reset()
            assert newcomer.step(0)[4]["tick"] == 4


def test_in_lockstep_a_reset_is_an_answer(play):
    with closing(mattock.connect(play("treechop", lockstep=True, timeout=1).url)) as env:
        for seed in range(8):
            assert env.reset(seed=seed)[1]["tick"] == 0
            time.sleep(0.2)


def test_a_call_after_an_interrupted_one_gets_its_own_reply(play, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with closing(mattock.connect(play("treechop", lockstep=True).url)) as env:
        env.reset()
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("websockets.sync.client.ClientConnection.recv", interrupt)
            env.step(0)
        assert [env.step(0)[4]["tick"], env.reset()[1]["tick"]] == [2, 0]


def test_a_scenario_that_fails_at_a_reset_ends_the_game(tmp_path):
    (tmp_path / "once.py").write_text(
        "import mattock\nclass Once(mattock.Scenario):\n    items = ['torhc', 'torch']\n"
        "    def build(self, world, rng):\n        world.players[0].give(self.items.pop())\n"
    )
    with host("once.py:Once", port=0, size=(64, 64)) as hosted, ThreadPoolExecutor() as pool:
        running = pool.submit(hosted.session.run)
        with closing(mattock.connect(hosted.url)) as env:
            try:
                with pytest.raises(mattock.StateError, match="has ended"):
                    pool.submit(env.reset, seed=1).result(10)
            finally:
                hosted.session.stop()
        with pytest.raises(mattock.InputError, match="torhc"):
            running.result()


@pytest.mark.parametrize(
    ("actions", "appraisal", "complaint"),
    [
        ("discrete", (np.ones(7), None), r"probabilities of shape \(1, 7\)"),
        ("discrete", (None, np.ones((1, 1))), r"values of shape \(1,\)"),
        ("discrete", np.ones((1, 7)), "Appraisal"),
        ("keyboard", (np.ones((1, 7)), None), "dict"),
        ("keyboard", ({"jump": np.ones(1)}, None), r"\['jump'\] of shape \(1, 2\)"),
    ],
)
def test_an_appraisal_of_the_wrong_shape_is_named(play, actions, appraisal, complaint):
    class Muddled(RandomPolicy):
        def appraise(self, observations, state, reset):
            return appraisal

    with pytest.raises(mattock.InputError, match=complaint):
        play("treechop", [Muddled], env_options={"actions": actions})
