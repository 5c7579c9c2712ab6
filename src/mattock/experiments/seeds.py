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

import msgspec

from mattock import checks
from mattock.envs.options import parse_options, portable_options
from mattock.envs.registry import canonical_name, training_options
from mattock.errors import InputError, MattockError
from mattock.experiments.jobs import Failure, Pending, open_workers
from mattock.learn.config import Budget, TrainConfig, default_config
from mattock.learn.inheritance import inherit
from mattock.learn.runs import FORMAT, SEEDS_FILE, Run, read_versioned, require_unused, write_json
from mattock.learn.settings import as_json, flat_settings, require_same_settings
from mattock.loading import load_object
from mattock.progress import Report, silent

MAX_SEEDS = 1000


@dataclass(frozen=True)
class SeedRuns:
    runs: dict[int, Run]
    failures: dict[int, Failure]


class SeedPlan(msgspec.Struct, frozen=True, kw_only=True):
    """What `seeds.json` holds, so that a seed which starts later gets the same settings."""

    format: int = FORMAT
    seeds: list[int]
    env: str
    env_options: dict[str, Any]
    budget: Budget | None
    training: TrainConfig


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


def train_job(env: str, out: Path, budget: Budget | None, config: TrainConfig, **options: Any) -> None:
    """Safe to repeat: it carries on from whatever an earlier attempt saved."""
    from mattock.learn.training import train

    train(env, out, budget, config, resume=True, **options)


def train_seeds(
    env: str,
    out: str | Path,
    seeds: Iterable[int],
    budget: Budget | None = None,
    config: TrainConfig | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    resume: bool = False,
    ray: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    wandb: str | None = None,
    checkpoint_seconds: float = 30,
    report: Report = silent,
) -> SeedRuns:
    """As `train`, into `out/seed-N` for each seed. One that fails does not stop the rest."""
    out, chosen = (
        Path(out).absolute(),
        sorted({checks.integer("a seed", each, 0, 2**63 - 1) for each in seeds}),
    )
    checks.integer("the number of seeds", len(chosen), 1, MAX_SEEDS)
    asked = as_json(portable_options(env_options, env))
    plan = SeedPlan(
        seeds=chosen,
        env=canonical_name(env),
        env_options=asked,
        budget=budget,
        training=config or default_config(env),
    )
    if (out / "config.json").exists():
        raise InputError(f"{out} holds a single run; choose another --out for several seeds")
    if resume and (out / SEEDS_FILE).exists():
        plan = _continued(out, plan)
    else:
        require_unused(out)
        training, inherited = inherit(plan.env, plan.training, plan.env_options)
        plan = msgspec.structs.replace(plan, training=training, env_options=inherited)
    # A mistake that every seed would meet is better shown once.
    training_options(plan.env)
    if plan.training.network.source:
        load_object(plan.training.network.source)
    if ray is None and device != "cpu":
        from mattock.learn.devices import find_device

        find_device(device)

    folders = {seed: out / f"seed-{seed}" for seed in chosen}
    with open_workers(len(folders), ray, threads, gpus=int(device.startswith("cuda"))) as workers:
        write_json(out / SEEDS_FILE, plan)
        options = {"env_options": plan.env_options, "threads": workers.threads, "device": device}
        options |= {"wandb": wandb, "checkpoint_seconds": checkpoint_seconds}
        pending = {}
        for seed, folder in folders.items():
            seeded = dataclasses.replace(plan.training, seed=seed)
            pending[seed] = workers.submit(
                functools.partial(train_job, plan.env, folder, plan.budget, seeded, **options)
            )
        failures = _await(pending, folders, report)
    if not any(out.glob("seed-*/config.json")):  # The same command must work once the fault is mended.
        (out / SEEDS_FILE).unlink()
    return SeedRuns({seed: Run.open(folders[seed]) for seed in chosen if seed not in failures}, failures)


def _continued(out: Path, asked: SeedPlan) -> SeedPlan:
    plan = read_versioned(out / SEEDS_FILE, SeedPlan)
    options = parse_options({**training_options(plan.env), **plan.env_options}, plan.env)
    stored = flat_settings(plan.env, as_json(options), plan.training)
    require_same_settings(out, stored, asked.env, asked.env_options, asked.training)
    return msgspec.structs.replace(
        plan, seeds=sorted({*plan.seeds, *asked.seeds}), budget=asked.budget or plan.budget
    )


def _await(pending: dict[int, Pending[None]], folders: dict[int, Path], report: Report) -> dict[int, Failure]:
    try:
        while unfinished := wait([each.future for each in pending.values()], timeout=1).not_done:
            spent = [
                _spent(folders[seed]) if each.future in unfinished else 1 for seed, each in pending.items()
            ]
            detail = f"{len(pending) - len(unfinished)} of {len(pending)} seeds"
            report("Training", min(sum(spent) / len(spent), 0.99), detail)
        failures = {seed: result for seed, each in pending.items() if (result := each.result()) is not None}
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("continue the seeds with --resume")
        raise
    report("Training", 1, f"{len(pending) - len(failures)} of {len(pending)} seeds")
    return failures


def _spent(folder: Path) -> float:
    with suppress(MattockError, IndexError):  # It has not got that far.
        run = Run.open(folder)
        latest = run.metrics()[-1]
        return run.config.budget.spent(int(latest["steps"]), latest["seconds"])
    return 0.0
