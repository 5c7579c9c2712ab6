import re
from pathlib import Path
from typing import Annotated

import tyro

from mattock.cli.common import Device, Json, Settings, Threads, parse_settings, print_json
from mattock.envs.registry import canonical_name
from mattock.errors import InputError
from mattock.learn.config import Budget, TrainConfig
from mattock.progress import progress_bars


def run(
    env: str,
    /,
    *,
    steps: float | None = None,
    minutes: float | None = None,
    out: Path | None = None,
    resume: bool = False,
    settings: Settings,
    config: Annotated[TrainConfig, tyro.conf.arg(name="")] = TrainConfig(),
    device: Device = "cpu",
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Train an agent with PPO.

    Args:
        env: An id from `mattock envs`, or my_file.py:Scenario.
        steps: Stop after this many steps, summed over the worlds; 1e6 works too.
        minutes: Stop after this much training; 3 if there is no other limit.
        out: The run folder; by default runs/ and the env's name.
        resume: Continue the run in that folder from its newest checkpoint.
    """
    env_options = parse_settings(settings)
    budget = None if steps is None and minutes is None else Budget(_whole(steps), minutes)
    out = out or Path("runs", re.sub(r"^.*[/:]|-v\d+$", "", canonical_name(env)).lower())

    from mattock.learn.training import train

    with progress_bars() as report:
        result = train(
            env,
            out,
            budget,
            config,
            env_options=env_options,
            resume=resume,
            device=device,
            threads=threads,
            report=report,
        )
    latest = {name: value for row in result.metrics() for name, value in row.items()}
    if json:
        print_json({"run": out, "env": result.config.env, **latest})
    else:
        print(f"Trained for {latest['steps']:,} steps. Next: mattock eval {out}, or mattock video {out}")


def _whole(steps: float | None) -> int | None:
    if steps is not None and not float(steps).is_integer():
        raise InputError(f"steps must be a whole number, not {steps}")
    return None if steps is None else int(steps)
