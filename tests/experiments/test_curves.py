import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from mattock.experiments.curves import draw_learning_curve
from mattock.learn.runs import Run


def test_a_rising_score_draws_a_rising_line(tmp_path):
    run = Run.open(shutil.copytree(Path(__file__).parents[1] / "learn/data/run_format_1", tmp_path / "run"))
    rows = [{"steps": 100 * n, "seconds": n, "episodes": 2, "score": n / 10} for n in range(1, 200)]
    run.metrics_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    draw_learning_curve(run, tmp_path / "curve.png", {"random": 0.5, "scripted": 30})

    with Image.open(tmp_path / "curve.png") as image:
        red, green, _ = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    down, across = np.nonzero(green - red > 60)
    assert np.corrcoef(across, down)[0, 1] < -0.95
