from pathlib import Path

from mattock.cli.common import Json, Settings, print_json, split_settings
from mattock.progress import progress_bars


def run(
    policy: str,
    /,
    *,
    env: str | None = None,
    episodes: int = 1,
    out: Path = Path("recordings"),
    seed: int = 0,
    size: tuple[int, int] = (640, 360),
    no_view: bool = False,
    lossless: bool = False,
    settings: Settings,
    json: Json = False,
) -> None:
    """Record a policy's episodes, to replay or to learn from.

    Args:
        policy: A run folder, a checkpoint, random, scripted, plan:GOAL, or my_file.py:factory.
        env: An id or my_file.py:Scenario. A run defaults to the env that it was trained on.
        out: The folder, in which each episode gets the next free number.
        seed: Of the first episode, as in an evaluation.
        size: Of the view: the frame that a person would see, which is kept beside the observation.
        no_view: Keep the observations alone, which is much quicker and smaller.
        lossless: Keep the exact pixels.
    """
    from mattock.experiments.recordings import record_episodes

    with progress_bars() as report:
        paths = record_episodes(
            policy,
            out,
            env,
            env_options=split_settings(settings),
            episodes=episodes,
            seed=seed,
            view_size=None if no_view else size,
            lossless=lossless,
            report=report,
        )
    if json:
        print_json({"recordings": paths})
    else:
        print(f"Recorded {len(paths)} in {out}. To watch: mattock replay {out}")
