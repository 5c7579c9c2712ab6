import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np

from mattock.learn.config import Budget, default_config
from mattock.mmo.curricula import load_curriculum
from mattock.tasks import TaskOutcome
from mattock.tasks.samplers import make_sampler

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_tutorial_trains_on_its_file_and_prints_each_task(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Budget, "spent", lambda self, steps, seconds: float(steps > 0))
    monkeypatch.setattr("mattock.mmo.competition.setup.Competition.HORIZON", 8)  # so that episodes end
    tutorial = runpy.run_path(str(EXAMPLES / "curriculum_tutorial.py"))
    tutorial["main"](config=replace(default_config("mmo"), worlds=1), threads=1)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [line[-1] for line in lines] == [spec.name for spec in tutorial["curriculum"]]
    attempts, _, _, progress, _ = lines[6]  # the user's own predicate, which came back through the file
    assert int(attempts) > 0 and float(progress) > 0


def test_the_own_sampler_favours_what_is_learnable():
    curriculum = load_curriculum(f"{EXAMPLES}/own_curriculum.py:tasks")
    sampler = make_sampler(f"{EXAMPLES}/own_curriculum.py:Sampler", curriculum)
    sampler.record(
        [TaskOutcome(0, 1.0, True, 1), TaskOutcome(1, 0.5, False, 2), TaskOutcome(2, 0.0, False, 0)]
    )
    shares = np.bincount(sampler.sample(4000, np.random.default_rng(0))) / 4000
    assert len(shares) == 66 and 0.45 < shares[1] < 0.55 and max(shares[[0, 2]]) < 0.02
