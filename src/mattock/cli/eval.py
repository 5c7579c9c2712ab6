from mattock.cli.common import Json, Settings, Threads, format_score, parse_settings, print_json, print_table
from mattock.progress import progress_bars


def run(
    policy: str,
    /,
    *,
    env: str | None = None,
    episodes: int = 100,
    seed: int = 0,
    settings: Settings,
    worlds: int = 64,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Score a policy on worlds that training never sees.

    Args:
        policy: A run folder, a checkpoint, random, scripted, or my_file.py:factory.
        env: An id or my_file.py:Scenario. A run defaults to the env that it was trained on.
        episodes: Exactly this many are played, each to its end.
        seed: Episode i is played with this seed plus i.
        worlds: The most episodes to play at once. It does not change the result.
    """
    from mattock.experiments.evaluation import evaluate

    with progress_bars() as report:
        result = evaluate(
            policy,
            env,
            episodes=episodes,
            seed=seed,
            env_options=parse_settings(settings),
            worlds=worlds,
            threads=threads,
            report=report,
        )
    if json:
        print_json(result.summary())
    else:
        score = format_score(result.score, result.standard_error)
        print(f"{policy} scores {score} on {result.env}, over {episodes} episodes")
        if rates := result.success_rates:
            print()
            print_table(("Achievement", "Episodes"), [(name, f"{rate:.1f}%") for name, rate in rates.items()])
            print(f"\nAchievement score (the geometric mean of these): {result.achievement_score:.2f}%")
