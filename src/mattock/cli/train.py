import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import tyro

from mattock.cli.common import (
    Device,
    Json,
    OwnNetwork,
    Ray,
    Recurrent,
    Settings,
    Threads,
    parse_budget,
    parse_settings,
    print_json,
    with_network,
)
from mattock.envs.registry import is_mmo
from mattock.errors import InputError, StateError
from mattock.learn.config import TrainConfig
from mattock.learn.presets import find_preset, require_env, usual_folder
from mattock.learn.runs import Run
from mattock.progress import print_warning, progress_bars


def run(
    env: str | None = None,
    /,
    *,
    preset: str | None = None,
    steps: float | None = None,
    minutes: float | None = None,
    out: Path | None = None,
    resume: bool = False,
    settings: Settings,
    seeds: str | None = None,
    own_network: OwnNetwork = None,
    recurrent: Recurrent = False,
    config: Annotated[TrainConfig, tyro.conf.arg(name="")] = TrainConfig(),
    device: Device = "cpu",
    threads: Threads = None,
    workers: int = 1,
    ray: Ray = None,
    wandb: Annotated[str | None, tyro.conf.arg(metavar="[PROJECT]")] = None,
    json: Json = False,
) -> None:
    """Train an agent with PPO, by cloning recorded play, or in a world model.

    Args:
        env: An id from `mattock envs`, my_file.py:Scenario, or mmo, which has its own defaults and network.
        preset: minetester: their baseline's env, network, PPO settings and budget, which other flags change.
        steps: Stop after this many steps, summed over the worlds; 1e6 works too.
        minutes: Stop after this much training; 3 if there is no other limit.
        out: The run folder; by default runs/ and the env's name.
        resume: Continue the run in that folder from its newest checkpoint.
        seeds: Such as 0-4 or 1,5,9: a run for each, inside the folder.
        workers: Share one run between this many processes, on Ray Train.
        wandb: Also log to Weights & Biases.
    """
    budget = parse_budget(steps, minutes)
    out, env_options = out or usual_folder(env, preset), {}
    if preset is not None:  # `config` already starts from the preset's
        chosen = find_preset(preset)
        env, env_options = env or chosen.env, chosen.env_options
        budget = budget or chosen._budget_in(out, resume)
    env = require_env(env)
    config = with_network(config, own_network, recurrent)
    options: dict[str, Any] = {
        "env_options": env_options | parse_settings(settings, env),
        "resume": resume,
        "device": device,
    }
    options |= {"threads": threads, "ray": ray, "wandb": wandb}

    if seeds is None:
        from mattock.learn.training import train

        if ray is not None and workers == 1:
            raise InputError("--ray spreads several --seeds or --workers, so give one of those")
        with warnings.catch_warnings(), progress_bars() as report:
            warnings.showwarning = print_warning
            trained = train(env, out, budget, config, workers=workers, report=report, **options)
        latest = _latest(trained)
        if json:
            print_json(latest)
        else:
            other = "tournament" if is_mmo(env) else "video"
            hint = f"mattock eval {out}, or mattock {other} {out}"
            if trained.config.training.algo == "world-model":  # It has no actor worth scoring.
                hint = f"mattock video {out} --dream, or mattock inspect {out}"
            print(f"Trained for {latest['steps']:,} steps. Next: {hint}")
        return

    from mattock.experiments.seeds import parse_seeds, train_seeds

    if workers != 1 or config.seed:
        raise InputError("--seeds cannot be combined with --workers or --seed")
    with progress_bars() as report:
        result = train_seeds(env, out, parse_seeds(seeds), budget, config, report=report, **options)
    summaries = {seed: failure.summary for seed, failure in result.failures.items()}
    if json:
        print_json({"runs": {seed: _latest(run) for seed, run in result.runs.items()}, "failures": summaries})
    elif result.runs:
        print(f"Trained {len(result.runs)} seeds. Next: mattock compare {out}")
    if summaries:
        print(
            *dict.fromkeys(failure.traceback for failure in result.failures.values()), end="", file=sys.stderr
        )
        failed = "; ".join(f"seed {seed}: {summary}" for seed, summary in summaries.items())
        kept = f". The other {len(result.runs)} are kept; --resume tries these again" if result.runs else ""
        raise StateError(failed + kept)


def _latest(run: Run) -> dict[str, Any]:
    metrics = {name: value for row in run.metrics() for name, value in row.items()}
    return {"run": run.folder, "env": run.config.env, **metrics}
