"""Cloning on Treechop: how near it comes to its demonstrator, what it is worth to PPO, and its memory.

Programs make all the demonstrations. Whatever `--out` already holds is used again.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

import tyro

from mattock import evaluate, record_episodes, train
from mattock.cli.common import format_score, print_table
from mattock.experiments.comparison import compare
from mattock.experiments.curves import combine_curves, draw_curves
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.runs import Run
from mattock.recording import find_recordings

ENV = "treechop"
IMAGES = Path(__file__).parents[1] / "docs" / "images"
DEMONSTRATIONS = {"pixels": 200, "scripted": 400}  # episodes
TEACHER_STEPS, CLONING_STEPS, PPO_STEPS = 600_000, 400_000, 200_000
TEACHER_SEED = 100  # so that no run in the comparison repeats it
SMALL_BUFFER = 32  # Megabytes, which a tenth of the demonstrations fills too.

Part = Literal["clone", "fine-tune", "memory"]


def main(
    parts: tuple[Part, ...] = ("clone", "fine-tune", "memory"),
    seeds: int = 3,
    episodes: int = 100,
    out: Path = Path("runs/cloning"),
    images: Path = IMAGES,
    threads: int = 1,
) -> None:
    """Print a table for each part.

    Args:
        seeds: Of PPO, for each of the two ways to start it.
        episodes: Unseen worlds on which each policy is scored.
        images: Gets cloning.png and cloning_then_ppo.png.
    """
    images.mkdir(parents=True, exist_ok=True)
    if "clone" in parts:
        measure_cloning(out, episodes, images / "cloning.png", threads)
    if "fine-tune" in parts:
        measure_fine_tuning(out, seeds, episodes, images / "cloning_then_ppo.png", threads)
    if "memory" in parts:
        measure_memory(out, threads)


def demonstrator(name: str, out: Path, threads: int) -> str:
    if name == "scripted":
        return name
    config = TrainConfig(seed=TEACHER_SEED)
    run = train(ENV, out / "teacher", Budget(steps=TEACHER_STEPS), config, resume=True, threads=threads)
    return str(run.folder)


def demonstrations(name: str, out: Path, threads: int) -> Path:
    """On worlds of the training split, which no evaluation plays."""
    folder = out / f"by-{name}"
    made = len(find_recordings(folder)) if folder.exists() else 0
    if missing := DEMONSTRATIONS[name] - made:
        policy, options = demonstrator(name, out, threads), {"split": "train"}
        record_episodes(policy, folder, ENV, env_options=options, episodes=missing, seed=made, view_size=None)
    return folder


def clone(name: str, out: Path, threads: int) -> Run:
    data, budget = demonstrations(name, out, threads), Budget(steps=CLONING_STEPS)
    return train(ENV, out / f"clone-of-{name}", budget, algo="bc", data=data, resume=True, threads=threads)


def measure_cloning(out: Path, episodes: int, image: Path, threads: int) -> None:
    rows, curves, levels = [], {}, {}
    for name in DEMONSTRATIONS:
        run = clone(name, out, threads)
        theirs, ours = (
            evaluate(policy, ENV, episodes=episodes, threads=threads)
            for policy in (demonstrator(name, out, threads), run.folder)
        )
        scores = [format_score(each.score, each.standard_error) for each in (theirs, ours)]
        last = run.metrics()[-1]
        fit = f"{last['held_out_accuracy']:.0%}", f"{last['held_out_balanced_accuracy']:.0%}"
        rows.append((name, f"{last['seconds']:.0f}", *fit, *scores, f"{ours.score / theirs.score:.0%}"))
        label = "PPO agent" if name == "pixels" else "scripted player"
        curves[f"clone of {label}"], levels[f"{label}  {theirs.score:.1f}"] = (
            combine_curves([run]),
            theirs.score,
        )
    draw_curves(curves, image, "Cloning on Treechop", levels, "recorded steps drawn")
    print_table(
        ("Demonstrator", "Seconds", "Accuracy", "Balanced", "Its score", "The clone's", "Share"), rows
    )


def measure_fine_tuning(out: Path, seeds: int, episodes: int, image: Path, threads: int) -> None:
    starts = {"cloning then PPO": clone("scripted", out, threads).folder, "PPO alone": None}
    folders, curves = {name: out / name.lower().replace(" ", "-") for name in starts}, {}
    for name, init in starts.items():
        budget, common = Budget(steps=PPO_STEPS), {"init": init, "resume": True, "threads": threads}
        runs = [
            train(ENV, folders[name] / f"seed-{seed}", budget, TrainConfig(seed=seed), **common)
            for seed in range(seeds)
        ]
        curves[name] = combine_curves(runs)
    draw_curves(curves, image, f"PPO on Treechop, {seeds} seeds each", {}, "steps of PPO")
    methods = compare(list(folders.values()), out / "comparison", episodes=episodes).methods
    rows = [
        (
            each.name,
            f"{each.score.value:.1f}",
            f"{each.score.low:.1f} to {each.score.high:.1f}",
            ", ".join(f"{score:.1f}" for score in each.seed_scores),
        )
        for each in methods
    ]
    print_table(("Method", "IQM", "95% interval", "Each seed"), rows)


def measure_memory(out: Path, threads: int) -> None:
    paths, rows = find_recordings(demonstrations("scripted", out, threads)), []
    for some in paths[: len(paths) // 10], paths:
        with tempfile.TemporaryDirectory() as scratch:
            flags = f"--algo bc --steps 1e5 --bc.buffer-megabytes {SMALL_BUFFER} --threads {threads}".split()
            command = [sys.executable, "-m", "mattock.cli", "train", ENV, *flags, "--out", scratch, "--data"]
            rows.append((str(len(some)), f"{peak_megabytes([*command, *map(str, some)]):.0f}"))
    print_table(("Episodes", "Peak resident MB"), rows)


def peak_megabytes(command: list[str]) -> float:
    """On Linux a child's peak starts from its parent's size, so a small process stands between."""
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", between, *command]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    tyro.cli(main)
