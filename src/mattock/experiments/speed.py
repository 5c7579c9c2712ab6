"""Measures how fast an env steps."""

import itertools
import math
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from mattock.envs.registry import canonical_name, engine_of, make_vec
from mattock.errors import InputError
from mattock.progress import Report, silent

__all__ = ["Speed", "measure_speed"]

_SAMPLED_ACTIONS = 1009  # Drawn beforehand, so that sampling is not timed. A prime, so episodes differ.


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

    The clock starts before a reset onto fresh seeds, and every later reset is timed too.
    """
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0 and finite, not {seconds}")
    worlds = engine_of(env).usual_worlds if worlds is None else worlds
    with closing(make_vec(env, worlds=worlds, threads=threads, **(env_options or {}))) as envs:
        envs.action_space.seed(0)
        actions = itertools.cycle([envs.action_space.sample() for _ in range(_SAMPLED_ACTIONS)])
        envs.reset(seed=0)
        envs.step(next(actions))

        started = time.perf_counter()
        envs.reset(seed=worlds)
        steps = episodes = 0
        elapsed = next_report = 0.0
        while elapsed < seconds:
            _, _, terminated, truncated, _ = envs.step(next(actions))
            steps += envs.num_envs
            episodes += int((terminated | truncated).sum())
            elapsed = time.perf_counter() - started
            if elapsed >= min(next_report, seconds):
                report("Measuring", min(elapsed / seconds, 1), f"{steps / elapsed:,.0f} steps/s")
                next_report += 0.25
    return Speed(canonical_name(env), worlds, threads, steps, episodes, elapsed, steps / elapsed)
