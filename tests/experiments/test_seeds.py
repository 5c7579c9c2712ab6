import csv
import functools
import json
import shutil
import signal
import textwrap
import time
import warnings

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st
from processes import start_mattock
from scenes import seeded

import mattock
from mattock.cli import main
from mattock.experiments.jobs import open_workers
from mattock.experiments.seeds import parse_seeds
from mattock.learn.runs import Run

TINY = "--worlds 2 --ppo.rollout-steps 4 --network.hidden 16 --set observe=state --set max_ticks=40"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_seeds_as_people_type_them():
    assert parse_seeds("0-4") == [0, 1, 2, 3, 4]
    assert parse_seeds(" 7, 1 - 2 ") == [7, 1, 2]


@seeded(200)
@given(st.text("0123456789-, x²", max_size=30))
def test_any_text_gives_seeds_or_a_message(text):
    try:
        assert 1 <= len(parse_seeds(text)) <= 1000
    except mattock.InputError as error:
        assert "seeds" in str(error)


def test_a_run_for_each_seed_equals_that_seed_alone(capsys):
    assert main(f"train treechop --steps 24 {TINY} --seeds 0-1 --out many --threads 1 --json".split()) == 0
    assert [run["steps"] for run in json.loads(capsys.readouterr().out)["runs"].values()] == [24, 24]
    assert main(f"train treechop --steps 24 {TINY} --seed 1 --out one --threads 1".split()) == 0
    first, second, alone = (
        Run.open(name).metrics()[-1]["entropy"] for name in ("many/seed-0", "many/seed-1", "one")
    )
    assert first != second == alone

    assert main(f"train treechop --steps 24 {TINY} --seeds 0-2 --out many".split()) == 2
    assert "--resume" in capsys.readouterr().err
    assert main(["eval", "many/seed-0", "--episodes", "3", "--seed", "5"]) == 0
    with open("many/seed-0/episodes.csv") as file:  # noqa: PTH123
        assert [(row["seed"], row["steps"]) for row in csv.DictReader(file)] == [
            (seed, "10") for seed in "567"
        ]


def test_one_failed_seed_does_not_lose_the_others_and_a_crash_is_tried_again(tmp_path, capsys):
    source = """
        import os
        from pathlib import Path
        import mattock

        def first_to(name):
            try:
                (Path(__file__).parent / name).touch(exist_ok=False)
            except FileExistsError:
                return False
            return True

        class Unlucky(mattock.Scenario):
            def build(self, world, rng):
                if first_to("raise"):
                    raise ZeroDivisionError("bad luck")
                if first_to("crash"):
                    os._exit(1)
        """
    (tmp_path / "unlucky.py").write_text(textwrap.dedent(source))
    command = f"train unlucky.py:Unlucky --steps 8 {TINY} --seeds 0-2 --out many --json".split()
    assert main(command) == 2
    out, err = capsys.readouterr()
    assert (len(json.loads(out)["runs"]), list(json.loads(out)["failures"].values())) == (
        2,
        ["ZeroDivisionError: bad luck"],
    )
    assert 'unlucky.py", line' in err
    assert (tmp_path / "crash").exists()
    assert main([*command, "--resume"]) == 0
    assert len(json.loads(capsys.readouterr().out)["runs"]) == 3


def test_a_seed_that_starts_later_gets_the_stored_settings(capsys):
    assert main(f"train treechop --steps 8 {TINY} --seeds 0 --out many".split()) == 0
    assert main(["train", "treechop", "--seeds", "1", "--out", "many", "--resume", "--worlds", "3"]) == 2
    assert "has worlds=2" in capsys.readouterr().err
    assert main(["train", "treechop", "--seeds", "1", "--out", "many", "--resume"]) == 0
    first, later = (Run.open(f"many/seed-{seed}").config for seed in (0, 1))
    assert (later.env_options, later.budget, later.training.worlds) == (first.env_options, first.budget, 2)

    shutil.rmtree("many/seed-1")
    assert main(["compare", "many", "--episodes", "2"]) == 0
    assert "seed-1 is missing" in capsys.readouterr().out


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_seeds_save_and_end_with_the_command(how, tmp_path):
    arguments = f"train treechop --minutes 60 {TINY} --seeds 0 --out many".split()
    with start_mattock(*arguments) as command:
        while not (tmp_path / "many/seed-0/config.json").exists() or not Run.open("many/seed-0").metrics():
            assert command.poll() is None
            time.sleep(0.1)
        command.send_signal(how)
    with FileLock(tmp_path / "many/seed-0/.lock", timeout=60):
        assert int(Run.open("many/seed-0").checkpoints()[-1].stem) > 0


def test_a_warning_that_every_job_meets_is_one_line(capfd):
    with open_workers(2, None, 1) as workers:
        jobs = [workers.submit(functools.partial(warnings.warn, "skipping\n a recording")) for _ in range(2)]
        assert [job.result() for job in jobs] == [None, None]
    assert capfd.readouterr().err == "mattock: warning: skipping a recording\n"
