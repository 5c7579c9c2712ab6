"""mattock's side of each comparison. It is charged the wall clock, on fresh seeds, with a tick a step."""

import itertools
import statistics
import time
from contextlib import closing
from typing import Any

import numpy as np
import psutil

from mattock.envs.registry import make_vec
from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.survival import Survival
from mattock.envs.scenarios.treechop import Treechop
from mattock.envs.vector import VoxelVectorEnv
from mattock.experiments.speed.peer_script import NMMO_TICKS, Game, Turn, immortal_config
from mattock.world import World

_SECONDS_A_TURN = 0.4
_NIGHTFALL = 14_000


class HalfAtNight(Survival):
    """Each slot keeps its time of day, so that early deaths at night do not thin those worlds out."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._slots: dict[int, int] = {}

    def build(self, world: World, rng: np.random.Generator) -> None:
        super().build(world, rng)
        if self._slots.setdefault(id(world), len(self._slots)) % 2 == 0:
            world.time = _NIGHTFALL


def _open(env: str | type[Scenario], worlds: int, threads: int = 1, **options: Any) -> VoxelVectorEnv:
    return make_vec(env, worlds=worlds, threads=threads, autoreset_mode="same_step", **options)


def whole_episodes(envs: VoxelVectorEnv, actions: list[int]) -> Game:
    """A round lasts to the time limit, so each world is reset in it, and the resets are timed."""
    random, choices, limit = np.random.default_rng(0), np.array(actions), envs.options.max_ticks
    assert limit is not None
    envs.reset(seed=0)
    envs.step(choices[:1].repeat(envs.num_envs))
    envs.reset()
    yield Turn(0, 0.0)
    while True:
        tick = 0
        while tick < limit:
            first, start, seconds = tick, time.perf_counter(), 0.0
            while tick < limit and seconds < _SECONDS_A_TURN:
                envs.step(choices[random.integers(len(choices), size=envs.num_envs)])
                tick, seconds = tick + 1, time.perf_counter() - start
            yield Turn((tick - first) * envs.num_envs, seconds, tick / limit)


def level_actions(scenario: Scenario) -> list[int]:
    """Those that leave the pitch alone. A view of the sky or the ground would be cheaper to draw."""
    return [index for index, keys in enumerate(scenario.actions.values()) if not keys.get("camera", [0])[0]]


def treechop(env: str | type[Scenario] = Treechop, worlds: int = 64, **options: Any) -> Game:
    """Looking around the horizon."""
    with closing(_open(env, worlds, **options)) as envs:
        yield from whole_episodes(envs, level_actions(envs.scenario))


def weighed_treechop(worlds: int, **options: Any) -> Game:
    """Also says what a world adds to the resident memory. That takes a process of its own."""
    with closing(treechop(worlds=1, **options)) as loader:
        next(loader)
    process = psutil.Process()
    before = process.memory_info().rss
    for turn in treechop(worlds=worlds, **options):
        yield turn._replace(facts={"megabytes_a_world": (process.memory_info().rss - before) / worlds / 1e6})


def survival(ticks: int, worlds: int = 64, **options: Any) -> Game:
    """Episodes are cut at `ticks`, which overcounts resets, and ends them before the night does."""
    with closing(_open(HalfAtNight, worlds, max_ticks=ticks, **options)) as envs:
        mobs = steps = 0
        for turn in whole_episodes(envs, list(range(len(envs.scenario.actions)))):
            now = sum(len(world.entities(tag)) for world in envs.worlds for tag in ("#animals", "#monsters"))
            mobs, steps = mobs + now * turn.steps, steps + turn.steps
            yield turn._replace(facts={"mobs_a_world": mobs / max(steps, 1) / worlds})


def random_sim_actions(sim: Any, count: int) -> list[dict[str, Any]]:
    sim.action_space.seed(0)
    return [sim.action_space.sample() for _ in range(count)]


def simulator(action_type: str = "agent", worlds: int = 10, steps: int = 1000) -> Game:
    """A turn is one world, with its reset. The speed differs much between worlds, so a round has several."""
    from mattock.simulator import MinecraftSim

    with MinecraftSim(action_type) as sim:
        actions = random_sim_actions(sim, steps)
        sim.reset(seed=worlds)
        for action in actions[:200]:
            sim.step(action)
        yield Turn(0, 0.0)
        rates, screens = [], []
        for seed in itertools.count():
            start = time.perf_counter()
            sim.reset(seed=seed)
            screens += [sim.step(action)[-1]["is_gui_open"] for action in actions]
            seconds = time.perf_counter() - start
            rates.append(steps / seconds)
            facts = {"slowest_world": min(rates), "fastest_world": max(rates)}
            facts["share_with_a_screen"] = statistics.fmean(screens)
            yield Turn(steps, seconds, (seed % worlds + 1) / worlds, facts)


def mmo_batch(
    preset: str = "Medium", worlds: int = 16, ticks: int = NMMO_TICKS, threads: int = 1, **options: Any
) -> Game:
    """By the rules of `peer_script.nmmo`."""
    import mattock.mmo

    with mattock.mmo.Batch(immortal_config(mattock.mmo, preset), worlds, threads=threads, **options) as batch:
        batch.reset(seed=0)
        batch.step(batch.sample_actions())
        yield Turn(0, 0.0)
        resets = []
        for seed in itertools.count(1, worlds):
            start = time.perf_counter()
            batch.reset(seed=seed)
            resets.append(1000 * (time.perf_counter() - start) / worlds)
            facts, seconds = {"reset_ms": statistics.median(resets)}, 0.0
            for _ in range(ticks):
                actions = batch.sample_actions()
                start = time.perf_counter()
                batch.step(actions)
                seconds += time.perf_counter() - start
            yield Turn(ticks * worlds * batch.shape[1], seconds, facts=facts)
