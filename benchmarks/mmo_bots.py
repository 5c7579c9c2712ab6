"""How long the tile game's bots live and what they get done, here and in Neural MMO 2.1.2.

With `--peer`, this file is also run by that interpreter, so it needs only NumPy and the package under test.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

GATHERERS = ["Fisher", "Herbalist", "Prospector", "Carver", "Alchemist"]
FIGHTERS = ["Melee", "Range", "Mage"]
POPULATIONS = {
    "Forage": ["Forage"],
    "The five gatherers": GATHERERS,
    "The three fighters": FIGHTERS,
    "Those eight": GATHERERS + FIGHTERS,
}
COUNTED = {"Kills": 12, "Harvests": 24, "Equips": 25, "Purchases": 34}
LEVEL_UP, CULLED = 41, 91


def play(nmmo: Any, players: list[type], seed: int) -> dict[str, float]:
    """Means over the players of one episode, from its event log."""
    config = nmmo.config.Default()
    config.set("PLAYERS", players)
    env = nmmo.Env(config, seed)
    env.reset(seed=seed)
    while env.agents:
        env.step({})
    log = env.realm.event_log
    events, column, count = log.get_data(), log.attr_to_col, config.PLAYER_N
    events = events[events[:, column["ent_id"]] > 0].astype(int)
    kinds = events[:, column["event"]]
    lifetimes, levels = np.full(count, config.HORIZON), np.ones(count, int)
    deaths, gains = events[kinds == CULLED], events[kinds == LEVEL_UP]
    lifetimes[deaths[:, column["ent_id"]] - 1] = deaths[:, column["tick"]]
    np.maximum.at(levels, gains[:, column["ent_id"]] - 1, gains[:, column["level"]])
    means = {"Lifetime": lifetimes.mean(), "Survivors, %": 100 - 100 * len(deaths) / count}
    return {
        **means,
        "Best level": levels.mean(),
        **{k: (kinds == v).sum() / count for k, v in COUNTED.items()},
    }


def measure(is_peer: bool, seeds: int) -> dict[str, list[dict[str, float]]]:
    if is_peer:
        import nmmo
        from scripted import baselines
    else:
        import mattock.mmo as nmmo
        from mattock.mmo.scripted import baselines
    return {
        label: [
            play(nmmo, [getattr(baselines, name) for name in names], seed) for seed in range(1, seeds + 1)
        ]
        for label, names in POPULATIONS.items()
    }


def measure_with(python: str, package: str, seeds: int) -> dict[str, list[dict[str, float]]]:
    """In a temporary folder, since Neural MMO writes its maps to the working one."""
    command = [str(Path(python).absolute()), str(Path(__file__).resolve()), "--only", package]
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(
            [*command, "--seeds", str(seeds)], cwd=folder, stdout=subprocess.PIPE, check=True
        )
    return json.loads(run.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PATH", help="a Python that has nmmo 2.1.2")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=("mattock", "nmmo"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only:
        print(json.dumps(measure(options.only == "nmmo", options.seeds)))
        return
    pythons = {"mattock": sys.executable, "nmmo": options.peer}
    results = {name: measure_with(python, name, options.seeds) for name, python in pythons.items() if python}
    columns = list(results["mattock"]["Forage"][0])
    print("| Players | Bots of |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 2) + "|")
    for label in POPULATIONS:
        for name, populations in results.items():
            lifetimes, *others = ([episode[key] for episode in populations[label]] for key in columns)
            cells = [f"{np.mean(lifetimes):,.0f} ({min(lifetimes):,.0f} to {max(lifetimes):,.0f})"]
            print(
                f"| {label} | {name} |", " | ".join(cells + [f"{np.mean(each):.1f}" for each in others]), "|"
            )


if __name__ == "__main__":
    main()
