"""The competition's score: progress on 63 held-out tasks, in six categories of equal worth."""

import math
import statistics
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.registry import MMO
from mattock.errors import InputError, unknown_name
from mattock.experiments.evaluation import EpisodeResult, Evaluation, one_torch_thread
from mattock.experiments.mmo.contestants import Contestant
from mattock.experiments.mmo.lobby import Lobby, Played
from mattock.experiments.policies import PolicySource
from mattock.mmo.curricula import heldout_specs, load_curriculum
from mattock.progress import Report, silent
from mattock.tasks.curriculum import Curriculum
from mattock.tasks.task_stats import read_task_stats

__all__ = ["HeldOutEvaluation", "TaskResult"]

_OPTIONS = {"curriculum": "heldout", "config": {}, "shuffle_tasks": False}
_MOST_WORLDS = 8  # a larger batch gains little, and each world holds 128 agents


@dataclass(frozen=True)
class TaskResult:
    category: str
    weight: float  # its share of the 100 points
    progress: float  # the mean of the best that each attempt reached
    completion_rate: float
    attempts: int
    in_training: bool | None  # whether the run's curriculum had this very task; None if that is not known


@dataclass(frozen=True)
class HeldOutEvaluation(Evaluation):
    """Each episode has every task, and so a score of its own."""

    tasks: dict[str, TaskResult]
    lifetime: float

    @property
    def categories(self) -> dict[str, float]:
        """The points from each, which add up to the score."""
        points = dict.fromkeys((task.category for task in self.tasks.values()), 0.0)
        for task in self.tasks.values():
            points[task.category] += task.weight * task.progress
        return points

    def summary(self) -> dict[str, Any]:
        details = {"lifetime": self.lifetime, "by_category": self.categories, "by_task": self.tasks}
        return super().summary() | details


def weigh(tasks: Curriculum) -> tuple[list[str], NDArray[np.float64]]:
    """Each task's category and points. One that is not held out is in the category of its first tag."""
    known = {spec.name: spec.tags[0] for spec in heldout_specs()}
    categories = [known.get(spec.name) or (spec.tags or ["other"])[0] for spec in tasks.tasks]
    sizes = Counter(categories)
    return categories, np.array([100 / len(sizes) / sizes[category] for category in categories])


def deal_evenly(tasks: int, agents: int, random: np.random.Generator) -> NDArray[np.int64]:
    if agents < tasks:
        raise InputError(f"an episode must have every task, but there are {tasks:,} for {agents} agents")
    return random.permutation(np.resize(random.permutation(tasks), agents))


def episode_progress(tasks: NDArray[np.int64], progress: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean for each task in one episode."""
    return np.bincount(tasks, progress) / np.bincount(tasks)


def evaluate_held_out(
    policy: PolicySource,
    episodes: int,
    seed: int,
    options: Mapping[str, Any],
    worlds: int,
    threads: int | None,
    replays: Path | None,
    report: Report = silent,
) -> HeldOutEvaluation:
    """All 128 agents are the policy's, on maps that training never sees."""
    for name in options.keys() - _OPTIONS.keys():
        raise unknown_name("option for scoring the tile game:", name, _OPTIONS)
    given: dict[str, Any] = _OPTIONS | dict(options)
    contestant, tasks = Contestant.find(policy), load_curriculum(given["curriculum"])
    shuffle, (categories, weights) = checks.flag("shuffle_tasks", given["shuffle_tasks"]), weigh(tasks)
    rounds = math.ceil(episodes / min(worlds, _MOST_WORLDS))
    worlds, stage = math.ceil(episodes / rounds), f"Evaluating {Path(contestant.source).name}"
    lobby = Lobby(
        tasks,
        lambda agents, random: deal_evenly(len(tasks), agents, random),
        1,
        given["config"],
        worlds,
        threads,
    )
    rows: list[Played] = []
    with closing(lobby.batch), one_torch_thread():
        side = contestant.join(lobby.batch, tasks)
        for first in range(0, episodes, worlds):
            count, seating = min(worlds, episodes - first), np.full(lobby.batch.shape, -1)
            seating[:count] = 0

            def show(fraction: float, first: int = first, count: int = count) -> None:
                report(
                    stage, min((first + count * fraction) / episodes, 0.99), f"{first} of {episodes} episodes"
                )

            files = (
                [replays / f"episode_{seed + first + world:06}" for world in range(count)] if replays else []
            )
            names = [Path(contestant.source).name]
            played = lobby.play(
                [side], seating, seed + first, names=names, replays=files, shuffle_tasks=shuffle, on_tick=show
            )
            rows += [
                Played(
                    *(
                        array[world]
                        for array in (played.tasks, played.progress, played.rewards, played.lifetimes)
                    )
                )
                for world in range(count)
            ]

    means = np.stack([episode_progress(row.tasks, row.progress) for row in rows])
    dealt, progress = (
        np.concatenate([row.tasks for row in rows]),
        np.concatenate([row.progress for row in rows]),
    )
    trained_on = _training_tasks(contestant)
    by_task = {
        name: TaskResult(
            categories[index],
            float(weights[index]),
            float(means[:, index].mean()),
            float((progress[dealt == index] >= 1).mean()),
            int((dealt == index).sum()),
            None if trained_on is None else name in trained_on,
        )
        for index, name in enumerate(tasks.names)
    }
    results = [
        EpisodeResult(
            seed + index, float(mean @ weights), float(row.rewards.mean()), int(row.lifetimes.max())
        )
        for index, (mean, row) in enumerate(zip(means, rows, strict=True))
    ]
    lifetime = statistics.fmean(row.lifetimes.mean() for row in rows)
    evaluation = HeldOutEvaluation(contestant.source, MMO, results, by_task, lifetime)
    report(stage, 1, f"score {evaluation.score:.2f}")
    return evaluation


def _training_tasks(contestant: Contestant) -> set[str] | None:
    """From the run's own table, since loading its curriculum could run code."""
    if contestant.folder is None or not (table := contestant.folder / "tasks.csv").is_file():
        return None
    return {row["task"] for row in read_task_stats(table)}
