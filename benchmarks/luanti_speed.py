"""Steps a second and the time of a reset in the real Luanti engine, beside mattock's own.

One env at a time plays Treechop with random actions and a tick a step. Each episode is whole, and the resets
between them are counted in the rate.
"""

import statistics
import time
from contextlib import closing
from typing import Any

import numpy as np
import tyro

import mattock

BLIND = {"observe": ("blocks", "state")}
CONTESTANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "Luanti, 64×64": ("LuantiTreechop-v0", {}),
    "Luanti, no client": ("LuantiTreechop-v0", BLIND),
    "mattock, 64×64": ("Treechop-v0", {}),
    "mattock, 64×64, randomised": ("Treechop-v0", {"randomize": True}),
    "mattock, no pixels": ("Treechop-v0", BLIND),
}


def measure(name: str, options: dict[str, Any], episodes: int) -> str:
    rng, steps, resets, started = np.random.default_rng(0), 0, [], time.perf_counter()
    with closing(mattock.make(name, **options)) as env:
        env.reset(seed=0)
        ready = time.perf_counter()
        for _ in range(episodes):
            is_over = False
            while not is_over:
                _, _, terminated, truncated, _ = env.step(int(rng.integers(7)))
                steps, is_over = steps + 1, terminated or truncated
            before = time.perf_counter()
            env.reset()
            resets.append(1000 * (time.perf_counter() - before))
        rate = steps / (time.perf_counter() - ready)
    return (
        f"{rate:,.0f} | {statistics.median(resets):.0f} ms | {max(resets):.0f} ms | {ready - started:.1f} s"
    )


def main(episodes: int = 5) -> None:
    print("| | Steps/s | Median reset | Slowest reset | To the first observation |\n|---|---|---|---|---|")
    for title, (name, options) in CONTESTANTS.items():
        print(f"| {title} | {measure(name, options, episodes)} |", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
