"""`Game`: what a mod's handlers are given."""

import zlib
from functools import cached_property
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.world.player import Player

if TYPE_CHECKING:
    from mattock.world.world import World


class Outcome(NamedTuple):
    """What the mods' handlers made of one step of one world."""

    rewards: tuple[float, ...]  # by player
    terminated: tuple[bool, ...]
    info: dict[str, Any]


class Outcomes(NamedTuple):
    """The same for a batch."""

    rewards: NDArray[np.float64]  # [world, player]
    terminated: NDArray[np.bool_]
    infos: dict[int, dict[str, Any]]  # by world, for those that have any


class Game:
    """One mod's view of one world, for the length of a step."""

    def __init__(self, mod: str, world: "World", outcomes: Outcomes, starting: bool) -> None:
        self._mod, self._world, self._outcomes, self._starting = mod, world, outcomes, starting
        self._index = world._state.index

    @property
    def world(self) -> "World":
        return self._world

    @property
    def info(self) -> dict[str, Any]:
        """Reported with this step. All mods share it."""
        return self._outcomes.infos.setdefault(self._index, {})

    @property
    def memory(self) -> dict[Any, Any]:
        """This mod's own, for this world. It starts empty, and is held by snapshots and saved worlds."""
        return self._world._batch.memories[self._index].setdefault(self._mod, {})

    @cached_property
    def rng(self) -> np.random.Generator:
        """Fixed by the world's seed and tick and by the mod's name. It leaves the game's own chance alone."""
        name = zlib.crc32(self._mod.encode(errors="replace"))
        return np.random.default_rng([name, *divmod(self.world.seed % 2**64, 2**32), self.world.tick])

    def reward(self, player: int | Player | None, amount: float) -> None:
        """None, the actor of what no player did, pays nobody."""
        self._require_step("reward")
        amount = checks.number("a reward", amount)
        if player is not None:
            self._outcomes.rewards[self._index, self._seat(player)] += amount

    def terminate(self, player: int | Player | EllipsisType | None = ...) -> None:
        """End the episode of one player, or by default of everyone. None is nobody, as in `reward`."""
        self._require_step("terminate")
        if player is not None:
            self._outcomes.terminated[self._index, player if player is ... else self._seat(player)] = True

    def _require_step(self, what: str) -> None:
        if self._starting:
            raise StateError(f"cannot {what} at the start, before there has been a step")

    def _seat(self, player: int | Player) -> int:
        if not isinstance(player, Player):
            return checks.integer("player", player, 0, len(self.world.players) - 1)
        if player not in self.world.players:
            raise InputError(f"{player!r} is in another world")
        return player.index
