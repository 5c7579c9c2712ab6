"""A world model as an env, in the browser, in a video and in a report. They share one run."""

import json
import os
import shutil
import threading
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from browsing import Tab, find_chromium, launch
from gymnasium.utils.env_checker import check_env
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import mattock
from mattock import InputError, StateError, interpret
from mattock.cli import main
from mattock.envs.scenarios.treechop import Treechop
from mattock.experiments.dream_hosting import host_dream
from mattock.experiments.dream_video import film_dream
from mattock.experiments.evaluation import one_torch_thread
from mattock.interpret.fidelity import _cut_into_clips, _mean_of_other_worlds
from mattock.learn.config import PPOConfig, TrainConfig
from mattock.learn.dreamer.config import DreamerConfig
from mattock.learn.dreamer.env import DreamEnv
from mattock.learn.dreamer.imagination import load_world_model
from mattock.policy import RandomPolicy
from mattock.web.choosing import NearestAction, keys_in

NODDING = f"{Path(__file__).parent / 'nodding.py'}:Nodding"
SIGHT = {"size": (16, 16), "view_distance": 4}
QUICK = DreamerConfig(
    size="tiny", sequence_length=4, train_ratio=8, warmup_steps=256, learning_rate=8e-3, free_nats=0
)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with one_torch_thread():
        yield


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dreams") / "<b>run"
    config = TrainConfig(worlds=8, algo="world-model", dreamer=QUICK)
    mattock.train(NODDING, folder, mattock.Budget(steps=1400), config, threads=1)
    return folder


def untrained_run(folder, algo="dreamer", **options):
    settings = {"ppo": PPOConfig(rollout_steps=4)} if algo == "ppo" else {"dreamer": QUICK}
    config = TrainConfig(worlds=1, algo=algo, **settings)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "nothing was learned")
        mattock.train(NODDING, folder, mattock.Budget(steps=4), config, env_options=options, threads=1)
    return folder


def error_between(first, second):
    return np.sqrt(np.mean(np.square(np.asarray(first, float) - np.asarray(second, float))))


def test_the_dream_follows_the_real_env_without_running_it(run):
    dream, real = gymnasium.make("mattock/Dream-v0", run=run), mattock.make(NODDING, split="eval", **SIGHT)
    assert (dream.observation_space, dream.action_space) == (real.observation_space, real.action_space)
    assert np.array_equal(dream.reset(seed=3)[1]["real_observation"], real.reset(seed=3)[0])
    assert dream.unwrapped.reality.worlds[0].seed == real.world.seed

    def play(env):
        for seed in range(16):
            env.reset(seed=seed)
            yield from map(env.step, [0, 1, 0, 2, 0, 1])

    imagined, true = (list(zip(*play(env), strict=True)) for env in (dream, real))
    assert error_between(imagined[0], true[0]) < error_between(true[0][1:], true[0][:-1]) / 2
    assert np.corrcoef(imagined[1], true[1])[0, 1] > 0.7
    assert dream.unwrapped.reality.worlds[0].tick == 0


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_gymnasium_accepts_it_with_any_spaces(run, tmp_path):
    check_env(gymnasium.make("mattock/Dream-v0", run=run).unwrapped)
    options = {"actions": "keyboard", "observe": ("image", "state"), "gray": True, "frame_stack": 2}
    dream = DreamEnv(untrained_run(tmp_path / "keys", **options), render_mode="rgb_array")
    check_env(dream, skip_render_check=True)

    def episode(seed):
        dream.reset(seed=seed, options={"world_seed": 5})
        return dream.step({"forward": 1, "camera": (0, 3.3)})[0]["state"].tolist()

    assert episode(1) == episode(1) != episode(2)
    assert dream.render().shape == (16, 16, 3)
    dream.reset()
    for action, message in ({"froward": 1}, "did you mean 'forward'"), ({"jump": 0.5}, "jump"), (1, "a dict"):
        with pytest.raises(InputError, match=message):
            dream.step(action)


def test_a_dream_ends_at_the_time_limit_or_when_the_model_says_so(run):
    dream = DreamEnv(run, max_ticks=3)
    with pytest.raises(StateError, match="reset"):
        dream.step(0)
    dream.reset(seed=0)
    with pytest.raises(InputError, match="from 0 to 2"):
        dream.step(3)
    assert [dream.step(0)[2:4] for _ in range(3)] == [(False, False), (False, False), (False, True)]
    with pytest.raises(StateError, match="over"):
        dream.step(0)
    dream.reset()
    dream._network.model.chance_to_go_on = lambda features: torch.full((len(features),), 0.2)
    assert dream.step(0)[2:4] == (True, False)


def test_mistakes_are_named(run, tmp_path, capsys):
    ppo, blind = untrained_run(tmp_path / "ppo", "ppo"), untrained_run(tmp_path / "blind", observe="state")
    for arguments, message in [
        (["play", f"dream:{ppo}"], "has no world model"),
        (["video", ppo, "--dream"], "has no world model"),
        (["play", f"dream:{blind}"], "observes no image"),
        (["video", blind, "--dream"], "observes no image"),
        (["play", "dream:"], "name the run"),
        (["play", "dream"], "dream:RUN"),
        (["play", f"dream:{run}", "--record", "--players", 2], "leave out --players, --record"),
        (["play", f"dream:{run}", "--set", "size=32,32"], "was trained on the observations"),
        (["video", run, run, "--dream"], "one run"),
    ]:
        assert main(list(map(str, arguments))) == 2
        assert message in " ".join(capsys.readouterr().err.split())
    assert "no world model" in interpret.inspect(ppo, only="fidelity").findings["fidelity"].sentences[0]


def test_keys_and_mouse_choose_the_nearest_action():
    names, choose = list(Treechop.actions), NearestAction(Treechop.actions)
    asked = [{}, {"forward": 1}, {"jump": 1}, {"forward": 1, "camera": (0, -40)}, {}, {"hotbar.7": 1}]
    expected = ["nothing", "forward", "jump forward", "turn left", "nothing", "look down"]
    assert [names[choose(keys)] for keys in asked] == expected
    slowly = [names[choose({"camera": (0, 5)})] for _ in range(9)]
    assert slowly.count("turn right") == 3 and slowly.count("nothing") == 6

    restless = NearestAction({"walk": {"forward": 1}, "turn": {"camera": (0, 15)}})
    assert [restless(keys) for keys in ({}, {"forward": 1}, {"camera": (0, 12)}, {})] == [None, 0, 1, None]
    space = mattock.make(NODDING, actions="keyboard").action_space
    passed = keys_in(space, {"jump": 1, "inventory": 1, "camera": (0, 500)})
    assert passed.keys() == {"jump", "camera"} and passed["camera"].tolist() == [0, 180]


def test_walking_inside_the_model_in_a_browser(run):
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright, host_dream(run, port=0) as (url, session):
        thread = threading.Thread(target=session.run)
        thread.start()
        try:
            tab = Tab(launch(playwright), url)
            expect(tab.page.locator("h1")).to_have_text("Inside <b>run")
            first = tab.pixels()
            tab.page.wait_for_timeout(200)
            assert tab.status["step"] == 0

            tab.keyboard.press("3")
            last = tab.until("s.ending")
            assert last["step"] == last["real"] == 40 and last["predicted"] > 4
            expect(tab.page.locator("#banner")).to_have_text("Time is up.")
            assert float(tab.page.inner_text("#score")) == pytest.approx(last["predicted"], abs=0.01)

            tab.keyboard.press("z")
            tab.until("s.step == 0 && s.predicted == 0")
            assert tab.pixels() == first
            tab.keyboard.press("n")
            tab.until("s.seed == '1'")
            assert tab.errors == []
        finally:
            session.stop()
            thread.join()


def test_a_video_shows_the_model_nothing_while_it_imagines(run, tmp_path):
    assert main(["video", str(run), "--dream", "--seconds", "1", "--out", str(tmp_path / "a.gif")]) == 0
    assert Image.open(tmp_path / "a.gif").size == (804, 400)

    def film(see):
        envs = mattock.make_vec(NODDING, max_ticks=6, **SIGHT)
        step = envs.step

        def altered(actions):
            frames, *rest = step(actions)
            return see(frames, envs.worlds[0].tick), *rest

        envs.step = altered
        return list(film_dream(envs, RandomPolicy(envs), load_world_model(run)[1], 0, (32, 32), 2, 3))

    usual, inverted = (
        film(lambda frames, _: frames),
        film(lambda frames, tick: 255 - frames if tick > 1 else frames),
    )
    imagining = [f"Imagining, step {step} of 3" for step in (1, 2, 3)]
    assert [caption for caption, _ in usual] == ["Watching", "Watching", *imagining, "Watching", "Watching"]
    assert max(error_between(real.view, dreamt.view) for _, (real, dreamt) in usual) < 30
    is_alike = [
        first[1].view == second[1].view for (_, first), (_, second) in zip(usual, inverted, strict=True)
    ]
    assert is_alike == [True] * 5 + [False] * 2


def test_a_trained_model_is_faithful_and_an_untrained_one_is_not(run):
    specimen = interpret.load(run)
    trained, blank = (
        interpret.measure_fidelity(each, "random", worlds=8) for each in (specimen, specimen.untrained())
    )
    assert trained.is_faithful and trained.horizon == 15
    assert trained.by_step["model"][0].value < trained.by_step["shuffled_actions"][0].value / 2
    assert not blank.is_faithful and set(blank.beaten) <= {"last_frame"}
    assert blank.errors["last_frame"] == trained.errors["last_frame"]


def test_clips_stay_within_an_episode_and_the_mean_frame_is_of_other_worlds():
    starts = np.zeros((8, 2), bool)
    starts[0], starts[3, 1] = True, True
    rows, is_real = _cut_into_clips(starts, context=2, horizon=2)
    assert rows.tolist() == [[0, 2, 4, 6], [8, 10, 12, 14], [1, 3, 5, 5], [7, 9, 11, 13]]
    assert is_real.sum(axis=1).tolist() == [2, 2, 1, 2]
    frames = np.array([[10, 10], [20, 20], [100, 255], [40, 40]], np.uint8).reshape(4, 2, 1, 1, 1)
    assert _mean_of_other_worlds(frames, is_real, rows[:, 0] % 2).ravel().tolist() == [60, 60, 15, 15]


def test_the_probes_read_the_state_at_the_step_of_the_truth(run):
    probes = interpret.probe_state(interpret.load(run), "snow_block", worlds=16, controls=1)
    assert "speed" not in probes  # which never changes here
    assert all(max(each.score.low for each in probes[name].values()) > 0.9 for name in ("pitch", "aiming"))


def test_the_report_of_a_run_with_no_actor_and_of_one_with_it(run, tmp_path, capsys):
    out = str(tmp_path / "page.html")
    assert main(["inspect", str(run), "--only", "fidelity", "steering", "--out", out, "--json"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    measures = findings["fidelity"]["measures"]
    assert (findings["fidelity"]["verdict"], measures["actions"]) == ("found", "random")
    assert [len(each) for each in measures["by_step"].values()] == [15] * 4
    assert findings["steering"]["sentences"] == ["Skipped: the run trained a world model, and no actor."]

    with_actor = shutil.copytree(run, tmp_path / "actor") / "config.json"
    with_actor.write_text(with_actor.read_text().replace('"world-model"', '"dreamer"'))
    specimen = interpret.load(with_actor.parent)
    assert len(specimen.layers) > len(interpret.load(run).layers)
    frames = specimen.see(np.random.default_rng(0).integers(256, size=(8, 16, 16, 3), dtype=np.uint8))
    for layer in specimen.layers:  # the actor reads through each of them
        with specimen.ablate(layer):
            logits = specimen.run(frames).logits
        assert torch.allclose(logits, logits[:1], atol=1e-6), layer
    assert not torch.allclose(logits := specimen.run(frames).logits, logits[:1], atol=1e-6)
