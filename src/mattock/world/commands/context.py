"""What a command runs in: the world as it was before, and who runs it where."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content.inert import Kind
from mattock.world.actor import Actor
from mattock.world.commands.words import Word
from mattock.world.entities import MAX_ENTITIES
from mattock.world.events import Event
from mattock.world.world import World

Point = tuple[float, float, float]
Change = Callable[[], list[Event] | None]  # must not fail
Use = tuple[Kind, str]


class Run(NamedTuple):
    """A command runs once, unless `execute` multiplies it."""

    executor: Actor
    position: Point
    yaw: float
    pitch: float
    eye_level: float = 0.0  # after `anchored eyes`

    @property
    def anchor(self) -> Point:
        """Where ^ and `facing` start from."""
        x, y, z = self.position
        return x, y + self.eye_level, z


class Census(NamedTuple):
    actors: Sequence[Actor]
    names: NDArray[np.str_]
    positions: NDArray[np.float64]


def census_of(actors: Sequence[Actor]) -> Census:
    names = np.array([actor.name for actor in actors], np.str_)
    return Census(actors, names, np.array([actor.position for actor in actors]).reshape(-1, 3))


class Context:
    def __init__(self, world: World, player: int) -> None:
        self.world, self.batch, self.state = world, world._batch, world._state
        self.content = self.batch.content
        executor = world.players[player]
        self.runs = [Run(executor, executor.position, executor.yaw, executor.pitch)]
        self.uses: list[Use] = []  # all that the command names and that may be inert
        self._bits: np.random.PCG64 | None = None

    @functools.cached_property
    def players(self) -> Census:
        return census_of(self.world.players)

    @functools.cached_property
    def everyone(self) -> Census:
        return census_of([*self.world.players, *self.world.entities()])

    def random_keys(self, count: int) -> NDArray[np.uint64]:
        """From a copy of the world's generator, since the command may still fail."""
        self._bits = self._bits or np.random.PCG64(self.state.core.random.state % 2**64)
        return self._bits.random_raw(count)

    def spend_randomness(self) -> None:
        """So that the next command draws afresh."""
        if self._bits:
            self.state.core.random.state = int(self._bits.random_raw()) - 2**63

    def ignore(self, kind: Kind, name: str) -> Change:
        """For a command that is inert as a whole."""
        self.uses.append((kind, name))
        return lambda: None

    def require_entity_room(self, word: Word, extra: int) -> None:
        if extra and (total := self.state.core.entity_count + extra) > MAX_ENTITIES:
            raise word.error(f"this could leave {total:,} entities, and the limit is {MAX_ENTITIES:,}")
