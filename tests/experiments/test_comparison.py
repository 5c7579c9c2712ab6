import csv
import json
import shutil
from pathlib import Path

import pytest
from scipy import stats

from mattock.cli import main
from mattock.errors import InputError
from mattock.experiments.comparison import compare
from mattock.experiments.evaluation import evaluate
from mattock.learn.config import Budget, NetworkConfig, PPOConfig, TrainConfig
from mattock.learn.runs import Run
from mattock.learn.training import train

SCENARIO = """
import mattock
from mattock.tasks import DistanceTo

class Stray(mattock.Scenario):
    terrain = "flat"
    observe = ("state",)
    memory = {"home": (0.0, 0.0, 0.0)}
    score = reward = DistanceTo("home")

    def build(self, world, rng):
        world.memory["home"] = rng.uniform(-3, 3), 4, rng.uniform(-3, 3)
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Four seeds, on a task whose score depends on both the world and the actions."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "stray.py").write_text(SCENARIO)
    for seed in range(4):
        ppo = PPOConfig(rollout_steps=8, learning_rate=0.05)
        config = TrainConfig(worlds=2, seed=seed, ppo=ppo, network=NetworkConfig(hidden=8))
        out, env = folder / f"ppo/seed-{seed}", f"{folder}/stray.py:Stray"
        train(env, out, Budget(steps=48), config, env_options={"max_ticks": 8}, threads=1)
    return folder / "ppo"


@pytest.fixture(autouse=True)
def a_copy_of_the_runs(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained, "ppo")
    shutil.copytree(trained / "seed-0", "other")


def read(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def change(folder, setting, value):
    path = Path(folder, "config.json")
    part = config = json.loads(path.read_text())
    *parents, name = setting.split(".")
    for parent in parents:
        part = part[parent]
    part[name] = value
    path.write_text(json.dumps(config))


def test_the_command_gives_what_evaluating_each_seed_gives(capsys):
    command = "compare ppo other --episodes 5 --baselines random --out result --json"
    assert main(command.split()) == 0
    printed = json.loads(capsys.readouterr().out)
    alone = [evaluate(f"ppo/seed-{seed}", episodes=5) for seed in range(4)]
    random = evaluate("random", alone[0].env, episodes=5, env_options={"max_ticks": 8})
    means = [each.score for each in alone]
    assert len(set(means)) == 4

    ppo, other = printed["methods"]
    assert (ppo["seeds"], ppo["seed_scores"]) == ([0, 1, 2, 3], means)
    assert ppo["low"] < ppo["iqm"] < ppo["high"]
    assert (ppo["interval_over"], other["interval_over"]) == ("seeds and worlds", "worlds only")
    assert "other: with one seed, the interval covers worlds only, not training" in printed["notes"]

    summary = {row["method"]: float(row["iqm"]) for row in read("result/summary.csv")}
    expected = {"ppo": stats.trim_mean(means, 0.25), "other": means[0], "random": random.score}
    assert summary == pytest.approx(expected)

    played = [*(("ppo", str(seed), each) for seed, each in enumerate(alone)), ("other", "0", alone[0])]
    assert [
        (row["method"], row["training_seed"], int(row["seed"]), float(row["score"]))
        for row in read("result/episodes.csv")
    ] == [
        (name, seed, episode.seed, episode.score)
        for name, seed, each in [*played, ("random", "", random)]
        for episode in each.episodes
    ]

    logged = [[row["score"] for row in Run.open(f"ppo/seed-{seed}").metrics()] for seed in range(4)]
    curve = {
        int(row["steps"]): float(row["iqm"]) for row in read("result/curves.csv") if row["method"] == "ppo"
    }
    assert curve == pytest.approx(dict(zip((16, 32, 48), stats.trim_mean(logged, 0.25), strict=True)))


def test_every_file_repeats_byte_for_byte():
    compare(["ppo"], "first", episodes=3)
    compare(["ppo"], "second", episodes=3)
    first, second = (
        {path.name: path.read_bytes() for path in Path(out).iterdir()} for out in ("first", "second")
    )
    assert len(first) == 7
    assert first == second


def test_seeds_that_do_not_count_are_reported(capsys):
    for seed in 4, 6, 7:
        change(shutil.copytree("other", f"ppo/seed-{seed}"), "training.seed", seed)
    metrics = Path("ppo/seed-1/metrics.jsonl")
    metrics.write_text(metrics.read_text().splitlines(keepends=True)[0])
    Run.open("ppo/seed-2").checkpoints()[-1].unlink()
    Path("ppo/seed-4/config.json").write_text("{")
    Run.open("ppo/seed-7")._discard()

    assert main(["compare", "ppo", "--episodes", "2"]) == 0
    [row], printed = read("comparison/summary.csv"), capsys.readouterr().out
    assert row["seeds"] == "3"
    assert {row["training_seed"] for row in read("comparison/episodes.csv")} == {"0", "3", "6"}
    for reason in (
        "seed-1 is unfinished, at 33% of its budget",
        "seed-2 lacks its final checkpoint",
        "seed-4 cannot be read",
        "seed-5 is missing",
        "seed-7 holds no run",
    ):
        assert reason in printed
        assert reason in row["left_out"]


def test_seeds_that_were_chosen_far_apart_are_not_missing():
    change(Path("ppo/seed-3").rename("ppo/seed-1000"), "training.seed", 1000)
    [method] = compare(["ppo"], episodes=2).methods
    assert (method.seeds, method.left_out) == ([0, 1, 2, 1000], {})


@pytest.mark.parametrize(
    ("folder", "setting", "value", "message"),
    [
        ("other", "env", "mattock/Hunt-v0", "other has mattock/Hunt-v0, but scores on different envs"),
        ("other", "env_options.max_ticks", 9, "max_ticks=8 and other has 9"),
        ("other", "env_options.players", 2, "players=1 and other has 2"),
        ("other", "env_options.mods", ["gravity"], r"mods=\[\] and other"),
        ("other", "env_options.scenario_options", {"biome": "taiga"}, "scenario_options={} and other"),
        ("other", "budget.steps", 96, "no finished run: other is unfinished, at 50%"),
        ("ppo/seed-2", "training.ppo.clip", 0.3, "ppo.clip=0.2 and ppo/seed-2 has 0.3, but the seeds"),
        ("ppo/seed-2", "env_options.frame_skip", 2, "frame_skip=1 and ppo/seed-2 has 2, but the seeds"),
        ("ppo/seed-2", "budget.steps", 40, "budget.steps=48 and ppo/seed-2 has 40, but the seeds"),
        ("ppo/seed-2", "env", "mattock/Hunt-v0", "ppo/seed-2 has mattock/Hunt-v0, but the seeds"),
        ("ppo/seed-2", "training.seed", 1, "both have seed 1"),
    ],
)
def test_runs_that_do_not_compare_are_refused(folder, setting, value, message):
    change(folder, setting, value)
    with pytest.raises(InputError, match=message):
        compare(["ppo", "other"], "result", episodes=2)
    assert not Path("result").exists()


def test_methods_may_differ_in_what_leaves_the_task_alone():
    change("other", "env_options.frame_skip", 2)
    methods = compare(["ppo/seed-0", "other"], episodes=2).methods
    assert [method.evaluations[0].episodes[0].steps for method in methods] == [8, 4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "at least one run"),
        ("nothing", "no folder nothing"),
        (".", "holds neither a run"),
        ("ppo other/../ppo", "named twice"),
        ("ppo --episodes 1", "episodes must be from 2"),
        ("ppo --baselines randon", "did you mean 'random'"),
        ("ppo --baselines scripted", "no scripted policy"),
        ("ppo --out other/config.json", "config.json"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_played(arguments, message, capsys):
    assert main(["compare", *arguments.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not Path("comparison").exists()


def test_names_stay_text_and_stay_apart():
    names = ["=1+1", r'_a,"b" $\oops$ [bold]', "random", "a/run", "b/run"]
    for name in names:
        shutil.copytree("other", name)
    compare(names, "result", episodes=2, baselines=["random"])
    rows = read("result/summary.csv")
    assert [row["method"] for row in rows] == ["'=1+1", names[1], "./random", "a/run", "b/run", "random"]
    assert rows[2]["iqm"] == rows[0]["iqm"] != rows[5]["iqm"]


def test_a_cluster_gives_the_same_comparison():
    options = {"episodes": 3, "baselines": ["random"]}
    assert compare(["other"], ray="local", **options) == compare(["other"], **options)


def test_policies_of_another_trainer_get_an_interval_over_their_seeds(capsys):
    policies = ",".join(str(Run.open(f"ppo/seed-{seed}").checkpoints()[-1]) for seed in range(4))
    assert main(f"compare ppo --method theirs={policies} --episodes 4 --json".split()) == 0
    ours, theirs = json.loads(capsys.readouterr().out)["methods"]
    assert theirs == ours | {"name": "theirs"}
    assert main(f"compare --method theirs={policies} --env treechop".split()) == 2
    assert "was trained on" in capsys.readouterr().err
