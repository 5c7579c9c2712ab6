"""Events that happen between ticks, such as a craft made with the mouse, wait here for the next step."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from mattock.engine.batch import Batch
from mattock.engine.state import Event


class Backlog:
    """Of all the worlds of a batch, by their index. Call it with the batch's lock held."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._waiting: dict[int, list[Event]] = {}
        self.restarts: Counter[int] = Counter()  # what was kept outside a world is void once this changes

    @contextmanager
    def collecting(self, index: int) -> Iterator[None]:
        """Keep what kernels log within this block. There is as much room as for one tick."""
        world = self._batch.worlds[index]
        self._batch.make_room(world)
        first = world.event_count
        yield
        logged = [Event.from_buffer_copy(bytes(world.events[row])) for row in range(first, world.event_count)]
        self._waiting.setdefault(index, []).extend(logged)
        world.event_count = first

    def deliver(self, index: int) -> None:
        """Begin a step's log, which must be empty, with what has waited."""
        if events := self._waiting.pop(index, None):
            world = self._batch.worlds[index]
            if len(world.events) < len(events):
                world.events.resize(len(events))
            for row, event in enumerate(events):
                world.events[row] = event
            world.event_count = len(events)

    def deliver_all(self, unless: NDArray[np.bool_]) -> None:
        for index in [index for index in self._waiting if not unless[index]]:
            self.deliver(index)

    def forget(self, index: int) -> None:
        """The world has been rewound, or has begun afresh."""
        self._waiting.pop(index, None)
        self.restarts[index] += 1
