"""The golden trajectory of each env id. `python tests/trajectories.py [ID ...]` writes them anew.

A golden holds the actions that a scripted player once took, so it pins the env and not the player. They are
kept when it is written anew, so that the diff shows what the env does differently; delete its file to have
it played afresh. Once an id is released, only its pictures may be written anew: any other change needs a new
version of the id.

Numbers count to six decimals and pictures within a tolerance, since `sin` differs in its last bit from one
computer to another. Luanti's episodes do not repeat exactly and a dream's depend on its network, so for those
only the interface is pinned.
"""

import functools
import hashlib
import itertools
import json
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
from envs.suite_solver import plan
from PIL import Image

import mattock
from mattock.envs import registry

FOLDER = Path(__file__).parent / "envs" / "golden"
IDS = sorted({registry.MMO, *(name for name in gymnasium.registry if name.startswith("mattock/"))})

_PLAYERS = {"mattock/Survival-v0": "plan:stone_pickaxe"}  # which has no scripted one
_MOST_STEPS, _RANDOM_STEPS, _STEPS_BETWEEN_STATES, _PICTURES = 1000, 150, 10, 6
_OPTIONS = "size", "view_distance", "fov", "frame_skip", "frame_stack", "gray", "actions", "observe"


class Trace:
    """Running digests of an episode's parts, apart so that a failure says which has changed."""

    def __init__(self, exact):
        self.parts, self.exact = defaultdict(hashlib.sha256), exact

    def add(self, part, *values):
        for value in values:
            if isinstance(value, str):
                self.parts[part].update(value.encode())
                continue
            numbers = np.asarray(value)
            self.exact.update(numbers.tobytes())
            if numbers.dtype.kind == "f":
                numbers = numbers.astype(np.float64).round(6) + 0.0  # which makes -0 into 0
            self.parts[part].update(numbers.tobytes())

    def digests(self):
        return {part: digest.hexdigest()[:8] for part, digest in sorted(self.parts.items())}


class Replay:
    """What an id does now: its `pins`, some `pictures`, and an `exact` digest of every bit and pixel."""

    def __init__(self, name, scripts):
        self.exact, self.pictures = hashlib.sha256(), []
        if name == registry.MMO:
            pins = self._tile_game()
        elif name == registry.DREAM:
            pins = _dream()
        else:
            pins = _interface(name) | {"episodes": self._episodes(name, scripts)}
        self.pins = json.loads(json.dumps(pins))
        if self.pictures:
            chosen = np.linspace(0, len(self.pictures) - 1, _PICTURES + 2)[1:-1].astype(int)
            self.pictures = [self.pictures[index] for index in chosen]

    def _episodes(self, name, scripts):
        episodes = []
        for options, alike in itertools.groupby(scripts, lambda script: script["options"]):
            with closing(mattock.parallel_env(name, **options)) as env:
                episodes += [self._episode(env, script["world_seed"], script["actions"]) for script in alike]
        return episodes

    def _episode(self, env, world_seed, held_actions):
        trace, events, outcomes = Trace(self.exact), Counter(), {}
        self._observe(trace, env.world, env.reset(options={"world_seed": world_seed})[0])
        for number, action in enumerate(action for steps, action in held_actions for _ in range(steps)):
            if not env.agents:
                break
            if number % _STEPS_BETWEEN_STATES == 0:
                self._note_state(trace, env.world)
            observations, rewards, terminated, truncated, infos = env.step(
                dict(zip(env.possible_agents, action, strict=True))
            )
            self._observe(trace, env.world, observations)
            for agent, info in infos.items():
                ending = "terminated" if terminated[agent] else "truncated" if truncated[agent] else "playing"
                trace.add("rewards", rewards[agent])
                trace.add("scores", info["score"], repr(info.get("achievements")))
                trace.add("endings", f"{agent} {terminated[agent]} {truncated[agent]}")
                outcomes[agent] = [round(info["score"], 4), ending]
            for event in env.last_events():
                trace.add("events", f"{event.kind} {event.actor} {event.object} {event.tick}")
                trace.add("events", [event.count, *event.position])
                events[event.kind] += 1
        self._note_state(trace, env.world)
        middle = np.floor(env.world.players[0].position).clip((-1e7, 12, -1e7), (1e7, 243, 1e7))
        ids, cells = np.unique(env.world.blocks(middle - 12, middle + 12), return_inverse=True)
        names = np.array(env.world.label_names)[ids]
        trace.add("blocks", " ".join(sorted(names)), names.argsort().argsort()[cells])
        summary = {"tick": env.world.tick, "outcomes": list(outcomes.values())}
        return summary | {"events": dict(sorted(events.items())), "digests": trace.digests()}

    def _observe(self, trace, world, observations):
        for seen in observations.values():
            parts = dict(seen) if isinstance(seen, dict) else {"image": seen}
            self.exact.update((image := parts.pop("image")).tobytes())
            self.pictures.append(image[..., -3:])  # of a stack of gray frames, the newest three
            for key, value in parts.items():
                trace.add(f"observed {key}", value)

    def _note_state(self, trace, world):
        trace.add("state", f"{world.time} {world.weather}")
        for body in *world.players, *world.entities():
            trace.add("state", body.name, [*body.position, *body.velocity, body.yaw, body.pitch, body.health])
        for player in world.players:
            trace.add("state", repr(sorted(player.inventory.counts().items())), [player.food, player.air])

    def _tile_game(self):
        """Random choices among those allowed, over several episodes."""
        trace, rng, totals = Trace(self.exact), np.random.default_rng(0), Counter()
        with closing(mattock.make_vec(registry.MMO, worlds=1)) as envs:
            observations, _ = envs.reset(seed=0)
            heads = {head: space.n for head, space in envs.single_action_space.items()}
            for _ in range(_RANDOM_STEPS):
                draws = rng.random(observations["action_mask"].shape) * observations["action_mask"]
                parts = np.split(draws, np.cumsum(list(heads.values()))[:-1], axis=1)
                actions = {head: part.argmax(axis=1) for head, part in zip(heads, parts, strict=True)}
                observations, rewards, terminated, truncated, info = envs.step(actions)
                for key, value in observations.items():
                    trace.add(f"observed {key}", value[info["active"]])
                trace.add("rewards", rewards)
                trace.add("scores", info["score"])
                trace.add("endings", terminated, truncated)
                realm, events = envs.batch.worlds[0].realm, envs.batch.events
                trace.add("state", realm.entity_data(), realm.item_data(), realm.map.materials)
                trace.add("events", events.tolist())
                totals.update(terminated=int(terminated.sum()), truncated=int(truncated.sum()))
                totals.update(f"event {kind}" for kind in events["kind"].tolist())
            episodes = [{"totals": dict(sorted(totals.items())), "digests": trace.digests()}]
            return _spaces(envs.single_observation_space, envs.single_action_space) | {"episodes": episodes}


def _described(space):
    if isinstance(space, gymnasium.spaces.Dict):
        return [[key, _described(part)] for key, part in space.items()]
    if isinstance(space, gymnasium.spaces.Box):
        return f"{space.dtype} {list(space.shape)} from {space.low.min():g} to {space.high.max():g}"
    return f"{space.n} choices from {space.start}"


def _spaces(observations, actions):
    return {"observation_space": _described(observations), "action_space": _described(actions)}


def _interface(name):
    """As it is with no options."""
    with closing(gymnasium.make_vec(name, registry.load_scenario(name).players)) as envs:
        return _spaces(envs.single_observation_space, envs.single_action_space) | {
            "options": {key: getattr(envs.options, key) for key in (*_OPTIONS, "players", "max_ticks")},
            "action_keys": list(envs.scenario.actions.items()),
        }


def _dream():
    """Of a model of Treechop that has learned nothing."""
    from mattock.learn.config import TrainConfig
    from mattock.learn.dreamer.config import DreamerConfig

    config = TrainConfig(worlds=1, algo="world-model", dreamer=DreamerConfig(size="tiny"))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "nothing was learned")
        mattock.train("mattock/Treechop-v0", run := Path(folder, "run"), mattock.Budget(steps=4), config)
        with closing(gymnasium.make(registry.DREAM, run=run)) as env:
            infos = {"reset_info": sorted(env.reset(seed=0)[1]), "step_info": sorted(env.step(0)[-1])}
            return _spaces(env.observation_space, env.action_space) | infos


def _file(name, suffix):
    return FOLDER / (name.removeprefix("mattock/") + suffix)


def read_golden(name):
    golden = json.loads(_file(name, ".json").read_text())
    return golden, golden.pop("scripts")


def check(name):
    """Raises unless the id does what its golden says."""
    assert _file(name, ".json").exists(), f"there is no golden; run: python tests/trajectories.py {name}"
    golden, scripts = read_golden(name)
    now = Replay(name, scripts)
    episodes = zip(golden.get("episodes", ()), now.pins.get("episodes", ()), strict=True)
    for number, (was, is_now) in enumerate(episodes):
        changed = [part for part, digest in was["digests"].items() if is_now["digests"].get(part) != digest]
        assert was == is_now, f"episode {number} differs in {changed}:\nwas {was}\nnow {is_now}"
    changed = {key: now.pins.get(key) for key in golden | now.pins if golden.get(key) != now.pins.get(key)}
    assert not changed, f"these have changed, to {changed}"
    if now.pictures:
        stored = np.split(np.asarray(Image.open(_file(name, ".png")), int), _PICTURES, axis=1)
        for number, (was, is_now) in enumerate(zip(stored, now.pictures, strict=True)):
            assert looks_alike(was, is_now), f"picture {number} is off by {np.abs(was - is_now).mean():.2f}"
    return now


def scores(pins):
    return any(score for episode in pins["episodes"] for score, _ in episode["outcomes"])


def looks_alike(first, second):
    """Within one level of 255 on average, and with at most one pixel in a hundred off by more than 8."""
    errors = np.abs(np.asarray(first, int) - second)
    return errors.mean() <= 1 and (errors.max(axis=-1) > 8).mean() <= 0.01


def _script(name, options, world_seed, start_player):
    """One episode's actions, each with the number of steps for which it is held."""
    with closing(mattock.make_vec(name, worlds=1, autoreset_mode="disabled", **options)) as envs:
        observations, _ = envs.reset(options={"world_seed": world_seed})
        player, taken, is_over = start_player(envs), [], np.zeros(envs.num_envs, bool)
        while len(taken) < _MOST_STEPS and not is_over.all():
            if (actions := player(observations)) is None:
                break
            observations, _, terminated, truncated, _ = envs.step(actions)
            is_over |= terminated | truncated
            if isinstance(actions, dict):
                seats = range(envs.num_envs)
                taken.append([{k: v[at].tolist() for k, v in actions.items() if v[at].any()} for at in seats])
            else:
                taken.append(np.asarray(actions).tolist())
    held = [[len(list(alike)), action] for action, alike in itertools.groupby(taken)]
    return {"options": options, "world_seed": world_seed, "actions": held}


def _at_random(envs, steps=_RANDOM_STEPS, held_for=3):
    shape = steps // held_for, envs.num_envs
    held = iter(np.random.default_rng(0).integers(envs.single_action_space.n, size=shape).repeat(held_for, 0))
    return lambda _: next(held, None)


def _solving(envs):
    names, world = list(envs.scenario.actions), envs.worlds[0]
    steps = plan(envs.scenario.task_of(world).name, world)
    return lambda _: [names.index(next(steps))]


def _write_scripts(name):
    from mattock.experiments.policies import Entrant

    def with_pictures(options, *more):
        return options | {"observe": list(dict.fromkeys(("image", *scenario.observe, *more)))}

    def scripted(envs):
        policy, is_first = entrant.factory(envs), np.ones(envs.num_envs, bool)
        state, needed = policy.initial_state(envs.num_envs), entrant.env_options.get("observe")

        def act(observations):
            nonlocal state
            seen = observations["index"] if needed == ("index",) else observations
            actions, state = policy.act(seen, state, is_first.copy())
            is_first[:] = False
            return actions

        return act

    def scripted_among_idlers(envs):
        act = scripted(envs)
        return lambda observations: act(observations) * (np.arange(envs.num_envs) == 0)

    scenario = registry.load_scenario(name)
    usual = with_pictures(dict(scenario.training_options))
    scripts = [_script(name, usual, 0, _at_random)]
    if name == "mattock/Tasks-v0":
        scripts += [_script(name, usual, seed, _solving) for seed in range(len(scenario.tasks))]
    elif name in _PLAYERS or scenario.reference_policy:
        entrant = Entrant.find(_PLAYERS.get(name, "scripted"), name, {"split": "train"})
        options = with_pictures(entrant.env_options, *entrant.env_options.get("observe", ()))
        scripts.append(_script(name, options, 1, scripted))
        if scenario.players > 1:  # equals would only draw
            scripts.append(_script(name, options, 2, scripted_among_idlers))
    else:
        at_length = functools.partial(_at_random, steps=_MOST_STEPS, held_for=12)
        tries = (_script(name, usual, seed, at_length) for seed in range(1, 100))
        scripts.append(next(each for each in tries if scores(Replay(name, [each]).pins)))
    return json.loads(json.dumps(scripts))


def write(name):
    if _file(name, ".json").exists():
        _, scripts = read_golden(name)
    else:
        scripts = _write_scripts(name) if name in registry.SCENARIOS else []
    now, fields = Replay(name, scripts), []
    for key, value in (now.pins | {"scripts": scripts}).items():
        is_long = key in ("episodes", "scripts") and value
        lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in value) if is_long else ""
        fields.append(f'"{key}": ' + (f"[\n{lines}\n]" if is_long else json.dumps(value)))
    FOLDER.mkdir(exist_ok=True)
    _file(name, ".json").write_text("{\n" + ",\n".join(fields) + "\n}\n")
    if now.pictures:
        Image.fromarray(np.hstack(now.pictures)).save(_file(name, ".png"), optimize=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or IDS:
        write(each)
        print(each)
