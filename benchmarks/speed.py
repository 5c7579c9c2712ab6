"""Steps a second beside ViZDoom, in one run. Needs Linux and `pip install vizdoom`.

Every step is one game tick and draws one frame, actions are random, and resets are counted. The contestants
take turns of under a second, so that a change in the machine's mood touches all of them alike.
"""

import contextlib
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import tyro
import vizdoom

import mattock
from mattock.envs.scenarios.survival import Survival

CORES = sorted(os.sched_getaffinity(0))
USER_SCENARIO = f"{Path(__file__).with_name('user_treechop.py')}:MyTreechop"
MODS = Path(__file__).parents[1] / "examples" / "mods"
Turns = Iterator[tuple[int, float]]  # steps and seconds
NIGHT_SLOTS: dict[int, bool] = {}
MOB_COUNTS: list[int] = []


class HalfAtNight(Survival):
    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        """Each slot keeps its time of day, so that early deaths at night do not thin those worlds out."""
        super().build(world, rng)
        if NIGHT_SLOTS.setdefault(id(world), len(NIGHT_SLOTS) % 2 == 0):
            world.time = 14_000


def mattock_turns(env: Any, threads: int = 1, worlds: int = 64, steps: int = 100, **options: Any) -> Turns:
    """By the wall clock. Ten turns of Treechop are one whole episode and the reset that ends it."""
    os.sched_setaffinity(0, CORES[-threads:])
    rng = np.random.default_rng()
    envs = mattock.make_vec(env, worlds, threads=threads, autoreset_mode="same_step", **options)
    envs.reset()
    while True:
        os.sched_setaffinity(0, CORES[-threads:])
        start = time.perf_counter()
        for _ in range(steps):
            envs.step(rng.integers(envs.single_action_space.n, size=worlds))
        yield steps * worlds, time.perf_counter() - start
        for world in envs.worlds if env is HalfAtNight else ():
            MOB_COUNTS.append(len(world.entities("#animals") + world.entities("#monsters")))


@contextlib.contextmanager
def doom_game() -> Iterator[Any]:
    game = vizdoom.DoomGame()
    game.load_config(str(Path(vizdoom.scenarios_path, "my_way_home.cfg")))
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)  # its smallest
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_window_visible(False)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.closing(game):
        game.init()
        yield game


def vizdoom_turns(game: Any, steps: int = 5000) -> Turns:
    """By the CPU time of this process and Doom's, so that waiting for each other is not held against it."""

    def cpu_time() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    buttons = np.eye(game.get_available_buttons_size()).tolist()
    while True:
        os.sched_setaffinity(0, CORES[-1:])
        start = cpu_time()
        for action in np.random.default_rng().integers(len(buttons), size=steps):
            game.make_action(buttons[action], 1)
            if game.is_episode_finished():
                game.new_episode()
            game.get_state()
        yield steps, cpu_time() - start


def contestants(game: Any) -> dict[str, Turns]:
    extras, no_pixels = ("image", "depth", "labels", "state"), ("blocks", "state", "mobs", "inventory")
    return {
        "ViZDoom, 160×120": vizdoom_turns(game),
        "Treechop, 64×64": mattock_turns("Treechop-v0"),
        "Treechop, two threads": mattock_turns("Treechop-v0", threads=2),
        "Treechop as a user's scenario": mattock_turns(USER_SCENARIO),
        "Treechop with a new ore": mattock_turns("Treechop-v0", mods=MODS / "emberite"),
        "Treechop with the reward handler": mattock_turns("Treechop-v0", mods=MODS / "tree_reward"),
        "TreechopShaped": mattock_turns("TreechopShaped-v0"),
        "Treechop, gray, 4 frames stacked": mattock_turns("Treechop-v0", gray=True, frame_stack=4),
        "Treechop with depth, labels and state": mattock_turns("Treechop-v0", observe=extras),
        "Treechop, 160×120": mattock_turns("Treechop-v0", worlds=16, size=(160, 120)),
        "Survival, 64×64": mattock_turns(HalfAtNight),
        "Survival, blocks and no pixels": mattock_turns(HalfAtNight, steps=300, observe=no_pixels),
    }


def main(turns: int = 30) -> None:
    os.sched_setaffinity(0, CORES[-1:])
    with doom_game() as game:
        playing = contestants(game)
        steps, seconds = np.sum([[next(each) for each in playing.values()] for _ in range(turns)], axis=0).T
    rates = steps / seconds
    for name, rate in zip(playing, rates, strict=True):
        print(f"{name:42} {rate:9,.0f} steps/s  {rate / rates[0]:5.2f}× ViZDoom")
    print(f"Survival had {statistics.fmean(MOB_COUNTS):.1f} mobs a world on average")


if __name__ == "__main__":
    tyro.cli(main)
