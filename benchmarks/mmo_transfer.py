"""Plays a checkpoint that was trained in mattock in the real Neural MMO 2.1.2, on the held-out tasks.

    python benchmarks/mmo_transfer.py runs/mmo --peer ~/nmmo/bin/python  # see mmo_oracle.py

The peer runs in its own process, with its own maps, chance and predicates. Only its observations come here.
Maps differ much in difficulty, so both sides play those of the same numbers.
"""

import argparse
import importlib
import os
import pickle
import subprocess
import sys
import tempfile

import numpy as np

TABLES = ("Tile", "Entity", "Inventory")
PROTOCOL = 4


def send(file, value):
    pickle.dump(value, file, PROTOCOL)
    file.flush()


def serve(answers):
    """In the peer. Arrays travel as bytes, since the two sides have different versions of NumPy."""
    import nmmo
    from nmmo.task import base_predicates
    from nmmo.task.task_spec import TaskSpec, make_task_from_spec

    def resolve(value):
        return getattr(importlib.import_module(value[0]), value[1]) if isinstance(value, tuple) else value

    keys, described, heads = pickle.load(sys.stdin.buffer)
    specs = [
        TaskSpec(getattr(base_predicates, name), {key: resolve(value) for key, value in arguments.items()})
        for name, arguments in described
    ]
    with tempfile.TemporaryDirectory() as folder:
        config = nmmo.config.Default()
        config.override(PATH_MAPS=folder, **keys)
        env = nmmo.Env(config, seed=0)
        while episode := pickle.load(sys.stdin.buffer):
            seed, map_id, dealt = episode
            env.realm.map.pathfinding_cache.clear()  # or its NPCs follow the paths of the last map
            tasks = make_task_from_spec(env.possible_agents, [specs[index] for index in dealt])
            observations, _ = env.reset(seed=seed, map_id=map_id, make_task_fn=lambda tasks=tasks: tasks)
            while env.agents:
                living = [observations[agent] for agent in env.agents]
                arrays = {key: b"".join(each[key].tobytes() for each in living) for key in TABLES}
                masks = (each["ActionTargets"][verb][name] for each in living for verb, name in heads)
                arrays |= {
                    "Masks": b"".join(mask.tobytes() for mask in masks),
                    "Market": living[0]["Market"].tobytes(),
                }
                send(answers, (list(env.agents), env.realm.tick, arrays))
                observations = env.step(pickle.load(sys.stdin.buffer))[0]
            send(answers, ([], env.realm.tick, [float(task._max_progress) for task in tasks]))


def play_in_peer(run, python, episodes, seed):
    import torch

    import mattock
    from mattock.experiments.mmo.heldout import deal_evenly, episode_progress, weigh
    from mattock.mmo import Env
    from mattock.mmo.competition import Competition
    from mattock.mmo.competition.interpreter import Interpreter
    from mattock.mmo.curricula import load_curriculum
    from mattock.mmo.spaces import Layout
    from mattock.policy import starting_state

    def portable(value):
        return (
            (value.__module__.replace("mattock.mmo", "nmmo"), value.__name__)
            if isinstance(value, type)
            else value
        )

    torch.set_num_threads(1)
    policy, config = mattock.load_policy(run), Competition(TERRAIN_FLIP_SEED=True)
    tasks, layout = load_curriculum("heldout", policy.env_options["encoder"]), Layout(config)
    reader = Interpreter(policy.env_options["features"], config, 1, tasks.embeddings)
    here = Env(Competition(TERRAIN_FLIP_SEED=True))  # to learn which map mattock plays with each seed
    heads, players = [(head.verb, head.argument) for head in layout.heads], config.PLAYER_N
    keys = ("COMMUNICATION_SYSTEM_ENABLED", "NPC_N", "MAP_N", "TERRAIN_FLIP_SEED", "TASK_EMBED_DIM")
    described = [
        (spec.eval_fn.__name__, {key: portable(value) for key, value in spec.eval_fn_kwargs.items()})
        for spec in tasks.tasks
    ]
    pipe, points, lifetimes, (categories, weights) = subprocess.PIPE, [], [], weigh(tasks)
    with subprocess.Popen([python, __file__, "--serve"], stdin=pipe, stdout=pipe) as peer:
        send(peer.stdin, ({key: getattr(config, key) for key in keys}, described, heads))
        for episode in range(seed, seed + episodes):
            dealt = deal_evenly(len(tasks), players, np.random.default_rng(episode))
            here.reset(seed=episode)
            send(peer.stdin, (episode, here.map_id, dealt.tolist()))
            reader.begin(0, dealt)
            state, steps = starting_state(policy, [episode], players), 0
            while True:
                agents, tick, arrays = pickle.load(peer.stdout)
                if not agents:
                    break
                seats, tables = np.array(agents) - 1, layout.new_tables(1)
                for key, table in tables.items():
                    rows = slice(None) if key == "Market" else seats
                    table[0, rows] = np.frombuffer(arrays[key], table.dtype).reshape(-1, *table.shape[2:])
                seen = reader.observe(
                    tables | {"CurrentTick": [tick]}, np.isin(np.arange(players), seats)[None]
                )
                choices, state = policy.act(seen, state, np.full(players, tick == 0))
                actions, steps = reader.actions(choices)[0, seats].tolist(), steps + len(agents)
                send(
                    peer.stdin,
                    {agent: nested(row, heads) for agent, row in zip(agents, actions, strict=True)},
                )
            earned = episode_progress(dealt, np.array(arrays)) * weights
            points.append(
                {name: earned[np.equal(categories, name)].sum() for name in dict.fromkeys(categories)}
            )
            lifetimes.append(steps / players)
            print(
                f"Episode {episode}: {earned.sum():.2f}, with a mean life of {lifetimes[-1]:.0f} ticks",
                flush=True,
            )
        send(peer.stdin, None)
    return points, np.mean(lifetimes)


def nested(row, heads):
    """Without the verbs that have a negative index, which Neural MMO would count from the end."""
    action = {}
    for (verb, name), index in zip(heads, row, strict=True):
        action.setdefault(verb, {})[name] = index
    return {verb: arguments for verb, arguments in action.items() if min(arguments.values()) >= 0}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", help="a run folder or a checkpoint")
    parser.add_argument("--peer", required=True, help="a Python that has nmmo 2.1.2")
    parser.add_argument("--episodes", type=int, default=12, help="each takes the peer a minute or two")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    import mattock

    points, lifetime = play_in_peer(args.run, args.peer, args.episodes, args.seed)
    scores, here = (
        np.array([sum(each.values()) for each in points]),
        mattock.evaluate(args.run, episodes=args.episodes, seed=args.seed, threads=1),
    )
    rows = {name: (np.mean([each[name] for each in points]), ours) for name, ours in here.categories.items()}
    rows["score"], rows["mean life"] = (scores.mean(), here.score), (lifetime, here.lifetime)
    rows["standard error"] = scores.std(ddof=1) / np.sqrt(len(scores)), here.standard_error
    print(f"{'':16}{'Neural MMO':>12}{'mattock':>12}")
    for name, (theirs, ours) in rows.items():
        print(f"{name:16}{theirs:12.2f}{ours:12.2f}")
    print(f"The scores differ by {100 * (scores.mean() / here.score - 1):+.1f}%")


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        answers, sys.stdout = os.fdopen(os.dup(1), "wb"), sys.stderr
        serve(answers)
    else:
        main()
