"""What several workers learn together on Ray, beside the untrained network on the same unseen worlds."""

from pathlib import Path

import tyro

from mattock.cli.common import format_score, print_table
from mattock.experiments.evaluation import evaluate
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.training import train
from mattock.progress import progress_bars


def main(
    env: str = "Treechop-v0",
    workers: int = 2,
    minutes: float = 2,
    episodes: int = 64,
    seed: int = 0,
    ray: str = "local",
    out: Path = Path("runs/data_parallel"),
    threads: int | None = None,
) -> None:
    """Train with the default settings.

    Args:
        minutes: Of training. Starting Ray and evaluating come on top.
        ray: The cluster's address.
        out: The run folder.
        threads: For each worker; by default they share out the cores.
    """
    with progress_bars() as report:
        budget, config = Budget(minutes=minutes), TrainConfig(seed=seed)
        run = train(env, out, budget, config, workers=workers, ray=ray, threads=threads, report=report)
        results = [evaluate(path, episodes=episodes, report=report) for path in (run.checkpoints()[0], out)]
    last = run.metrics()[-1]
    counts = (f"{count:,.0f}" for count in (workers, last["steps"], last["steps"] / last["seconds"]))
    scores = (format_score(result.score, result.standard_error) for result in results)
    print_table(("Workers", "Steps", "Steps/s", "Untrained", "Trained"), [(*counts, *scores)])


if __name__ == "__main__":
    tyro.cli(main)
