"""The competition's score: progress on 63 held-out tasks, in six categories of equal worth."""

import functools
import math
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
    """Each task's category and points. Unless these are the held-out tasks, a category is a first tag."""
    known = {spec.name: spec.tags[0] for spec in heldout_specs()}
    known = known if known.keys() == set(tasks.names) else {}  # a pickle of them has no tags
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
    if unknown := options.keys() - _OPTIONS.keys():
        raise unknown_name("option for scoring the tile game:", min(unknown), _OPTIONS)
    given: dict[str, Any] = _OPTIONS | dict(options)
    contestant, tasks = Contestant.find(policy), load_curriculum(given["curriculum"])
    shuffle, name = checks.flag("shuffle_tasks", given["shuffle_tasks"]), Path(contestant.source).name
    worlds = math.ceil(episodes / math.ceil(episodes / min(worlds, _MOST_WORLDS)))  # in even rounds
    lobby = Lobby(tasks, functools.partial(deal_evenly, len(tasks)), 1, given["config"], worlds, threads)
    rounds: list[Played] = []

    def show(fraction: float) -> None:
        done = len(rounds) * worlds
        report(
            f"Evaluating {name}",
            min((done + worlds * fraction) / episodes, 0.99),
            f"{done} of {episodes} episodes",
        )

    with closing(lobby.batch), one_torch_thread():
        sides = [contestant.join(lobby.batch, tasks)]
        for first in range(seed, seed + episodes, worlds):
            seeds = range(first, min(first + worlds, seed + episodes))
            seating = np.full(lobby.batch.shape, -1)
            seating[: len(seeds)] = 0
            files = [replays / f"episode_{each:06}" for each in seeds] if replays else []
            rounds.append(
                lobby.play(
                    sides, seating, first, names=[name], replays=files, shuffle_tasks=shuffle, on_tick=show
                )
            )
    evaluation = _tally(contestant, tasks, rounds, range(seed, seed + episodes))
    report(f"Evaluating {name}", 1, f"score {evaluation.score:.2f}")
    return evaluation


def _tally(
    contestant: Contestant, tasks: Curriculum, rounds: list[Played], seeds: range
) -> HeldOutEvaluation:
    dealt, progress, rewards, lifetimes = (
        np.concatenate([getattr(played, part) for played in rounds])[: len(seeds)]
        for part in ("tasks", "progress", "rewards", "lifetimes")
    )
    (categories, weights), trained_on = weigh(tasks), _training_tasks(contestant)
    means = np.stack(list(map(episode_progress, dealt, progress)))
    by_task = {
        name: TaskResult(
            category=categories[index],
            weight=float(weights[index]),
            progress=float(means[:, index].mean()),
            completion_rate=float((progress[dealt == index] >= 1).mean()),
            attempts=int((dealt == index).sum()),
            in_training=None if trained_on is None else name in trained_on,
        )
        for index, name in enumerate(tasks.names)
    }
    columns = means @ weights, rewards.mean(axis=1), lifetimes.max(axis=1)
    episodes = list(map(EpisodeResult, seeds, *(column.tolist() for column in columns)))
    return HeldOutEvaluation(contestant.source, MMO, episodes, by_task, float(lifetimes.mean()))


def _training_tasks(contestant: Contestant) -> set[str] | None:
    """From the run's own table, since loading its curriculum could run code."""
    if contestant.folder is None or not (table := contestant.folder / "tasks.csv").is_file():
        return None
    return {row["task"] for row in read_task_stats(table)}
