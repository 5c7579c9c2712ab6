from pathlib import Path

from mattock.cli.common import Device, Json, format_score, print_json, print_table
from mattock.progress import progress_bars


def run(
    *,
    out: Path | None = None,
    minutes: float = 4,
    episodes: int = 100,
    video_seconds: float = 30,
    seed: int = 0,
    resume: bool = False,
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Teach an agent to chop trees from pixels, score it, and film it before and after.

    Args:
        out: The run folder; by default the first free runs/demo-N.
        minutes: How long to train.
        episodes: Unseen worlds on which each policy is scored.
        video_seconds: Length of the video.
        seed: Seeds the training.
        resume: Continue a demo that was interrupted.
    """
    from mattock.experiments.demo import run_demo

    with progress_bars() as report:
        demo = run_demo(
            out,
            minutes=minutes,
            episodes=episodes,
            video_seconds=video_seconds,
            seed=seed,
            resume=resume,
            device=device,
            report=report,
        )
    results = demo.evaluations.items()
    if json:
        summaries = {name: result.summary() for name, result in results}
        print_json({"run": demo.run, "curve": demo.curve, "video": demo.video, **summaries})
        return
    print()
    rows = [(name, format_score(result.score, result.standard_error)) for name, result in results]
    print_table(("Policy", f"Logs an episode, on {episodes} unseen worlds"), rows)
    print(f"\nRun:             {demo.run}\nLearning curve:  {demo.curve}\nVideo:           {demo.video}")
