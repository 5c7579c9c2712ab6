"""The peers' games, and a server that plays one of them a turn at a time.

This file runs as a script in the peer's own Python, which may be 3.10 and lack mattock. So it imports
nothing of mattock's, and only the standard library until a game asks for more.

A game is a generator of turns. Its first turn compiles and warms up, and is never counted. A step is one
tick and one frame under a random action. A peer is charged CPU time only, so no wait is held against it.
"""

import contextlib
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any, NamedTuple


class Turn(NamedTuple):
    steps: int
    seconds: float
    done: float = 1.0  # how much of its round the game has now played; it is stopped only at 1
    facts: dict[str, Any] = {}  # about the whole run so far


Game = Generator[Turn, None, None]

NMMO_TICKS = 256
_NMMO_TICKS_A_TURN = 16


def _charged(play: Callable[[], int]) -> Game:
    while True:
        start = time.process_time()
        steps = play()
        yield Turn(steps, time.process_time() - start)


def vizdoom() -> Game:
    """Doom itself is a child process, whose CPU time the caller adds."""
    doom, random = import_module("vizdoom"), import_module("numpy").random.default_rng(0)
    game = doom.DoomGame()
    game.load_config(str(Path(doom.scenarios_path, "my_way_home.cfg")))
    game.set_screen_resolution(doom.ScreenResolution.RES_160X120)  # its smallest
    game.set_screen_format(doom.ScreenFormat.RGB24)
    game.set_window_visible(False)
    game.set_seed(0)
    buttons = range(game.get_available_buttons_size())
    presses = [[float(button == pressed) for button in buttons] for pressed in buttons]

    def play() -> int:
        actions = random.integers(len(presses), size=2 * game.get_episode_timeout()).tolist()
        for action in actions:
            game.make_action(presses[action], 1)
            if game.is_episode_finished():
                game.new_episode()
            game.get_state()
        return len(actions)

    with contextlib.closing(game):
        game.init()
        yield from _charged(play)


def crafter() -> Game:
    """A turn is one whole episode, with its reset."""
    if util.find_spec("numba") is None:
        raise RuntimeError("its resets are unfairly slow without Numba, so run `pip install numba` beside it")
    env = import_module("crafter").Env(size=(64, 64), seed=0)
    random = import_module("numpy").random.default_rng(0)
    choices = env.action_space.n

    def play() -> int:
        env.reset()
        steps = 1
        while not env.step(random.integers(choices))[2]:
            steps += 1
        return steps

    yield from _charged(play)


def craftax(worlds: int = 64, ticks: int = 16) -> Game:
    """Craftax's stock wrapper builds a new world for every env at every tick, needed or not.

    This builds one for 16 envs, as its own "optimistic reset" does, and scans the ticks inside one call.
    """
    os.environ["JAX_PLATFORMS"] = "cpu"
    jax = import_module("jax")
    make = import_module("craftax.craftax_env").make_craftax_env_from_name
    env, spares = make("Craftax-Classic-Pixels-v1", auto_reset=False), worlds // 16

    def begin(key: Any, count: int) -> Any:
        return jax.vmap(env.reset)(jax.random.split(key, count))

    def tick(playing: Any, key: Any) -> tuple[Any, Any]:
        for_actions, for_steps, for_resets = jax.random.split(key, 3)
        actions = jax.random.randint(for_actions, (worlds,), 0, env.num_actions)
        frames, states, _, ended, _ = jax.vmap(env.step)(
            jax.random.split(for_steps, worlds), playing[1], actions
        )
        taken = (ended.cumsum() - 1) % spares

        def restart(spare: Any, old: Any) -> Any:
            return jax.numpy.where(ended.reshape(worlds, *[1] * (old.ndim - 1)), spare[taken], old)

        frames, states = jax.tree.map(restart, begin(for_resets, spares), (frames, states))
        return (frames, states), frames.sum()  # or the compiler would skip all frames but the last

    def roll(playing: Any, key: Any) -> Any:
        key, own = jax.random.split(key)
        return *jax.lax.scan(tick, playing, jax.random.split(own, ticks)), key

    playing, key = jax.jit(begin, static_argnums=1)(jax.random.key(0), worlds), jax.random.key(1)
    compiled = jax.jit(roll).lower(playing, key).compile()

    def play() -> int:
        nonlocal playing, key
        playing, _, key = jax.block_until_ready(compiled(playing, key))
        return worlds * ticks

    yield from _charged(play)


def immortal_config(nmmo: Any, preset: str, maps: str = "") -> Any:
    """Nobody dies, so every tick is of a full world."""
    config = type(preset, (getattr(nmmo.config, preset), nmmo.config.AllGameSystems), {})()
    config.override(IMMORTAL=True, PATH_MAPS=maps)
    return config


def nmmo(package: str = "nmmo", preset: str = "Medium", **options: Any) -> Game:
    """Counts agents' steps. Each chooses evenly among what its masks allow, and only `step` is timed."""
    library, random = import_module(package), import_module("numpy").random.default_rng(0)

    def choose(mask: Any) -> int:
        allowed = mask.nonzero()[0]
        return int(allowed[random.integers(len(allowed))])

    with tempfile.TemporaryDirectory() as maps:
        env = library.Env(immortal_config(library, preset, maps), seed=0, **options)
        env.reset(seed=0)
        env.step({})
        yield Turn(0, 0.0)
        resets = []
        for seed in itertools.count(1):
            start = time.process_time()
            observations = env.reset(seed=seed)[0]
            resets.append(1000 * (time.process_time() - start))
            facts, steps, seconds = {"reset_ms": statistics.median(resets)}, 0, 0.0
            for tick in range(1, NMMO_TICKS + 1):
                actions = {
                    agent: {
                        verb: {argument: choose(mask) for argument, mask in masks.items()}
                        for verb, masks in observations[agent]["ActionTargets"].items()
                    }
                    for agent in env.agents
                }
                start = time.process_time()
                observations = env.step(actions)[0]
                steps, seconds = steps + len(actions), seconds + time.process_time() - start
                if tick % _NMMO_TICKS_A_TURN == 0:
                    yield Turn(steps, seconds, tick / NMMO_TICKS, facts)
                    steps, seconds = 0, 0.0


def _versions(packages: list[str]) -> dict[str, str]:
    found = {package: "" for package in packages if util.find_spec(package)}
    for package in found:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _serve(name: str, options: str) -> None:
    """Answer each line of input with a turn of a game: one of the above, or `module:function`."""
    module, _, function = name.rpartition(":")
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # what the game prints must not pass for an answer
        print(os.getpid(), file=answers, flush=True)
        game = getattr(import_module(module or __name__), function)(**json.loads(options))
        with contextlib.closing(game):
            while sys.stdin.readline():
                print(json.dumps(next(game)), file=answers, flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "versions":
        print(json.dumps(_versions(sys.argv[2:])))
    else:
        _serve(*sys.argv[2:])
