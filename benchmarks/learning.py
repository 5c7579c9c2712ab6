"""What PPO learns from pixels in a given time, beside random and scripted play on the same unseen worlds."""

import re
from pathlib import Path

import tyro

from mattock.cli.common import format_score, print_table
from mattock.envs.registry import canonical_name, load_scenario
from mattock.experiments.curves import draw_learning_curve
from mattock.experiments.evaluation import evaluate
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.training import train
from mattock.progress import progress_bars

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PLAYERS = ("trained", "random", "scripted")


def main(
    envs: tuple[str, ...] = ("Navigate-v0", "Hunt-v0"),
    minutes: float = 10,
    episodes: int = 100,
    seed: int = 0,
    out: Path = Path("runs/learning"),
    images: Path = IMAGES,
    threads: int | None = None,
) -> None:
    """Train on each env in turn, with the default settings.

    Args:
        minutes: Of training, for each env.
        out: Gets a run folder for each env.
        images: Gets learning_NAME.png for each env.
    """
    scenarios, rows = {canonical_name(env): load_scenario(env) for env in envs}, []
    images.mkdir(parents=True, exist_ok=True)
    for env, scenario in scenarios.items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", scenario.__name__).lower()
        sources = {"trained": str(out.absolute() / name), "random": "random"}
        if scenario.reference_policy:
            sources["scripted"] = "scripted"
        with progress_bars() as report:
            common = {"threads": threads, "report": report}
            run = train(env, sources["trained"], Budget(minutes=minutes), TrainConfig(seed=seed), **common)
            results = {
                who: evaluate(source, env, episodes=episodes, **common) for who, source in sources.items()
            }
        baselines = {who: result.score for who, result in results.items() if who != "trained"}
        draw_learning_curve(run, images / f"learning_{name}.png", baselines)
        scores = {who: format_score(result.score, result.standard_error) for who, result in results.items()}
        share = f"{results['trained'].score / baselines['scripted']:.0%}" if baselines.get("scripted") else ""
        rows.append(
            (env, f"{run.metrics()[-1]['steps']:,}", *(scores.get(who, "") for who in PLAYERS), share)
        )
    print_table(("Env", "Steps", *map(str.title, PLAYERS), "Of scripted"), rows)


if __name__ == "__main__":
    tyro.cli(main)
