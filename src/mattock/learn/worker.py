"""Trains a run's network in this process, and hands on whatever is to be kept."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias

from mattock.envs.vector import VoxelVectorEnv
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.ppo import PPO
from mattock.learn.runs import RunConfig
from mattock.learn.system import describe_system
from mattock.learn.team import Team
from mattock.learn.trained import new_network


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
    budget, training = config.budget, config.training
    ppo = PPO(envs, training.ppo, network=new_network(config), seed=training.seed, device=device, team=team)
    if checkpoint:
        checkpoint.restore(ppo)

    def save() -> tuple[int, float]:
        keep(Checkpoint.capture(ppo))
        if (task_stats := getattr(envs, "task_stats", None)) is not None and (rows := task_stats.rows()):
            keep(rows)
        return budget.tenths_spent(ppo.steps, ppo.seconds), ppo.seconds

    keep(Start(ppo.steps, ppo.team.gather(describe_system(ppo.device, envs.threads))))
    saved_tenths, saved_seconds = save()
    try:
        with closing(ppo.learn(budget)) as rounds:
            for metrics in rounds:
                keep(metrics)
                # The last round always begins a new tenth.
                new_tenth = budget.tenths_spent(ppo.steps, ppo.seconds) > saved_tenths
                if new_tenth or ppo.seconds - saved_seconds >= checkpoint_seconds:
                    saved_tenths, saved_seconds = save()
    except KeyboardInterrupt:
        save()
        raise
