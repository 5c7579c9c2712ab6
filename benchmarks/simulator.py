"""What `mattock bench` leaves out about `MinecraftSim`: `env` actions, resets, and what a long run leaves."""

import tempfile
import time

import numpy as np
import psutil
import tyro

from mattock.experiments.speed.contestants import InProcess
from mattock.experiments.speed.own_games import random_sim_actions, simulator
from mattock.experiments.speed.rotation import rotate
from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import FastResetCallback, RecordCallback, RecordingCallback


def speed(worlds: int, steps: int) -> None:
    tally = rotate({"env": InProcess(simulator("env", worlds, steps))}, seconds=1e-6)["env"]  # one round
    spread = "{slowest_world:,.0f} to {fastest_world:,.0f}; a screen was open in {share_with_a_screen:.0%}"
    print(f"env actions: {tally.steps_per_second:,.0f} steps/s; by world,", spread.format(**tally.facts))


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
        actions, start = random_sim_actions(sim, 10 * steps), time.perf_counter()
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
    speed(worlds, steps)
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
