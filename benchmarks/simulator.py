"""The default `MinecraftSim` under random actions: speed, resets, and what a long run leaves behind."""

import tempfile
import time

import numpy as np
import psutil
import tyro

from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import FastResetCallback, RecordCallback, RecordingCallback


def random_actions(sim: MinecraftSim, count: int) -> list[dict]:
    sim.action_space.seed(0)
    return [sim.action_space.sample() for _ in range(count)]


def speed(action_type: str, worlds: int, steps: int) -> None:
    """Drawing the actions is not timed."""
    rates, with_screen = [], 0
    with MinecraftSim(action_type) as sim:
        actions = random_actions(sim, steps)
        for seed in range(worlds):
            sim.reset(seed=seed)
            start = time.perf_counter()
            with_screen += sum(sim.step(action)[-1]["is_gui_open"] for action in actions)
            rates.append(steps / (time.perf_counter() - start))
    print(
        f"{action_type} actions: {worlds / sum(1 / rate for rate in rates):,.0f} steps/s "
        f"over {worlds} worlds ({min(rates):,.0f} to {max(rates):,.0f}); "
        f"a screen was open in {with_screen / worlds / steps:.0%}"
    )


def reset_time(label: str, callbacks: list, resets: int = 50) -> None:
    times = []
    with MinecraftSim(callbacks=callbacks) as sim:
        for _ in range(resets + 2):
            start = time.perf_counter()
            sim.reset()
            times.append(1000 * (time.perf_counter() - start))
    times = times[2:]  # the first of each kind loads kernels
    print(f"{label} reset: median {np.median(times):.0f} ms, slowest of {resets} {max(times):.0f} ms")


def long_run(label: str, callbacks: list, resets: int, steps: int = 100) -> None:
    process, marks = psutil.Process(), []
    with MinecraftSim(callbacks=callbacks) as sim:
        actions, start = random_actions(sim, 10 * steps), time.perf_counter()
        for episode in range(resets):
            sim.reset()
            for action in actions[episode % 10 :: 10]:
                sim.step(action)
            if (episode + 1) % max(resets // 5, 1) == 0:
                marks.append((process.memory_info().rss / 2**20, process.num_fds()))
        rate = resets * steps / (time.perf_counter() - start)
    print(f"{label}: {resets * steps:,} steps with {resets:,} resets, {rate:,.0f} steps/s. After each fifth:")
    print("  resident MB", *(f"{memory:.0f}" for memory, _ in marks))
    print("  open files ", *(files for _, files in marks))


def main(worlds: int = 10, steps: int = 1000, resets: int = 1000) -> None:
    """Time `steps` in each of `worlds`, and make two long runs of `resets` episodes; 0 leaves those out."""
    with MinecraftSim() as sim:  # compiles
        sim.reset()
        for action in random_actions(sim, 200):
            sim.step(action)
    for action_type in "agent", "env":
        speed(action_type, worlds, steps)
    reset_time("hard", [])
    reset_time("fast", [FastResetCallback(["plains", "forest", "mountains"], 1000)])
    if resets:
        long_run("plain", [], resets)
        with tempfile.TemporaryDirectory() as folder:
            recorders = [
                RecordCallback(f"{folder}/minestudio", frame_type="obs", record_actions=True),
                RecordingCallback(f"{folder}/mattock"),
            ]
            long_run("with both recorders", recorders, resets)


if __name__ == "__main__":
    tyro.cli(main)
