"""Trains a run for each of several seeds."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mattock import checks
from mattock.envs.options import parse_options
from mattock.envs.registry import canonical_name, load_scenario
from mattock.errors import InputError, MattockError
from mattock.experiments.jobs import Failure, open_workers
from mattock.learn.config import Budget, TrainConfig
from mattock.learn.runs import Run
from mattock.progress import Report, silent

__all__ = ["SeedRuns", "train_seeds"]

MAX_SEEDS = 1000


@dataclass(frozen=True)
class SeedRuns:
    runs: dict[int, Run]
    failures: dict[int, Failure]


def parse_seeds(text: str) -> list[int]:
    """From "0-4" or "1,5,10-12"."""
    seeds: list[int] = []
    for part in text.split(","):
        if not (span := re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)):
            raise InputError(f"seeds look like 0-4 or 1,5,10-12, not {text!r}")
        first, last = int(span[1]), int(span[2] or span[1])
        if last < first:
            raise InputError(f"a range of seeds goes upwards, unlike {part.strip()}")
        if len(seeds) + last - first >= MAX_SEEDS:
            raise InputError(f"that is more than the limit of {MAX_SEEDS:,} seeds")
        seeds += range(first, last + 1)
    return seeds


def portable_options(env_options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Checked, and with absolute paths, for a process that may be in another folder."""
    checked = parse_options(env_options or {})
    return {name: getattr(checked, name) for name in env_options or ()}


def train_job(env: str, out: Path, budget: Budget | None, config: TrainConfig, **options: Any) -> None:
    """Safe to repeat: it carries on from whatever an earlier attempt saved."""
    from mattock.learn.training import train

    train(env, out, budget, config, resume=True, **options)


def train_seeds(
    env: str,
    out: str | Path,
    seeds: Iterable[int],
    budget: Budget | None = None,
    config: TrainConfig = TrainConfig(),
    *,
    env_options: Mapping[str, Any] | None = None,
    resume: bool = False,
    ray: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    report: Report = silent,
    **options: Any,
) -> SeedRuns:
    """As `train`, into `out/seed-N` for each seed. One that fails does not stop the rest."""
    env, out = canonical_name(env), Path(out).absolute()
    folders = {
        seed: out / f"seed-{seed}"
        for seed in (checks.integer("a seed", each, 0, 2**63 - 1) for each in seeds)
    }
    checks.integer("the number of seeds", len(folders), 1, MAX_SEEDS)
    load_scenario(env)  # A mistake that every seed would meet is better shown once.
    options |= {"env_options": portable_options(env_options), "device": device}
    if (out / "config.json").exists():
        raise InputError(f"{out} holds a single run; choose another --out for several seeds")
    if not resume and out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
        raise InputError(f"{out} is in use; choose another --out, or continue or add seeds with --resume")

    with open_workers(len(folders), ray, threads, gpus=int(device.startswith("cuda"))) as workers:
        pending = {}
        for seed, folder in folders.items():
            seeded = dataclasses.replace(config, seed=seed)
            job = functools.partial(
                train_job, env, folder, budget, seeded, threads=workers.threads, **options
            )
            pending[seed] = workers.submit(job)
        while unfinished := wait([each.future for each in pending.values()], timeout=1).not_done:
            spent = [
                _spent(folders[seed]) if each.future in unfinished else 1 for seed, each in pending.items()
            ]
            detail = f"{len(pending) - len(unfinished)} of {len(pending)} seeds"
            report("Training", min(sum(spent) / len(spent), 0.99), detail)
        failures = {seed: result for seed, each in pending.items() if (result := each.result()) is not None}
    report("Training", 1, f"{len(folders) - len(failures)} of {len(folders)} seeds")
    return SeedRuns(
        {seed: Run.open(folder) for seed, folder in folders.items() if seed not in failures}, failures
    )


def _spent(folder: Path) -> float:
    with suppress(MattockError, IndexError):  # It has not got that far.
        run = Run.open(folder)
        latest = run.metrics()[-1]
        return run.config.budget.spent(int(latest["steps"]), latest["seconds"])
    return 0.0
