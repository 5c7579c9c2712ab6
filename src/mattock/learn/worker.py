"""Trains a run's network in this process, and hands on whatever is to be kept."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias

from mattock.envs.vector import VoxelVectorEnv
from mattock.learn.algorithms import new_learner
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.runs import RunConfig
from mattock.learn.system import describe_system
from mattock.learn.team import Team


@dataclass(frozen=True)
class Start:
    """Training begins, or begins again, at `steps`, with a worker on each of these systems."""

    steps: int
    systems: list[dict[str, Any]]


Record: TypeAlias = Start | Checkpoint | dict[str, float] | list[dict[str, Any]]
"""The dict is a row of metrics, and the list has a row for each task of a curriculum."""


def work(
    config: RunConfig,
    envs: VoxelVectorEnv,
    checkpoint: Checkpoint | None,
    keep: Callable[[Record], None],
    *,
    device: str,
    checkpoint_seconds: float,
    team: Team | None = None,
) -> None:
    """Learn from `checkpoint` on until the budget is spent. An interrupt keeps one last checkpoint."""
    budget, team = config.budget, team or Team()
    learner = new_learner(config, envs, device, team)
    if checkpoint:
        checkpoint.restore(learner)

    def save() -> tuple[int, float]:
        keep(Checkpoint.capture(learner))
        if (task_stats := getattr(envs, "task_stats", None)) is not None and (rows := task_stats.rows()):
            keep(rows)
        return budget._tenths_spent(learner.steps, learner.seconds), learner.seconds

    keep(Start(learner.steps, team.gather(describe_system(learner.device, envs.threads))))
    saved_tenths, saved_seconds = save()
    try:
        with closing(learner.learn(budget)) as rounds:
            for metrics in rounds:
                keep(metrics)
                # The last round always begins a new tenth.
                new_tenth = budget._tenths_spent(learner.steps, learner.seconds) > saved_tenths
                if new_tenth or learner.seconds - saved_seconds >= checkpoint_seconds:
                    saved_tenths, saved_seconds = save()
    except KeyboardInterrupt:
        save()
        raise
