"""Evaluations, seeds, sweeps and comparisons; videos; and the work behind the other commands.

Each name loads on first use, since each needs other extras.
"""

from typing import TYPE_CHECKING, Any

from mattock.loading import load_lazily

if TYPE_CHECKING:
    from mattock.experiments.comparison import Comparison, MethodResult, compare
    from mattock.experiments.dream_video import record_dream
    from mattock.experiments.evaluation import EpisodeResult, Evaluation
    from mattock.experiments.exploring import compare_explorers, explore
    from mattock.experiments.intervals import Estimate
    from mattock.experiments.seeds import SeedRuns, train_seeds
    from mattock.experiments.sweeps import Sweep, Trial, sweep

__all__ = [
    "Comparison",
    "EpisodeResult",
    "Estimate",
    "Evaluation",
    "MethodResult",
    "SeedRuns",
    "Sweep",
    "Trial",
    "compare",
    "compare_explorers",
    "explore",
    "record_dream",
    "sweep",
    "train_seeds",
]

_HOMES = {
    **dict.fromkeys(["Comparison", "MethodResult", "compare"], "comparison"),
    "record_dream": "dream_video",
    **dict.fromkeys(["EpisodeResult", "Evaluation"], "evaluation"),
    **dict.fromkeys(["compare_explorers", "explore"], "exploring"),
    "Estimate": "intervals",
    **dict.fromkeys(["SeedRuns", "train_seeds"], "seeds"),
    **dict.fromkeys(["Sweep", "Trial", "sweep"], "sweeps"),
}


def __getattr__(name: str) -> Any:
    return load_lazily(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return __all__
