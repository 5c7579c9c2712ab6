"""Compares mattock's tile game with the real Neural MMO 2.1.2.

    python3.10 -m venv ~/nmmo && ~/nmmo/bin/pip install nmmo==2.1.2
    python benchmarks/mmo_oracle.py --peer ~/nmmo/bin/python [ticks] [maps] [statistics] [record]

ticks       the trials of tests/mmo_trials.py, tick by tick, for several seeds
maps        the heights of generated maps
statistics  the default game with each side's own chance, under one simple policy
record      rewrites the small traces that the tests replay
"""

import argparse
import importlib
import pickle
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS))
import mmo_trials  # noqa: E402

SMALL, LARGE = (12, 24, 200), (48, 32, 300)  # players, MAP_CENTER, ticks
MAPS = [("Small", 1, 0, False), ("Medium", 1, 0, False), ("Medium", 8, 5, False), ("Medium", 4, 3, True)]


def trial(package, folder, name, shape, seed):
    return mmo_trials.play(package, name, folder, *shape, seed)


def heights(package, folder, preset, count, index, flipped):
    nmmo = importlib.import_module(package)
    keys = {"MAP_N": count, "TERRAIN_FLIP_SEED": flipped}
    config = type("Maps", (getattr(nmmo.config, preset), nmmo.config.Terrain), keys)()
    return nmmo.MapGenerator(config).generate_map(index, np.random.default_rng(0))[0].astype(np.float16)


def forage(observation, heads, chooser):
    """Random but allowed, except that it steps onto food, or towards water when thirsty."""
    action = mmo_trials.as_action(mmo_trials.choose(observation, heads, 0.5, chooser), heads)
    me = next(row for row in observation["Entity"] if row[0] == observation["AgentId"])
    tiles, allowed = (
        observation["Tile"][:, 2].reshape(15, 15),
        observation["ActionTargets"]["Move"]["Direction"],
    )
    wanted = np.argwhere(tiles == (1 if me[14] < me[13] else 4)) - 7
    steps = np.array([(-1, 0), (1, 0), (0, 1), (0, -1)])
    if len(wanted) and allowed[:4].any() and chooser.random() < 0.8:
        distances = np.abs(wanted[None] - steps[:, None]).sum(axis=2).min(axis=1)
        action["Move"] = {"Direction": int(np.argmin(np.where(allowed[:4], distances, 99)))}
    return action


def statistics(package, folder, episodes):
    """A dict of figures for each episode."""
    nmmo = importlib.import_module(package)
    codes = importlib.import_module(f"{package}.lib.event_code").EventCode
    names = {int(getattr(codes, name)): name for name in dir(codes) if name.isupper()}
    config = nmmo.config.Default()
    config.override(PATH_MAPS=folder, HORIZON=128, EXCHANGE_BASE_GOLD=3)
    env, figures = nmmo.Env(config, seed=0), []
    heads, chooser = mmo_trials.heads_of(env), random.Random(0)
    for episode in range(episodes):
        if package == "nmmo":
            env.realm.map.pathfinding_cache.clear()  # or its NPCs follow the paths of the last map
        (observations, _), steps = env.reset(seed=episode), 0
        tiles = Counter(
            env.realm.map.tiles[row, col].material.index for row in range(160) for col in range(160)
        )
        while env.agents:
            steps += len(env.agents)
            observations = env.step(
                {agent: forage(observations[agent], heads, chooser) for agent in env.agents}
            )[0]
        counts, npcs = Counter(env.realm.event_log.get_data()[:, 3].tolist()), list(env.realm.npcs.values())
        figures.append(
            {"lifetime": steps / config.PLAYER_N, "NPC level": np.mean([npc.attack_level for npc in npcs])}
            | {"NPC gear": np.mean([npc.item_level.val for npc in npcs])}
            | {"hostile NPCs": sum(npc.npc_type.val == 3 for npc in npcs)}
            | {f"{name} tiles": tiles[index] for name, index in (("grass", 2), ("ore", 7), ("foliage", 4))}
            | {name: counts[code] for code, name in sorted(names.items())}
        )
    return figures


def in_peer(python, function, *arguments):
    """Each call has a process of its own, since Neural MMO keeps parts of a config in its classes."""
    with tempfile.TemporaryDirectory() as folder:
        job = pickle.dumps((function.__name__, folder, arguments))
        done = subprocess.run([python, __file__, "--serve"], input=job, stdout=subprocess.PIPE, check=True)
    return pickle.loads(done.stdout)


def serve():
    name, folder, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[name]("nmmo", folder, *arguments), sys.stdout.buffer)


def compare_ticks(python, seeds):
    steps, events, faults = 0, Counter(), 0
    for name in mmo_trials.TRIALS:
        for seed in range(1, seeds + 1):
            recorded = in_peer(python, trial, name, LARGE, seed)
            difference = mmo_trials.first_difference(name, recorded, "")
            steps += int((recorded["actions"] >= 0).any(axis=2).sum())
            events.update(recorded["events"][:, 3].tolist())
            faults += difference is not None
            print(f"{name:12} seed {seed}: {difference or 'the same'}", flush=True)
    print(f"{steps:,} agent-steps, {events.total():,} events of {len(events)} kinds; {faults} differ")
    return faults


def compare_maps(python):
    faults = 0
    for recipe in MAPS:
        theirs, ours = in_peer(python, heights, *recipe), heights("mattock.mmo", "", *recipe)
        faults += bool((theirs != ours).any())
        print(f"{recipe}: {(theirs != ours).sum()} of {ours.size:,} heights differ")
    return faults


def compare_statistics(python, episodes):
    sides, faults = (in_peer(python, statistics, episodes), statistics("mattock.mmo", "", episodes)), 0
    print(f"{'':16}{'Neural MMO':>20}{'mattock':>20}{'z':>7}")
    for key in sides[0][0]:
        values = np.array([[episode[key] for episode in side] for side in sides], float)
        means, errors = values.mean(axis=1), values.std(axis=1, ddof=1) / np.sqrt(episodes)
        z = (means[1] - means[0]) / max(np.hypot(*errors), 1e-9)
        faults += abs(z) > 3
        cells = "".join(f"{mean:12.2f} ±{error:6.2f}" for mean, error in zip(means, errors, strict=True))
        print(f"{key:16}{cells}{z:7.1f}")
    return faults


def record(python):
    folder = TESTS / "mmo" / "traces"
    folder.mkdir(exist_ok=True)
    for name in mmo_trials.TRIALS:
        np.savez_compressed(folder / f"{name}.npz", **in_peer(python, trial, name, SMALL, 0))
    rows = {str(recipe): in_peer(python, heights, *recipe)[::9, ::9] for recipe in MAPS}
    np.savez_compressed(folder / "heights.npz", **rows)
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", required=True, help="a Python that has nmmo 2.1.2")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("parts", nargs="*", default=["ticks", "maps", "statistics"])
    args = parser.parse_args()
    parts = {
        "ticks": lambda: compare_ticks(args.peer, args.seeds),
        "maps": lambda: compare_maps(args.peer),
        "statistics": lambda: compare_statistics(args.peer, args.episodes),
        "record": lambda: record(args.peer),
    }
    sys.exit(int(sum([parts[name]() for name in args.parts]) > 0))


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
