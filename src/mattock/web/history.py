"""Moments of a game to go back to: one for each of the last seconds, and the last save."""

import itertools
from collections import deque
from pathlib import Path
from typing import Any

from mattock.errors import InputError
from mattock.web.game import Game

_TICKS_APART = 20
_REWIND_TICKS = 100
_MOST_MOMENTS = 300
_MOST_BYTES = 2**28


class History:
    def __init__(self, game: Game, folder: Path) -> None:
        self._game, self._folder = game, folder
        self._moments: deque[Any] = deque(maxlen=_MOST_MOMENTS)
        self.saved: Any = None

    def forget(self) -> None:
        self._moments.clear()

    def note(self) -> None:
        """Not while a screen is open, since a snapshot lacks what is in the grid and on the cursor."""
        game, moments = self._game, self._moments
        is_due = not moments or (game.is_deciding and game.elapsed >= moments[-1].elapsed + _TICKS_APART)
        if is_due and game.is_native and not any(interface.screen for interface in game.interfaces):
            moments.append(game.snapshot())
            size = sum(pool.nbytes for pool in moments[-1].world.pools.values())
            while len(moments) > max(_MOST_BYTES // size, 2):
                moments.popleft()

    def earlier(self) -> Any:
        """About five seconds ago. Later moments are forgotten."""
        while len(self._moments) > 1 and self._moments[-1].elapsed > self._game.elapsed - _REWIND_TICKS:
            self._moments.pop()
        return self._moments[-1]

    def save(self) -> Path:
        """Mark this moment, and write the world to a new file."""
        self._game.close_screens()
        self.saved = self._game.snapshot()
        names = (self._folder / f"world_{number:03}.world" for number in itertools.count())
        try:
            path = next(name for name in names if not name.exists())
            self._game.world.save(path)
        except OSError as error:
            raise InputError(f"cannot save the world in {self._folder}: {error.strerror}") from None
        return path.absolute()
