"""The whole job in one call: train from pixels, evaluate, draw the curve and film the result."""

import itertools
from dataclasses import dataclass
from pathlib import Path

from mattock.errors import InputError
from mattock.experiments.curves import draw_learning_curve
from mattock.experiments.evaluation import Evaluation, evaluate
from mattock.experiments.video import record_video
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.training import train
from mattock.progress import Report, silent

_ENV = "mattock/Treechop-v0"


@dataclass(frozen=True)
class Demo:
    run: Path
    curve: Path
    video: Path
    evaluations: dict[str, Evaluation]
    """Of the trained, random and scripted policies, on the same unseen worlds."""


def run_demo(
    out: str | Path | None = None,
    *,
    minutes: float = 4,
    episodes: int = 100,
    video_seconds: float = 30,
    seed: int = 0,
    resume: bool = False,
    device: str = "cpu",
    report: Report = silent,
) -> Demo:
    """Teach an agent to chop trees. Results go to `out`, by default the first free `runs/demo-N`."""
    if episodes < 1 or not video_seconds > 0:  # Say so now, not after the training.
        raise InputError(f"episodes and video_seconds must be above 0, not {episodes} and {video_seconds}")
    folder = Path(out) if out else _default_folder(resume)
    budget, config = Budget(minutes=minutes), TrainConfig(seed=seed)
    run = train(_ENV, folder, budget, config, resume=resume, device=device, report=report)

    sources = {"trained": str(folder.absolute()), "random": "random", "scripted": "scripted"}
    evaluations = {
        name: evaluate(source, _ENV, episodes=episodes, report=report) for name, source in sources.items()
    }
    demo = Demo(folder, folder / "learning_curve.png", folder / "before_and_after.mp4", evaluations)
    draw_learning_curve(run, demo.curve, {name: evaluations[name].score for name in ("random", "scripted")})

    # The median episode shows what to expect, where the first might be a fluke.
    ranked = sorted(evaluations["trained"].episodes, key=lambda episode: episode.score)
    typical = ranked[len(ranked) // 2]
    record_video([sources["trained"]], demo.video, seed=typical.seed, seconds=video_seconds, report=report)
    return demo


def _default_folder(resume: bool) -> Path:
    """The first numbered folder that is free, or with `resume` the one before it."""
    number = next(number for number in itertools.count(1) if not Path(f"runs/demo-{number}").exists())
    return Path(f"runs/demo-{max(1, number - resume)}")
