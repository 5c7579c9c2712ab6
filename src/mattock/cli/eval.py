from pathlib import Path
from statistics import fmean
from typing import Any

from mattock.cli.common import (
    Json,
    Ray,
    Settings,
    Threads,
    format_score,
    print_json,
    print_table,
    split_settings,
)
from mattock.errors import InputError
from mattock.files import write_csv
from mattock.progress import progress_bars


def run(
    policy: str,
    /,
    *,
    env: str | None = None,
    episodes: int | None = None,
    seed: int = 0,
    settings: Settings,
    worlds: int | None = None,
    threads: Threads = None,
    ray: Ray = None,
    out: Path | None = None,
    replays: Path | None = None,
    json: Json = False,
) -> None:
    """Score a policy on worlds that training never sees.

    Args:
        policy: A run folder, a checkpoint, random, scripted, plan:GOAL, or my_file.py:factory.
        env: An id, mmo, or my_file.py:Scenario. A run defaults to the env that it was trained on.
        episodes: Exactly this many are played, each to its end: by default 100, or 32 of the tile game.
        seed: Episode i is played with this seed plus i.
        worlds: The most episodes to play at once: 64, or 4 in Luanti. On a cluster, each batch is one job.
        out: A CSV file for a row for each episode; for a run on its own task, episodes.csv in it by default.
        replays: For the tile game, a folder in which to save each episode.
    """
    from mattock.experiments.evaluation import evaluate

    if out and out.is_dir():
        raise InputError(f"--out names a CSV file, and {out} is a folder")
    if not (out or env or settings) and Path(policy, "config.json").is_file():
        out = Path(policy, "episodes.csv")
    with progress_bars() as report:
        result = evaluate(
            policy,
            env,
            episodes=episodes,
            seed=seed,
            env_options=split_settings(settings),
            worlds=worlds,
            threads=threads,
            ray=ray,
            replays=replays,
            report=report,
        )
    if out:
        write_csv(out, result.rows())
    if json:
        print_json(result.summary() | {"rows": result.rows()})
    else:
        score = format_score(result.score, result.standard_error)
        print(f"{policy} scores {score} on {result.env}, over {len(result.episodes)} episodes")
        reward = fmean(episode.reward for episode in result.episodes)
        if f"{reward:.2f}" != f"{result.score:.2f}":
            print(f"Its mean reward is {reward:.2f}")
        if out:
            print(f"Each episode: {out}")
        if hasattr(result, "categories"):
            _print_held_out(result)
        for label in result.episodes[0].labels:
            rows = [
                (name, str(len(group.episodes)), format_score(group.score, group.standard_error))
                for name, group in result.by(label).items()
            ]
            print()
            print_table((label.capitalize(), "Episodes", "Score"), rows)
        if rates := result.success_rates:
            print()
            print_table(("Achievement", "Episodes"), [(name, f"{rate:.1f}%") for name, rate in rates.items()])
            print(f"\nAchievement score (the geometric mean of these): {result.achievement_score:.2f}%")


def _print_held_out(result: Any) -> None:
    print()
    print_table(
        ("Category", "Points"), [(name, f"{points:.2f}") for name, points in result.categories.items()]
    )
    print(f"\nAn agent lives for {result.lifetime:.0f} ticks on average.")
    if shared := [name for name, task in result.tasks.items() if task.in_training]:
        print(f"{len(shared)} of the {len(result.tasks)} tasks were also in training:", *shared, sep="\n  ")
