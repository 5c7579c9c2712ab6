"""What one tick, one reset, one world and one start cost."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

import mattock

FIRST_FRAME = "import gymnasium, mattock; gymnasium.make('mattock/Treechop-v0').reset(seed=0)"


def start_times() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for name in "first start ever", "later start":
            start = time.perf_counter()
            environment = os.environ | {"MATTOCK_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", FIRST_FRAME], env=environment, check=True)
            print(f"{name}, from launching Python to the first frame: {time.perf_counter() - start:.2f} s")


def tick_time(ticks: int = 50_000) -> None:
    world, rng = mattock.World(seed=0, biome="forest"), np.random.default_rng(0)
    actions = [
        {"forward": 1, "attack": 1, "jump": int(rng.random() < 0.3), "camera": (0, rng.normal(0, 5))}
        for _ in range(ticks)
    ]
    start = time.perf_counter()
    for action in actions:
        world.step(action)
    print(f"World.step, walking and digging: {(time.perf_counter() - start) / ticks * 1e6:.1f} µs")


def reset_time(resets: int = 300) -> None:
    env, times = mattock.make("Treechop-v0"), []
    env.reset(seed=0)
    for _ in range(resets):
        start = time.perf_counter()
        env.reset()
        times.append(1000 * (time.perf_counter() - start))
    print(f"fresh seed to the first frame: mean {np.mean(times):.1f} ms, worst {max(times):.1f} ms")


def memory(worlds: int = 64, steps: int = 1_000_000) -> None:
    process, rng = psutil.Process(), np.random.default_rng(0)
    before = process.memory_info().rss
    envs = mattock.make_vec("Treechop-v0", worlds)
    envs.reset(seed=0)
    for quarter in range(1, 5):
        for _ in range(steps // 4 // worlds):
            envs.step(rng.integers(envs.single_action_space.n, size=worlds))
        each = (process.memory_info().rss - before) / worlds / 1e6
        print(f"resident memory after {quarter * steps // 4:,} steps: {each:.2f} MB a world")


if __name__ == "__main__":
    start_times()
    tick_time()
    reset_time()
    memory()
