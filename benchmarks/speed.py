"""Steps a second beside ViZDoom, in one run. Needs Linux and `pip install vizdoom`.

Every step is one game tick and draws one frame, actions are random, and resets are counted. The contestants
take turns, so that a change in the machine's mood touches all of them, and the median round is reported.
"""

import contextlib
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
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
NIGHT_SLOTS: dict[int, bool] = {}
MOB_COUNTS: list[int] = []


class HalfAtNight(Survival):
    def build(self, world: mattock.World, rng: np.random.Generator) -> None:
        """Each slot keeps its time of day, so that early deaths at night do not thin those worlds out."""
        super().build(world, rng)
        if NIGHT_SLOTS.setdefault(id(world), len(NIGHT_SLOTS) % 2 == 0):
            world.time = 14_000


def mattock_rate(env: Any, threads: int = 1, worlds: int = 64, steps: int = 1000, **options: Any) -> float:
    """Per second of wall clock. 1,000 steps are one whole Treechop episode and the reset that ends it."""
    os.sched_setaffinity(0, CORES[-threads:])
    rng = np.random.default_rng()
    envs = mattock.make_vec(env, worlds, threads=threads, autoreset_mode="same_step", **options)
    with contextlib.closing(envs):
        NIGHT_SLOTS.clear()
        envs.reset()
        seconds = 0.0
        for _ in range(steps // 100):
            start = time.perf_counter()
            for _ in range(100):
                envs.step(rng.integers(envs.single_action_space.n, size=worlds))
            seconds += time.perf_counter() - start
            if env is HalfAtNight:
                MOB_COUNTS.extend(
                    len(world.entities("#animals") + world.entities("#monsters")) for world in envs.worlds
                )
        return steps * worlds / seconds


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


def vizdoom_rate(steps: int = 40_000) -> float:
    """Per second of CPU in this process and Doom's, so that waiting for each other is not held against it."""
    os.sched_setaffinity(0, CORES[-1:])

    def cpu_time() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    with doom_game() as game:
        buttons, start = np.eye(game.get_available_buttons_size()).tolist(), cpu_time()
        for action in np.random.default_rng().integers(len(buttons), size=steps):
            game.make_action(buttons[action], 1)
            if game.is_episode_finished():
                game.new_episode()
            game.get_state()
        return steps / (cpu_time() - start)


CONTESTANTS: dict[str, Callable[[], float]] = {
    "ViZDoom, 160×120": vizdoom_rate,
    "Treechop, 64×64": lambda: mattock_rate("Treechop-v0"),
    "Treechop, two threads": lambda: mattock_rate("Treechop-v0", threads=2),
    "Treechop as a user's scenario": lambda: mattock_rate(USER_SCENARIO),
    "Treechop with a new ore": lambda: mattock_rate("Treechop-v0", mods=MODS / "emberite"),
    "Treechop with the reward handler": lambda: mattock_rate("Treechop-v0", mods=MODS / "tree_reward"),
    "TreechopShaped": lambda: mattock_rate("TreechopShaped-v0"),
    "Treechop, gray, 4 frames stacked": lambda: mattock_rate("Treechop-v0", gray=True, frame_stack=4),
    "Treechop with depth, labels and state": lambda: mattock_rate(
        "Treechop-v0", observe=("image", "depth", "labels", "state")
    ),
    "Treechop, 160×120": lambda: mattock_rate("Treechop-v0", worlds=16, size=(160, 120)),
    "Survival, 64×64": lambda: mattock_rate(HalfAtNight, steps=3000),
    "Survival, blocks and no pixels": lambda: mattock_rate(
        HalfAtNight, steps=6000, observe=("blocks", "state", "mobs", "inventory")
    ),
}


def main(rounds: int = 3) -> None:
    results = [{name: measure() for name, measure in CONTESTANTS.items()} for _ in range(rounds)]
    medians = {name: statistics.median(result[name] for result in results) for name in CONTESTANTS}
    for name, rate in medians.items():
        print(f"{name:42} {rate:9,.0f} steps/s  {rate / medians['ViZDoom, 160×120']:5.2f}× ViZDoom")
    print(f"Survival had {statistics.fmean(MOB_COUNTS):.1f} mobs a world on average")


if __name__ == "__main__":
    tyro.cli(main)
