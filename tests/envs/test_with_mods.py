import pickle
from pathlib import Path

import numpy as np
import pytest

import mattock
from mattock.learn.config import TrainConfig
from mattock.mods import ModError

EXAMPLES = Path(__file__).parents[2] / "examples" / "mods"


@pytest.fixture
def countdown(tmp_path):
    (tmp_path / "mod.py").write_text("""
from mattock.mods import every, on

@on("start")
def begin(game):
    game.memory["left"] = game.info["left"] = 3

@every(2)
def count(game):
    game.memory["left"] -= 1
    game.info["left"] = game.memory["left"]
    game.reward(len(game.world.players) - 1, 0.5)
    if game.memory["left"] == 0:
        game.terminate()
""")
    return tmp_path


def test_the_tree_mod_pays_what_the_scenario_does():
    options = {"mods": EXAMPLES / "tree_reward", "scenario_options": {"reward": None}}
    paid = mattock.evaluate("scripted", "treechop", episodes=3, env_options=options | {"max_ticks": 300})
    assert all(episode.reward == episode.score > 2 for episode in paid.episodes)


def test_a_handler_sets_reward_termination_and_info(countdown):
    env = mattock.make("treechop", mods=countdown, frame_skip=2, observe="state")
    assert env.reset(seed=0)[1] == {"left": 3, "score": 0}
    assert env.step(0)[1:] == (0.5, False, False, {"left": 2, "score": 0})
    env = pickle.loads(pickle.dumps(env))
    assert [env.step(0)[2] for _ in range(2)] == [False, True]


def test_in_a_batch_with_several_players(countdown):
    envs = mattock.make_vec("duel", worlds=2, mods=[countdown], frame_skip=2, autoreset_mode="same_step")
    envs.reset(seed=0)
    for left in 2, 1, 3:
        _, rewards, terminated, _, info = envs.step(np.zeros(4, int))
        assert rewards.tolist() == [0, 0.5, 0, 0.5]
        assert info["left"].tolist() == [left] * 4
    assert terminated.all()
    assert info["final_info"]["left"].tolist() == [0] * 4


def test_envs_with_different_mods_do_not_touch():
    class OnTheMoon(mattock.Scenario):
        terrain, mods, actions = "flat", [EXAMPLES / "low_gravity"], {"jump": {"jump": 1}}

    envs = [mattock.make(OnTheMoon, scenario_options=options) for options in ({}, {"mods": ()})]
    for env in envs:
        env.reset(seed=0)
    heights = [[env.step(0) and env.world.players[0].position[1] - 4 for env in envs] for _ in range(20)]
    moon, earth = np.max(heights, axis=0)
    assert earth == pytest.approx(1.2522, abs=1e-3)
    assert moon > 3


@pytest.mark.parametrize("name", ["treechop", "navigate", "hunt", "combat"])
def test_scripted_players_cope_with_new_blocks(name, tmp_path):
    (tmp_path / "mod.toml").write_text("[ores]\nemberite_ore = { veins = 30, heights = [55, 70] }")
    options = {"mods": [EXAMPLES / "emberite", tmp_path], "max_ticks": 40}
    assert mattock.evaluate("scripted", name, episodes=4, env_options=options).episodes[0].steps == 10


def test_a_run_finds_its_mods_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    options = {"mods": "emberite", "observe": ["inventory", "blocks"], "max_ticks": 20}
    settings = mattock.Budget(steps=1), TrainConfig(worlds=2)
    mattock.train("treechop", tmp_path / "run", *settings, env_options=options)
    run = mattock.train(
        "treechop", tmp_path / "run", mattock.Budget(steps=100), env_options=options, resume=True
    )
    monkeypatch.chdir(tmp_path)
    assert mattock.evaluate(run.folder, episodes=1).episodes[0].steps == 5


def test_an_error_in_a_handler_names_the_mod(tmp_path):
    (tmp_path / "mod.toml").write_text('name = "clumsy"')
    (tmp_path / "mod.py").write_text("from mattock.mods import every\nevery(1)(lambda game: 1 / 0)")
    env = mattock.make("treechop", mods=tmp_path)
    env.reset()
    with pytest.raises(ModError, match="clumsy"):
        env.step(0)


def test_a_scenarios_mods_lie_beside_its_file(countdown, tmp_path_factory, monkeypatch):
    (countdown / "tasks").mkdir()
    (countdown / "tasks/timed.py").write_text(
        "import mattock\nclass Timed(mattock.Scenario):\n    terrain, mods = 'flat', '..'"
    )
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert mattock.make(f"{countdown}/tasks/timed.py:Timed").reset()[1]["left"] == 3


def test_a_mod_that_the_scenario_names_too_applies_once(countdown):
    env = mattock.make("treechop", mods=countdown, scenario_options={"mods": countdown}, frame_skip=2)
    env.reset(seed=0)
    assert env.step(0)[4]["left"] == 2


def test_no_handler_runs_while_the_scene_is_set(countdown):
    class Settled(mattock.Scenario):
        terrain = "flat"

        def build(self, world, rng):
            world.step(ticks=10)

    env = mattock.make(Settled, mods=countdown, frame_skip=2)
    env.reset()
    assert env.step(0)[4]["left"] == 2


def test_a_batch_does_not_round_info_to_the_type_of_the_first_world(tmp_path):
    (tmp_path / "mod.py").write_text("""
from mattock.mods import on

@on("start")
def report(game):
    game.info.update(share=SHARES.pop(0))
    game.info["nested"] = {"share": game.info["share"]}

SHARES = [0, 0.5]
""")
    info = mattock.make_vec("duel", worlds=2, mods=tmp_path).reset(seed=0)[1]
    assert info["share"].tolist() == info["nested"]["share"].tolist() == [0, 0, 0.5, 0.5]
