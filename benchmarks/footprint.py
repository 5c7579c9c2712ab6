"""What one tick, one reset, one world and one start cost, and the worst that a journey or a flood adds."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil

import mattock

FIRST_FRAME = "import gymnasium, mattock; gymnasium.make('mattock/Treechop-v0').reset(seed=0)"


EVERYTHING = """
import importlib, pkgutil, mattock.engine, mattock.envs.stepping, mattock.render
from mattock.jit import prepare
modules = [mattock.envs.stepping]
for package in mattock.engine, mattock.render:
    found = pkgutil.iter_modules(package.__path__, package.__name__ + ".")
    modules += [importlib.import_module(module.name) for module in found]
prepare(*(value for module in modules for value in vars(module).values()))
"""


def time_python(label: str, code: str, cache: str) -> None:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"MATTOCK_CACHE_DIR": cache}, check=True)
    print(f"{label}: {time.perf_counter() - start:.2f} s")


def start_times() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for name in "first start ever", "later start":
            time_python(f"{name}, from launching Python to the first frame", FIRST_FRAME, cache)
    with tempfile.TemporaryDirectory() as cache:
        time_python("compiling every kernel", EVERYTHING, cache)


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


def journey(blocks: int = 10_000) -> None:
    """Overland by day and night, with mobs and a frame every tick. A walker who is stuck is lifted onward."""
    world, process = mattock.World(seed=0), psutil.Process()
    player, start = world.players[0], world.players[0].position[2]
    player.add_effect("resistance", 10**7, level=5)
    player.add_effect("saturation", 10**7)
    for quarter in range(1, 5):
        while player.position[2] - start < quarter * blocks / 4:
            before = player.position[2]
            for _ in range(20):
                world.step({"forward": 1, "jump": 1})
                world.render((64, 64), view_distance=32)
            x, _, z = player.position
            if z - before < 0.5:
                player.teleport((x, world.surface_height(x, z + 1), z + 1))
        size, edits = process.memory_info().rss / 1e6, len(world.snapshot().pools["edits"])
        print(f"after {quarter * blocks // 4:,} blocks: {size:.1f} MB resident, {edits} edited sections")


def flood(ticks: int = 600) -> None:
    """Take the whole bed from under 48×48 blocks of sea, down to a hall that is 20 high."""
    world = mattock.World(seed=0, biome="ocean", spawn_mobs=False)
    player = world.players[0]
    x, _, z = player.position
    world.fill((x, 62, z), (x, 62, z), "stone")
    player.teleport((x, 63, z))

    def report(name: str) -> None:
        times = []
        for _ in range(ticks):
            start = time.perf_counter()
            world.step()
            times.append(1e6 * (time.perf_counter() - start))
        print(f"a tick {name}: mean {np.mean(times):.0f} µs, worst {max(times):.0f} µs")

    report("by a calm sea")
    world.fill((x - 24, 36, z - 24), (x + 23, 56, z + 23), "air")
    report("as the sea drains into a cave")


if __name__ == "__main__":
    start_times()
    tick_time()
    reset_time()
    memory()
    journey()
    flood()
