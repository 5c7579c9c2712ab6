"""Times the tile game beside the real Neural MMO 2.1.2, on one core, in one run.

    python benchmarks/mmo_speed.py --peer ~/nmmo/bin/python    # see mmo_oracle.py for that Python

All agents are immortal, and choose uniformly among what each mask allows. Only `step` is timed, in CPU
seconds. The sides take turns, and each figure is the median of the rounds.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np


def make_config(nmmo, preset, folder=""):
    config = type(preset, (getattr(nmmo.config, preset), nmmo.config.AllGameSystems), {})()
    config.override(IMMORTAL=True, PATH_MAPS=folder)
    return config


def time_resets(reset, count=5):
    spans = []
    for seed in range(count + 1):
        start = time.process_time()
        reset(seed=seed)
        spans.append(time.process_time() - start)
    return statistics.median(spans[1:])


def time_env(package, preset, ticks, **options):
    nmmo, random = importlib.import_module(package), np.random.default_rng(0)

    def choose(mask):
        allowed = mask.nonzero()[0]
        return int(allowed[random.integers(len(allowed))])

    with tempfile.TemporaryDirectory() as folder:
        env = nmmo.Env(make_config(nmmo, preset, folder), seed=0, **options)
        reset = time_resets(env.reset)
        observations, _ = env.reset(seed=0)
    spent = 0.0
    for _ in range(ticks):
        actions = {
            agent: {
                verb: {name: choose(mask) for name, mask in masks.items()}
                for verb, masks in observations[agent]["ActionTargets"].items()
            }
            for agent in env.agents
        }
        start = time.process_time()
        observations = env.step(actions)[0]
        spent += time.process_time() - start
    return ticks * len(env.possible_agents) / spent, reset


def time_batch(preset, worlds, ticks, threads=1, **options):
    import mattock.mmo as nmmo

    clock = time.process_time if threads == 1 else time.perf_counter
    with nmmo.Batch(make_config(nmmo, preset), worlds, threads=threads, **options) as batch:
        reset, spent = time_resets(batch.reset) / worlds, 0.0
        for _ in range(ticks):
            actions = batch.sample_actions()
            start = clock()
            batch.step(actions)
            spent += clock() - start
    return ticks * worlds * batch.shape[1] / spent, reset


def tasks_of(function, **arguments):
    from mattock.mmo.task.task_api import OngoingTask, make_same_task

    return lambda: make_same_task(function, range(1, 129), arguments, OngoingTask)


def Eating(gs, subject):
    return len(subject.event.EAT_FOOD) / 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", required=True, help="a Python that has nmmo 2.1.2")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--ticks", type=int, default=256)
    args = parser.parse_args()
    from mattock.mmo.systems.item import Arrow
    from mattock.mmo.task.base_predicates import HarvestItem

    ticks, harvest = args.ticks, tasks_of(HarvestItem, item=Arrow, level=1, quantity=100)
    cases = {
        "Neural MMO, 128 agents": lambda: json.loads(
            subprocess.check_output([args.peer, __file__, "--serve", str(ticks)])
        ),
        "Env, 128 agents": lambda: time_env("mattock.mmo", "Medium", ticks),
        "Env, 128 agents, copy=False": lambda: time_env("mattock.mmo", "Medium", ticks, copy=False),
        "Env, 1,024 agents": lambda: time_env("mattock.mmo", "Large", ticks),
        "Batch, 1 world of 128": lambda: time_batch("Medium", 1, ticks),
        "Batch, 16 worlds of 128": lambda: time_batch("Medium", 16, ticks),
        "Batch, 2 worlds of 1,024": lambda: time_batch("Large", 2, ticks),
        "Batch, 16 × 128, a built-in predicate": lambda: time_batch(
            "Medium", 16, ticks, make_task_fn=harvest
        ),
        "Batch, 16 × 128, a Python predicate": lambda: time_batch(
            "Medium", 16, ticks // 4, make_task_fn=tasks_of(Eating)
        ),
        "Batch, 64 × 128, 2 threads, wall time": lambda: time_batch("Medium", 64, ticks, threads=2),
    }
    rounds = np.array([[case() for case in cases.values()] for _ in range(args.rounds)])
    rates, resets = np.median(rounds, axis=0).T
    print(f"{'':40}{'agent-steps/s':>14}{'× peer':>8}{'reset, ms':>11}")
    for name, rate, reset in zip(cases, rates, resets, strict=True):
        print(f"{name:40}{rate:14,.0f}{rate / rates[0]:8.1f}{1000 * reset:11.1f}")


if __name__ == "__main__":
    print(json.dumps(time_env("nmmo", "Medium", int(sys.argv[2])))) if sys.argv[1:2] == [
        "--serve"
    ] else main()
