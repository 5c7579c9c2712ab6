"""Training, scoring and tournaments in the tile game, through the command line."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from openskill.models import PlackettLuce

import mattock
from mattock.cli import main
from mattock.experiments.comparison import Comparison
from mattock.experiments.mmo.ratings import Ratings
from mattock.experiments.search_space import apply_settings
from mattock.experiments.sweeps import TrainingTrial
from mattock.learn.runs import Run
from mattock.mmo.replay import Replay

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_mmo_agent.py"
SHORT = ["--set", 'config={"HORIZON": 60, "MAP_N": 1}']
TINY = ["--steps", "1", "--worlds", "1", "--ppo.rollout-steps", "4", "--threads", "1", *SHORT]
BOTS = """
import mattock.mmo as nmmo

class Idle(nmmo.Scripted):
    def __call__(self, obs):
        return {}

class Fragile(nmmo.Scripted):
    def __call__(self, obs):
        return {"Move": {"Direction": 4 // (3 - obs.current_tick)}}

class policy:
    def __init__(self, envs):
        self.heads = list(envs.single_action_space)

    def initial_state(self, batch_size):
        return None

    def act(self, observations, state, reset):
        towards_water = observations["moves"][:, :, 0].argmax(axis=1)
        return dict.fromkeys(self.heads, 0 * towards_water) | {"move": towards_water}, state
"""


@pytest.fixture
def mattock_json(capsys):
    def run(*arguments):
        status, printed = main([*map(str, arguments), "--json"]), capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def complaint(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 2
        return capsys.readouterr().err

    return run


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "mmo"
    settings = ["--worlds", "2", "--ppo.rollout-steps", "16", "--ppo.minibatch-size", "256", "--threads", "1"]
    assert main(["train", "mmo", "--steps", "60000", "--out", str(out), *settings, *SHORT]) == 0
    return out


def test_a_few_seconds_of_training_beat_random_play(trained, mattock_json):
    ours = mattock_json("eval", trained, "--episodes", 2, *SHORT)
    random = mattock_json("eval", "random", "--env", "mmo", "--episodes", 2, *SHORT)
    assert ours["lifetime"] > 1.4 * random["lifetime"] and ours["score"] > random["score"] > 0
    assert sum(task["in_training"] for task in ours["by_task"].values()) == 19
    assert {task["in_training"] for task in random["by_task"].values()} == {None}
    assert Run.open(trained).config.training.ppo.discount == 0.99  # the tile game's own default


def test_the_score_weighs_six_categories_alike(tmp_path, mattock_json):
    """The immortal and idle last 64 of 1,024 ticks, and hoard 1 of 100 gold: one task of five."""
    (tmp_path / "bots.py").write_text(BOTS)
    lawn = {"HORIZON": 64, "IMMORTAL": True, "PROFESSION_SYSTEM_ENABLED": False, "MAP_N": 1}
    arguments = ["--env", "mmo", "--episodes", 3, "--worlds", 2, "--set", f"config={json.dumps(lawn)}"]
    result = mattock_json("eval", f"{tmp_path}/bots.py:Idle", *arguments, "--replays", tmp_path / "replays")
    points = {"survival": 100 / 6 / 16, "market": 100 / 6 / 5 / 100}
    assert result["by_category"] == pytest.approx(
        dict.fromkeys(["combat", "exploration", "skill", "item"], 0) | points
    )
    assert result["scores"] == pytest.approx([sum(points.values())] * 3) and len(result["by_task"]) == 63
    assert sum(task["attempts"] for task in result["by_task"].values()) == 3 * 128
    assert [len(Replay.load(path)) for path in (tmp_path / "replays").iterdir()] == [65] * 3


def test_an_episode_depends_on_its_seed_and_on_what_the_policy_is_told(trained):
    def scores(seed=0, episodes=2, **options):
        options["config"] = {"HORIZON": 30, "MAP_N": 1}
        return [
            each.score
            for each in mattock.evaluate(trained, episodes=episodes, seed=seed, env_options=options).episodes
        ]

    both = scores()
    assert scores(seed=1, episodes=1) == pytest.approx(both[1:], rel=0.05)
    assert scores() == both != scores(shuffle_tasks=True)


def test_ones_own_features_network_and_reward_train_resume_and_score(tmp_path, mattock_json):
    own = ["--network", f"{EXAMPLE}:Net", "--recurrent", "--set", "team_size=8", "--out", tmp_path]
    own += ["--set", f"features={EXAMPLE}:WithTiles", "--set", f"reward={EXAMPLE}:reward"]
    first = mattock_json("train", "mmo", *TINY, *own)["steps"]
    assert mattock_json("train", "mmo", "--out", tmp_path, "--resume", "--steps", first + 1)["steps"] > first
    assert "materials" in mattock.load_policy(tmp_path).network.observation_space.keys()  # noqa: SIM118
    assert mattock_json("eval", tmp_path, "--episodes", 1, "--set", 'config={"HORIZON": 4}')["lifetime"] == 4


def test_a_tournament_ranks_by_strength_and_outlasts_a_forfeit(trained, tmp_path, mattock_json):
    (tmp_path / "bots.py").write_text(BOTS)
    shutil.copy(Run.open(trained).checkpoints()[-1], tmp_path / "=mine.safetensors")
    (tmp_path / "quitter.py").write_text("def policy(envs):\n    raise SystemExit")
    (tmp_path / "tournament").mkdir()
    (tmp_path / "tournament" / "match_0009.replay").write_text("of an earlier tournament")
    game = ["--set", 'config={"HORIZON": 80, "MAP_N": 1}']
    result = mattock_json("tournament", tmp_path, "--matches", 4, "--replays", 1, *game)
    board = {each["name"]: each for each in result["leaderboard"]}
    assert board.pop("quitter:policy")["forfeits"] == 4
    assert board.keys() == {
        "scripted",
        "random",
        "=mine",
        "bots:Idle",
        "bots:Fragile",
        "bots:policy",
    }
    assert board["scripted"]["rating"] > board["random"]["rating"] > board["bots:Fragile"]["rating"]
    assert list(board)[-1] == "bots:Fragile" and [each["forfeits"] for each in board.values()] == [0] * 5 + [
        4
    ]
    assert all(each["deviation"] < 25 / 3 for each in board.values())
    out = tmp_path / "tournament"
    assert "ZeroDivisionError" in (out / "forfeits.txt").read_text()
    with (out / "leaderboard.csv").open() as table:
        assert "'=mine" in [row["name"] for row in csv.DictReader(table)]
    [replay] = out.glob("*.replay")
    assert set(Replay.load(replay).setting.teams) == {*board, "quitter:policy"}


def test_lobbies_are_of_similar_ratings_and_include_whoever_has_played_least():
    ratings = Ratings("abcdef", np.random.default_rng(0))
    ratings.record([0, 1, 2, 4, 5], [1, 1, 1, 1, 1])
    ratings.ratings = [PlackettLuce().rating(mu=mu, sigma=0.1) for mu in (0, 50, 1, 52, 2, 51)]
    assert sorted(ratings.lobby(3)) == [1, 3, 5]


def test_joint_winners_are_rated_above_those_whom_they_beat():
    ratings = Ratings("abcdefgh", np.random.default_rng(0))
    ratings.record(range(8), [9, 9, 5, 4, 3, 2, 0, None])
    assert "".join(each.name for each in ratings.leaderboard()) in ("abcdefgh", "bacdefgh")


def test_a_checkpoint_from_elsewhere_finds_its_features_beside_it(tmp_path, mattock_json):
    home, away = tmp_path / "home", tmp_path / "away"
    home.mkdir()
    shutil.copy(EXAMPLE, home / "agent.py")
    mattock_json("train", "mmo", *TINY, "--out", home / "run", "--set", f"features={home}/agent.py:WithTiles")
    shutil.copy(Run.open(home / "run").checkpoints()[-1], home / "mine.safetensors")
    home.rename(away)
    assert mattock_json("eval", away / "mine.safetensors", "--episodes", 1, "--set", 'config={"HORIZON": 4}')[
        "score"
    ]


def test_mistakes(trained, tmp_path, complaint, mattock_json):
    (tmp_path / "tasks.py").write_text(
        "from mattock.mmo.task.base_predicates import CountEvent, TickGE\n"
        "from mattock.mmo.task.task_spec import TaskSpec\n"
        "broken, empty = [TaskSpec(CountEvent, {'event': 'NAP', 'N': 1})], []\n"
        "narrow, wide = [TaskSpec(TickGE, embedding=[1, 2])], [TaskSpec(TickGE, embedding=[1, 2, 3])]\n"
    )
    train, tasks = ["train", "mmo", *TINY, "--out", tmp_path / "run"], f"curriculum={tmp_path}/tasks.py"
    assert "Task_CountEvent_(event:NAP_N:1)" in complaint(*train, "--set", f"{tasks}:broken")
    assert "empty" in complaint(*train, "--set", f"{tasks}:empty") and not (tmp_path / "run").exists()
    mattock_json(*train, "--set", f"{tasks}:narrow")
    assert "unknown encoder" in complaint("eval", tmp_path / "run")
    assert "trained on the observations task: Box(-inf, inf, (2,)" in complaint(
        "eval", tmp_path / "run", "--set", f"{tasks}:wide"
    )
    assert "trained on the tile game" in complaint("eval", trained, "--env", "treechop")
    assert "must be a dict" in complaint("eval", trained, "--set", "config=60")
    assert "has no entry" in complaint("tournament", tmp_path / "run" / "tensorboard")
    (tmp_path / "typo.py").write_text("def policy(:")
    assert "cannot enter typo.py: SyntaxError" in complaint("tournament", tmp_path)
    assert "--replays" in complaint("video", trained)
    assert "did you mean 'Mage'" in complaint("eval", "scripted:Mag", "--env", "mmo")
    assert "needs two entries" in complaint("tournament", tmp_path / "run" / "tensorboard", "--add", "random")
    mattock_json("train", "treechop", "--steps", 1, "--worlds", 1, "--out", tmp_path / "entries" / "voxel")
    assert "trained on mattock/Treechop-v0" in complaint("tournament", tmp_path / "entries")


def test_a_sweep_varies_the_tile_games_options():
    learner = TrainingTrial("mmo", mattock.Budget(steps=1), env_options={"survivors": 4})
    assert learner.config.worlds == 16
    config, options = apply_settings(
        {"env.sampler": "uniform"}, learner.config, learner.env_options, learner.env
    )
    assert config == learner.config and options == {"survivors": 4, "sampler": "uniform"}


def test_a_comparison_warns_against_reading_the_curves():
    assert "by the scores alone" in Comparison("mattock/NeuralMMO-v0", 2, [], []).notes[-1]
    assert Comparison("mattock/Treechop-v0", 2, [], []).notes == []
