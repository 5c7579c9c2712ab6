from pathlib import Path
from typing import Any

from mattock.cli.common import Json, Settings, print_json, split_settings
from mattock.errors import InputError
from mattock.progress import progress_bars


def run(
    policies: tuple[str, ...],
    /,
    *,
    dream: bool = False,
    env: str | None = None,
    out: Path | None = None,
    seconds: float = 30,
    seed: int = 0,
    size: tuple[int, int] = (640, 400),
    settings: Settings,
    json: Json = False,
) -> None:
    """Film a run before and after training, or several policies side by side.

    Args:
        policies: Run folders, checkpoints, random, scripted, plan:GOAL, or my_file.py:factory.
        dream: Film real frames beside those that a run's world model imagines under the same actions.
        env: An id or my_file.py:Scenario. A run defaults to the env that it was trained on.
        out: An .mp4, .gif or .webp; by default video.mp4 or dream.mp4, in the run folder if there is one.
        seconds: The video ends after this long, or when the episodes do.
        seed: Which of the evaluation's episodes to film.
        size: Width and height of each panel.
    """
    if dream and len(policies) != 1:
        raise InputError(f"--dream films one run, not {len(policies)}")
    one_run = len(policies) == 1 and Path(policies[0]).is_dir()
    out = out or Path(policies[0] if one_run else "", "dream.mp4" if dream else "video.mp4")
    options = split_settings(settings)
    with progress_bars() as report:
        how: dict[str, Any] = {"env_options": options, "seed": seed, "seconds": seconds, "size": size}
        if dream:
            from mattock.experiments.dream_video import record_dream

            record_dream(policies[0], out, env, report=report, **how)
        else:
            from mattock.experiments.video import record_video

            record_video(policies, out, env, report=report, **how)
    if json:
        print_json({"video": out})
    else:
        print(f"Video: {out}")
