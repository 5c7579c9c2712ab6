"""One task in one `World`, with no env."""

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.tasks.finding import find_task
from mattock.tasks.measures import all_measures, room_for, start_measures
from mattock.tasks.step import Step
from mattock.tasks.task import Task
from mattock.tasks.verdict import LOST, SOLVED, Verdict
from mattock.world import World

_NO_MEMORY = np.dtype([])


class Attempt:
    """Sets a task's scene around a world's first player. Call `check()` after every `world.step`.

    The scene follows from `seed`, which may be a NumPy generator, or else from the world's seed.
    """

    def __init__(self, task: str | Task, world: World, seed: int | np.random.Generator | None = None) -> None:
        if not isinstance(world, World):
            raise InputError(f"an attempt needs a mattock.World, not {world!r}")
        self.task, self.world = find_task(task), world
        self.solved = self.failed = False
        if not isinstance(seed, np.random.Generator):
            seed = world.seed % 2**64 if seed is None else checks.env_seed(seed)
        self.task.build(world, np.random.default_rng(seed))
        self._began = self._checked = world.tick
        # A command or `Player.give` changes the world with no event.
        self._verdict, self._batch = Verdict([self.task], skips_quiet_steps=False), world._batch
        self._seats = np.repeat(self._batch.records["index"] == world._state.index, len(world.players))
        self._kept = room_for(all_measures([self._verdict]), len(self._seats))
        with self._batch.lock:
            world._state.event_count = 0
            start_measures(self._step(0), self._seats)

    def check(self) -> bool:
        """Whether the task is solved. Once it is `solved` or `failed`, it stays so."""
        if self.world.tick != self._checked and not (self.solved or self.failed):
            ticks = max(self.world.tick - self._checked, 1)  # a restore may have turned the clock back
            with self._batch.lock:
                verdict = self._verdict(self._step(ticks))[self._seats][0]
            self.solved, self.failed = bool(verdict == SOLVED), bool(verdict == LOST)
            self._checked = self.world.tick
        return self.solved

    def _step(self, ticks: int) -> Step:
        elapsed, memory = self.world.tick - self._began, np.zeros(len(self._batch.worlds), _NO_MEMORY)
        return Step(self._batch, self._seats * ticks, self._seats * elapsed, memory, self._kept)
