"""LuantiTreechop, through the interfaces and commands of every other env."""

import json
import threading
from contextlib import closing

import av
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from luanti_engine import BLIND
from pettingzoo.test import parallel_api_test

import mattock
from mattock.cli import main
from mattock.experiments.hosting import host
from mattock.recording import Recording

NAME = "mattock/LuantiTreechop-v0"
SMALL = ["--set", "radius=16", "--set", "max_ticks=24"]


def test_the_checkers_pass():
    with (
        closing(gymnasium.make(NAME, radius=16)) as env,
        closing(gymnasium.make("mattock/Treechop-v0")) as ours,
    ):
        assert (env.observation_space, env.action_space) == (ours.observation_space, ours.action_space)
        check_env(env.unwrapped, skip_render_check=True)
    with closing(mattock.parallel_env("Luanti-v0", players=2, **BLIND, max_ticks=30)) as game:
        parallel_api_test(game, num_cycles=40)


def test_a_seed_and_actions_fix_the_episode_across_resets_and_engines(make):
    def play(env, seed):
        env.reset(seed=seed)
        steps = (env.step(action) for action in np.random.default_rng(1).integers(7, size=250))
        return [
            (env.world.players[0].position, reward, seen["blocks"].tobytes()) for seen, reward, *_ in steps
        ]

    env, twin = (make(name=NAME, radius=24, observe="blocks", frame_skip=4) for _ in range(2))
    episodes = [play(env, seed) for seed in range(4)]
    assert sum(reward for episode in episodes for _, reward, _ in episode) > 0 and episodes[0] != episodes[1]
    assert [play(twin, seed) for seed in (3, 2, 1, 0)] == episodes[::-1]


def test_a_log_takes_as_long_as_in_mattocks_own_engine(make):
    def ticks_of_logs(name, log, feet, eyes):
        env = make(name=name, observe="state", actions="keyboard", **({"radius": 8} if name == NAME else {}))
        env.reset(seed=0)
        x, y, z = (round(at) for at in env.world.players[0].position)
        env.world.fill((x, y - 1, z), (x, y + 3, z + 4), "air")
        env.world.fill((x, y - 1, z), (x, y - 1, z), log)
        env.world.fill((x, y + eyes, z + 2), (x, y + eyes, z + 3), log)
        env.world.players[0].teleport((x + feet, y + feet - 0.5, z + feet), yaw=0, pitch=0)
        return np.flatnonzero([env.step({"attack": 1})[1] for _ in range(40)]).tolist()

    ours = ticks_of_logs("Treechop-v0", "oak_log", 0.5, 1)
    assert ticks_of_logs(NAME, "default:tree", 0, 1) == ours and len(ours) == 2


def test_the_scripted_player_beats_a_random_one():
    options = {"radius": 32, "observe": ("state", "blocks")}
    scripted, random = (
        mattock.evaluate(policy, NAME, episodes=3, worlds=1, env_options=options)
        for policy in ("scripted", "random")
    )
    assert scripted.score > max(3 * random.score, 10)


def test_runs_move_between_the_engines(tmp_path, capsys):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    quick = ["--steps", "16", "--ppo.rollout-steps", "8", "--worlds", "1", "--set", "gray=true"]
    assert main(["train", "treechop", "--out", str(ours), "--set", "randomize=true", *quick]) == 0
    assert main(["train", NAME, "--out", str(theirs), *quick, *SMALL]) == 0
    capsys.readouterr()
    for run, env, more in (ours, NAME, SMALL), (theirs, "treechop", SMALL[2:]):
        assert main(["eval", str(run), "--env", env, "--episodes", "1", "--json", *more]) == 0
        assert json.loads(capsys.readouterr().out)["steps"] == 6


def test_video_and_record(tmp_path):
    blind = ["--env", NAME, *SMALL]
    assert (
        main(["video", "scripted", *blind, "--size", "128", "96", "--out", str(tmp_path / "film.mp4")]) == 0
    )
    with av.open(tmp_path / "film.mp4") as film:
        assert [frame.width for frame in film.decode(video=0)] == [128] * 24
    options = {"radius": 16, "max_ticks": 24}
    [path] = mattock.record_episodes("scripted", tmp_path, NAME, env_options=options, view_size=(96, 64))
    recording = Recording(path)
    assert len(recording) == 6 and recording.env == NAME


def test_a_program_plays_in_the_browsers_game():
    with host(NAME, env_options={"radius": 16}, size=(96, 64), port=0, lockstep=True) as (url, session):
        thread = threading.Thread(target=session.run)
        thread.start()
        try:
            with closing(mattock.connect(url)) as env:
                env.reset()
                player = session.game.world.players[0]
                before = player.yaw
                assert env.step(3)[0].shape == (64, 64, 3)
                assert (player.yaw - before) % 360 == pytest.approx(15)
        finally:
            session.stop()
            thread.join()
