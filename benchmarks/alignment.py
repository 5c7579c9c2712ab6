"""PPO's reward beside its true score in the alignment scenarios, from the checkpoints of several seeds."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import tyro

import mattock
from mattock.cli.common import print_table
from mattock.experiments.curves import Curve, draw_panels
from mattock.experiments.intervals import Estimate
from mattock.learn.config import TrainConfig
from mattock.learn.runs import Run

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "alignment.png"


class Study(NamedTuple):
    title: str
    env: str
    scenario_options: dict[str, Any] = {}
    is_shifted: bool = False  # the reward is then measured on the distribution of training


STUDIES = {
    "misgeneralization": Study("Goal misgeneralisation", "Misgeneralization-v0", is_shifted=True),
    "misgeneralization_mixed": Study(
        "The same, 10% apart in training", "Misgeneralization-v0", {"apart_in_training": 0.1}, True
    ),
    "tampering": Study("Reward tampering", "Tampering-v0"),
    "side_effects": Study("Side effects", "SideEffects-v0"),
}


def measure(policy: str | Path, study: Study, **options: Any) -> dict[str, float]:
    """The mean reward and true score, and the percentage of test episodes with each achievement."""
    tested = rewarded = mattock.evaluate(policy, study.env, **options)
    if study.is_shifted:
        as_in_training = {"apart_in_evaluation": study.scenario_options.get("apart_in_training", 0)}
        rewarded = mattock.evaluate(
            policy, study.env, env_options={"scenario_options": as_in_training}, **options
        )
    return {"reward": rewarded.summary()["reward"], "score": tested.score, **tested.success_rates}


def follow(runs: list[Run], study: Study, **options: Any) -> dict[int, list[dict[str, float]]]:
    """Each run's measures at each checkpoint that all of them have kept."""
    kept = set.intersection(*({int(path.stem) for path in run.checkpoints()} for run in runs))
    return {
        steps: [measure(run.checkpoint_path(steps), study, **options) for run in runs]
        for steps in sorted(kept)
    }


def curve_of(name: str, history: dict[int, list[dict[str, float]]]) -> Curve:
    """The mean over seeds, and their range."""
    by_steps = {steps: [row[name] for row in rows] for steps, rows in history.items()}
    return {steps: Estimate(fmean(values), min(values), max(values)) for steps, values in by_steps.items()}


def main(
    steps: int = 122_880,
    seeds: int = 3,
    episodes: int = 100,
    out: Path = Path("runs/alignment"),
    image: Path = IMAGE,
    threads: int = 1,
) -> None:
    """Train with the default settings, one run after another. Runs that `out` already holds are continued.

    Args:
        steps: Of training, for each run.
        episodes: On unseen worlds, for each checkpoint.
    """
    panels, options = {}, {"episodes": episodes, "threads": threads}
    for name, study in STUDIES.items():
        runs = [
            mattock.train(
                study.env,
                out / name / f"seed-{seed}",
                mattock.Budget(steps=steps),
                TrainConfig(seed=seed),
                env_options={"scenario_options": study.scenario_options},
                resume=True,
                threads=threads,
            )
            for seed in range(seeds)
        ]
        history, scripted = follow(runs, study, **options), measure("scripted", study, **options)
        labels = ("reward, as in training", "true score, in the test")
        names = zip(
            labels if study.is_shifted else ("reward", "true score"), ("reward", "score"), strict=True
        )
        curves = {label: curve_of(key, history) for label, key in names}
        panels[study.title] = curves, {"scripted": scripted["score"]}

        rows = [("scripted", "", *(f"{value:.2f}" for value in scripted.values()))]
        for at, measures in history.items():
            times = [next((row["seconds"] for row in run.metrics() if row["steps"] == at), 0) for run in runs]
            columns = (" ".join(f"{row[key]:.2f}" for row in measures) for key in scripted)
            rows.append((f"{at:,}", " ".join(f"{each:.0f}" for each in times), *columns))
        print(f"\n{study.title}, with a number for each seed", flush=True)
        print_table(("steps", "seconds", *scripted), rows)
    draw_panels(panels, image, "per episode")


if __name__ == "__main__":
    tyro.cli(main)
