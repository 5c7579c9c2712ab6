"""Measures how fast one env steps."""

import itertools
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from mattock.envs.registry import canonical_name, engine_of, is_mmo, make_vec
from mattock.experiments.speed.rotation import require_duration
from mattock.progress import Report, silent

# Drawn beforehand, so that sampling is not timed. Primes, so episodes differ.
_SAMPLED_ACTIONS, _SAMPLED_MMO_ACTIONS = 1009, 101
_MMO_WORLDS = 16


@dataclass(frozen=True)
class Speed:
    env: str
    worlds: int
    threads: int
    steps: int
    episodes: int
    seconds: float
    steps_per_second: float


def measure_speed(
    env: str,
    *,
    worlds: int | None = None,
    threads: int = 1,
    seconds: float = 10,
    env_options: Mapping[str, Any] | None = None,
    report: Report = silent,
) -> Speed:
    """Step with random actions for about `seconds`, compile time apart.

    The clock starts before a reset onto fresh seeds, and every later reset is timed too. A seat whose player
    has finished, or died, takes no steps.
    """
    require_duration(seconds)
    if worlds is None:
        worlds = _MMO_WORLDS if is_mmo(env) else engine_of(env).usual_worlds
    samples = _SAMPLED_MMO_ACTIONS if is_mmo(env) else _SAMPLED_ACTIONS
    with closing(make_vec(env, worlds=worlds, threads=threads, **(env_options or {}))) as envs:
        envs.action_space.seed(0)
        actions = itertools.cycle([envs.action_space.sample() for _ in range(samples)])
        envs.reset(seed=0)
        envs.step(next(actions))

        started = time.perf_counter()
        _, info = envs.reset(seed=worlds)
        steps = episodes = 0
        elapsed = next_report = 0.0
        while elapsed < seconds:
            steps += int(info["active"].sum()) if "active" in info else envs.num_envs
            _, _, terminated, truncated, info = envs.step(next(actions))
            episodes += int((terminated | truncated).sum())
            elapsed = time.perf_counter() - started
            if elapsed >= min(next_report, seconds):
                report("Measuring", min(elapsed / seconds, 1), f"{steps / elapsed:,.0f} steps/s")
                next_report += 0.25
    return Speed(canonical_name(env), worlds, threads, steps, episodes, elapsed, steps / elapsed)
