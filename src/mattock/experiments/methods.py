"""Finds the seeds of the methods in a comparison, and refuses those that cannot be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mattock.envs.registry import is_mmo, load_scenario
from mattock.errors import FormatError, InputError
from mattock.experiments.seeds import SeedPlan
from mattock.learn.runs import SEEDS_FILE, Run, read_versioned
from mattock.learn.settings import as_json, flat_settings


@dataclass(frozen=True)
class Method:
    name: str
    runs: list[Run]
    """The finished ones, in the order of their seeds."""
    left_out: dict[str, str]
    """Why each other seed does not count, by the name of its folder."""


def find_methods(folders: Sequence[Path], taken: Sequence[str] = ()) -> list[Method]:
    """A method for each folder. Its name is the folder's, or the path where that is shared or `taken`."""
    resolved = [folder.resolve() for folder in folders]
    names = [*(folder.name for folder in resolved), *taken]
    methods = []
    for folder, full in zip(folders, resolved, strict=True):
        if resolved.count(full) > 1:
            raise InputError(f"{folder} is named twice")
        path = str(folder) if len(folder.parts) > 1 else f"./{folder}"
        methods.append(_find_method(full.name if names.count(full.name) == 1 else path, folder))
    runs = [method.runs[0] for method in methods]
    _require_alike(runs, [{"env": run.config.env} for run in runs], "scores on different envs do not compare")
    _require_alike(runs, [task_options(run) for run in runs], "scores on different tasks do not compare")
    return methods


def task_options(run: Run) -> dict[str, Any]:
    """The env options that change what a score means. The others, such as `size`, are part of a method."""
    if is_mmo(run.config.env):
        return {}  # its score is always on the held-out tasks
    scenario, stored = load_scenario(run.config.env), run.config.env_options
    usual = {"max_ticks": scenario.max_ticks, "players": scenario.players, "mods": [], "scenario_options": {}}
    return {name: stored.get(name) or value for name, value in usual.items()}


def _find_method(name: str, folder: Path) -> Method:
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}")
    numbered = {
        int(match[1]): path
        for path in folder.iterdir()
        if (match := re.fullmatch(r"seed-(0|[1-9][0-9]*)", path.name))
    }
    if (folder / "config.json").exists():
        candidates = [folder]
    elif (folder / SEEDS_FILE).exists():
        planned = read_versioned(folder / SEEDS_FILE, SeedPlan).seeds
        candidates = [folder / f"seed-{seed}" for seed in sorted({*planned, *numbered})]
    elif numbered:
        span = range(min(numbered), max(numbered) + 1)
        # A gap in 0, 1, 3 is a lost seed. The gaps in 1, 42, 1000 are not.
        expected = span if span.stop - span.start <= 2 * len(numbered) else sorted(numbered)
        candidates = [folder / f"seed-{seed}" for seed in expected]
    else:
        raise InputError(f"{folder} holds neither a run nor folders of runs named seed-0, seed-1 and so on")

    reasons = {path: _why_not_finished(path) for path in candidates}
    runs = [Run.open(path) for path, reason in reasons.items() if reason is None]
    left_out = {path.name: reason for path, reason in reasons.items() if reason is not None}
    if not runs:
        causes = "; ".join(f"{seed} {reason}" for seed, reason in left_out.items())
        raise InputError(f"{folder} has no finished run: {causes}")
    _require_alike(
        runs, [_settings(run) for run in runs], "the seeds of a method must have the same settings"
    )
    first_with: dict[int, Run] = {}
    for run in runs:
        if (first := first_with.setdefault(seed := run.config.training.seed, run)) is not run:
            raise InputError(f"{first.folder} and {run.folder} both have seed {seed}, so are not independent")
    return Method(name, runs, left_out)


def _why_not_finished(folder: Path) -> str | None:
    if not (folder / "config.json").exists():
        return "holds no run" if folder.exists() else "is missing"
    try:
        run = Run.open(folder)
        latest = (run.metrics() or [{"steps": 0, "seconds": 0}])[-1]
    except FormatError as error:
        return f"cannot be read ({error})"
    steps = int(latest["steps"])
    if (spent := run.config.budget.spent(steps, latest["seconds"])) < 1:
        return f"is unfinished, at {int(100 * spent)}% of its budget"
    return None if run.checkpoints()[-1:] == [run.checkpoint_path(steps)] else "lacks its final checkpoint"


def _settings(run: Run) -> dict[str, Any]:
    config = run.config
    budget = {f"budget.{name}": value for name, value in as_json(config.budget).items()}
    return flat_settings(config.env, config.env_options, config.training) | {"seed": None} | budget


def _require_alike(runs: Sequence[Run], settings: Sequence[dict[str, Any]], rule: str) -> None:
    for run, its in zip(runs, settings, strict=True):
        for name in settings[0] | its:
            if (first := settings[0].get(name)) != its.get(name):
                raise InputError(
                    f"{runs[0].folder} has {name}={first} and {run.folder} has {its.get(name)}, but {rule}"
                )
