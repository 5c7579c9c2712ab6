import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import FloatDistribution
from scenes import seeded

import mattock
from mattock.cli import main
from mattock.experiments.search_space import extremes, fit_to_training, parse_range
from mattock.experiments.sweeps import sweep
from mattock.learn.config import TrainConfig
from mattock.learn.runs import Run

LEARNER = """
import time

def peak(settings, folder):
    if settings["kind"] == "broken":
        raise ValueError("no good")
    return -abs(settings["x"] - 3)

def slow(settings, folder):
    again = (folder / "began").exists()
    (folder / "began").touch()
    if folder.name == "trial-1" and not again:
        time.sleep(600)
    return settings["x"] + 100 * again
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(LEARNER)


@pytest.mark.parametrize(
    ("text", "ends"),
    [("1:8", [1, 8]), (" 1e-4 : 1e-2 : LOG", [1e-4, 1e-2]), ("a, 2,.5,True", ["a", 2, 0.5, True])],
)
def test_ranges(text, ends):
    assert extremes(parse_range("x", text)) == ends


@seeded(300)
@given(st.text("01.e-:,lognaif ", max_size=12))
def test_any_text_gives_a_range_or_a_message(text):
    try:
        assert extremes(parse_range("rate", text))
    except mattock.InputError as error:
        assert "rate" in str(error)


def test_any_learner_and_failures_lose_nothing(tmp_path):
    result = sweep("mine.py:peak", "out", {"x": "0.0:10.0", "kind": "fine,broken"}, trials=6)
    scored = [trial for trial in result.trials if trial.settings["kind"] == "fine"]
    assert 0 < len(scored) < len(result.trials) == 6
    assert result.best == min(scored, key=lambda trial: abs(trial.settings["x"] - 3))
    assert {trial.failure for trial in result.trials} == {"", "ValueError: no good"}
    assert len((tmp_path / "out/trials.csv").read_text().splitlines()) == 7
    with pytest.raises(mattock.InputError, match="other settings for its ranges"):
        sweep("mine.py:peak", "out", {"x": "0.0:5.0", "kind": "fine,broken"}, resume=True)
    with pytest.raises(mattock.InputError, match="already holds a sweep"):
        sweep("mine.py:peak", "out", {"x": "0.0:10.0"})


def test_a_killed_sweep_resumes_the_trial_that_it_was_in(tmp_path, capsys):
    search = "--learner mine.py:slow --vary x=0.0:1.0 --trials 3"
    command = f"sweep {search} --threads 1024 --out out --json".split()
    with subprocess.Popen([sys.executable, "-m", "mattock.cli", *command]) as process:
        while not (tmp_path / "out/trial-1/began").exists():
            assert process.poll() is None
            time.sleep(0.1)
        for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            each.send_signal(signal.SIGKILL)
    assert main([*command, "--resume"]) == 0
    trials = json.loads(capsys.readouterr().out)["trials"]
    assert [trial["score"] - trial["settings"]["x"] for trial in trials] == pytest.approx([0, 100, 0])
    assert len({trial["settings"]["x"] for trial in trials}) == 3


def test_ppo(capsys):
    tiny = "--worlds 2 --ppo.rollout-steps 4 --set observe=state --set max_ticks=20 --steps 8 --episodes 2"
    vary = "--vary ppo.learning-rate=1e-5:1e-4:log --vary env.frame_skip=2:3"
    assert main(f"sweep treechop {tiny} {vary} --trials 2 --json".split()) == 0
    for trial in json.loads(capsys.readouterr().out)["trials"]:
        config = Run.open(trial["folder"]).config
        assert (config.training.ppo.learning_rate, config.env_options["frame_skip"]) == tuple(
            trial["settings"].values()
        )


def test_cloning_has_ranges_of_its_own(capsys):
    short = {"size": (16, 16), "max_ticks": 8}
    mattock.record_episodes("random", "shown", "treechop", env_options=short, view_size=None)
    tiny = "--worlds 1 --bc.batch-size 4 --bc.play-steps 0 --set max_ticks=8 --steps 4 --episodes 1"
    assert main(f"sweep treechop --algo bc --data shown {tiny} --trials 1 --json".split()) == 0
    [trial] = json.loads(capsys.readouterr().out)["trials"]
    bc = Run.open(trial["folder"]).config.training.bc
    assert trial["settings"] == {"bc.learning_rate": bc.learning_rate, "bc.balance": bc.balance}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("treechop --vary ppo.clipp=0.1:0.3", "did you mean 'ppo.clip'"),
        ("treechop --vary ppo.discount=0.5:1.5", "discount must be from 0 to 1"),
        ("treechop --vary ppo.epochs=0.5:2.5", "ppo.epochs"),
        ("treechop --vary ppo.clip=0:1:log", "above 0"),
        ("treechop --vary bc.balance=0:1", "is for --algo bc; ppo would ignore it"),
        ("treechop --algo dreamer --vary ppo.clip=0.1:0.3", "dreamer would ignore it"),
        ("treechop --algo dreamer --vary dreamer.horizon=0:4", "horizon must be from 1"),
        ("treechop --algo world-model", "trains no policy"),
        ("treechop --algo bc", "name their folder with --data"),
        ("treechop --vary ppo.clip", "SETTING=RANGE"),
        ("--learner mine.py:peak", "name the settings"),
        ("--learner mine.py:peak --vary score=1:2", "another name"),
        ("--learner mine.py:peak --vary x=1:2 --ppo.epochs 3", "are for training"),
        ("treechop --vary env.max_ticks=10:20", "do not compare"),
        ("", "either an env"),
    ],
)
def test_mistakes_are_found_before_any_trial(arguments, message, capsys, tmp_path):
    assert main(["sweep", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "runs").exists()


def test_whole_ends_of_a_real_setting_give_a_real_range():
    fitted = fit_to_training(
        "ppo.gae-lambda", parse_range("x", "0:1"), TrainConfig(), {}, "mattock/Treechop-v0"
    )
    assert fitted == FloatDistribution(0.0, 1.0)
