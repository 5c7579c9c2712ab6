"""The files that a lesson leaves."""

import itertools
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mattock.experiments.curves import Curve, draw_curves
from mattock.experiments.intervals import Estimate
from mattock.experiments.lava_maze.film import film_route
from mattock.experiments.lava_maze.lesson import Lesson
from mattock.experiments.lava_maze.value_map import draw_atlas
from mattock.files import replacing, write_atomically

_CURVE_POINTS = 50


def new_folder(stem: Path) -> Path:
    """The first of stem-1, stem-2 and so on that this call could make."""
    for number in itertools.count(1):
        try:
            (folder := stem.with_name(f"{stem.name}-{number}")).mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def write_results(lesson: Lesson, out: Path, pictures: bool = True) -> dict[str, Any]:
    """Returns the summary."""
    lesson.table.save(out / "table.npz")
    write_atomically(out / "maze.txt", f"{lesson.puzzle.maze}\n".encode())
    summary = lesson.summarise(route := lesson.learned_route())
    write_atomically(out / "summary.json", msgspec.json.format(msgspec.json.encode(summary)))
    if pictures:
        optimal = lesson.solver.optimal_return
        curves, level = (
            {"Median, and 10% to 90%": return_curve(lesson)},
            {f"Optimal  {optimal}": float(optimal)},
        )
        draw_curves(curves, out / "curve.png", "Learning the maze", level, "episodes", y_label="return")
        with replacing(out / "map.png") as scratch:
            draw_atlas(lesson, route).save(scratch)
        film_route(lesson, route, out / "route.mp4")
    return summary


def return_curve(lesson: Lesson) -> Curve:
    """By the number of episodes. Each point stands for those since the last."""
    returns = np.array([episode.total_reward for episode in lesson.learner.episodes])
    groups = np.array_split(returns, min(_CURVE_POINTS, len(returns))) if len(returns) else []
    ends = itertools.accumulate(map(len, groups))
    return {
        end: Estimate(*np.percentile(group, (50, 10, 90)).tolist())
        for end, group in zip(ends, groups, strict=True)
    }
