import itertools
import json
import shutil
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from mattock.experiments import curves
from mattock.experiments.curves import combine_curves, draw_curves, draw_learning_curve
from mattock.experiments.intervals import Estimate
from mattock.learn.config import Algorithm, TrainConfig
from mattock.learn.runs import Run


def test_a_rising_score_draws_a_rising_line(tmp_path):
    run = Run.open(shutil.copytree(Path(__file__).parents[1] / "learn/data/run_format_1", tmp_path / "run"))
    rows = [{"steps": 100 * n, "seconds": n, "episodes": 2, "score": n / 10} for n in range(1, 200)]
    run._metrics_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    draw_learning_curve(run, tmp_path / "curve.png", {"random": 0.5, "scripted": 30})

    with Image.open(tmp_path / "curve.png") as image:
        red, green, _ = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    down, across = np.nonzero(green - red > 60)
    assert np.corrcoef(across, down)[0, 1] < -0.95


def run_with(folder, scores):
    run = Run.open(shutil.copytree(Path(__file__).parents[1] / "learn/data/run_format_1", folder))
    rows = [{"steps": steps, "seconds": 1, "episodes": 1, "score": score} for steps, score in scores.items()]
    run._metrics_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return run


def test_runs_are_combined_only_where_all_have_scores(tmp_path):
    short = run_with(tmp_path / "short", {10: 0, 20: 2, 30: 4})
    long = run_with(tmp_path / "long", {15: 5, 35: 9, 90: 100})
    assert combine_curves([long, short]) == {20: Estimate(4, 2, 6), 30: Estimate(6, 4, 8)}
    assert combine_curves([long, run_with(tmp_path / "no episode ended", {})]) == {}


def test_the_band_is_as_wide_as_the_interval(tmp_path):
    curve = {steps: Estimate(50, 50 - steps / 2, 50 + steps / 2) for steps in range(101)}
    draw_curves({"a": curve}, tmp_path / "curve.png", "", {})
    with Image.open(tmp_path / "curve.png") as image:
        red, _, blue = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    heights = (blue - red > 20).sum(axis=0)
    start, end = np.flatnonzero(heights)[0], heights.argmax()
    assert heights[end] > len(red) / 2
    assert heights[(start + end) // 2] == pytest.approx(heights[end] / 2, rel=0.1)


def test_labels_are_drawn_as_typed_and_clear_of_each_other(tmp_path, monkeypatch):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda self, *a, **k: figures.append(self) or save(self, *a, **k))
    names = [rf"_{index} $\oops$" for index in range(20)]
    draw_curves({name: {1: Estimate(1, 1, 1)} for name in names}, tmp_path / "curve.png", r"$\oops$", {})

    [figure] = figures
    labels = figure.axes[0].texts
    assert sorted(label.get_text() for label in labels) == sorted(names)
    boxes = [label.get_window_extent() for label in labels]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_lone_episode_between_two_waves_is_no_point_of_its_own(tmp_path):
    run = run_with(tmp_path / "run", {})
    waves = [(10, 9, 10), (20, 1, 0), (30, 9, 20), (40, 9, 30), (50, 1, 0)]
    rows = [{"steps": steps, "episodes": episodes, "score": score} for steps, episodes, score in waves]
    run._metrics_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert {steps: each.value for steps, each in combine_curves([run]).items()} == {10: 10, 30: 18, 50: 27}


@pytest.mark.parametrize("algo", get_args(Algorithm))
def test_a_runs_curve_is_named_after_its_algorithm(algo, tmp_path, monkeypatch):
    run, labels = run_with(tmp_path / "run", {1: 2.0}), []
    config = msgspec.structs.replace(run.config, training=TrainConfig(algo=algo))
    monkeypatch.setattr(curves, "draw_curves", lambda named, *_, **__: labels.extend(named))
    draw_learning_curve(Run(run.folder, config), tmp_path / "curve.png")
    name = {"ppo": "PPO", "bc": "Cloning", "world-model": "World model", "dreamer": "Dreamer"}[algo]
    assert labels == [f"{name}  2.0"]
