"""The threads that share a batch's work."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from mattock.engine.batch import Batch
from mattock.envs.stepping import Work, advance_and_draw_worlds, advance_worlds
from mattock.render.canvas import make_canvas


class Crew:
    def __init__(self, batch: Batch, work: Work, threads: int, frame_size: tuple[int, int] | None) -> None:
        self._batch, self._work = batch, work
        work.worlds.point_at(batch.records)
        work.ticks.resize(len(batch.worlds))
        work.queue.resize(1)
        self._ticking: list[Callable[[], None]] = [functools.partial(advance_worlds, work)] * threads
        self._drawing = self._ticking
        if frame_size:
            self._drawing = [
                functools.partial(advance_and_draw_worlds, work, make_canvas(*frame_size))
                for _ in range(threads)
            ]
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "mattock")

    def run(self, ticks: NDArray[np.int64], observe: bool = True, fresh: bool = False) -> None:
        """Run each world for its ticks, which may be 0, and observe it. Those marked DONE are left alone."""
        work = self._work
        work.observing, work.fresh, work.ticks.array[:] = observe, fresh, ticks
        mine, *others = self._drawing if observe else self._ticking
        while True:
            work.queue.array[0], work.stalled = 0, False
            helpers = [self._pool.submit(job) for job in others]
            try:
                mine()
            finally:
                for helper in helpers:
                    if not helper.cancel():  # one that has not started has nothing left to do
                        helper.result()
            if not work.stalled:
                return
            for index in np.flatnonzero(work.ticks.array > 0):
                self._batch.make_room(self._batch.worlds[index])

    def close(self) -> None:
        self._pool.shutdown()
