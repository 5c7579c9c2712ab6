"""Python agents that join a hosted game, and policies that the host runs itself."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from raw_page import RawPage

import mattock
from mattock.envs.registry import SCENARIOS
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
    hosted = play(env, ["random"], players=2, size=(64, 64), view_distance=16)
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
