"""Streams recordings from disk through a fixed amount of memory, split by episode."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.learn.experience import Replay
from mattock.learn.passages import Passage, PassageReader, Shown
from mattock.recording.clips import Paths, sound_recordings

_REUSE = 8  # Rows that are drawn for each that is read. Decoding would otherwise take most of the time.
_VALIDATION_MEMORY = 0.25  # as a share of that for training


class Feed:
    """Draws from a buffer, through which the passages flow in a new order each time."""

    def __init__(self, passages: list[Passage], reader: PassageReader, megabytes: float, seed: int) -> None:
        self.passages, self._reader = passages, reader
        self.random = np.random.default_rng(seed)
        self.rows = sum(passage.stop - passage.start + 1 for passage in passages)
        self._most_rows = int(megabytes * 1e6 / reader.bytes_per_row)
        self._replay, self._incoming, self._owed = Replay(1), self._stream(), 0.0

    def sample(self, batch: int, length: int) -> Shown:
        """Runs of rows, as (length, batch). One may span several passages."""
        if len(self._replay) < length:
            self._fill(length)
        elif self.rows > len(self._replay):
            self._read(batch * length / _REUSE)
        drawn = self._replay.sample(batch, length, self.random)
        assert isinstance(drawn, Shown)
        return drawn

    def _fill(self, length: int) -> None:
        if length > self._most_rows:
            raise InputError(
                f"the buffer holds {self._most_rows} recorded steps, too few for a run of {length}"
            )
        repeats = -(-length // self.rows)
        capacity = min(self._most_rows, repeats * self.rows)
        self._replay, self._incoming, self._owed = Replay(capacity), self._stream(), 0.0
        self._read(capacity)

    def _read(self, rows: float) -> None:
        self._owed += rows
        while self._owed > 0:
            shown = next(self._incoming)
            self._replay.append(shown)
            self._owed -= len(shown.starts)

    def _stream(self) -> Iterator[Shown]:
        while True:
            for place in self.random.permutation(len(self.passages)):
                yield from self._reader.read(self.passages[place])


class RecordedSteps:
    """The recordings in or below `folders`, as an env with these spaces would have given them.

    `validation` has the share `held_out` of the episodes, and is None if there is only one.
    With a `controller`, both have only the steps that it controlled.
    """

    def __init__(
        self,
        folders: Paths,
        observation_space: Space[Any],
        action_space: Space[Any],
        *,
        held_out: float = 0.1,
        controller: str | None = None,
        seed: int = 0,
        megabytes: float = 256,
        discount: float = 0.98,
    ) -> None:
        held_out = checks.number("held_out", held_out, 0, 1)
        reader = PassageReader(observation_space, action_space, discount)
        episodes = _passages_by_episode(folders, reader, controller)
        count = min(max(round(held_out * len(episodes)), int(held_out > 0)), len(episodes) - 1)
        order = np.random.default_rng(seed).permutation(len(episodes))
        kept, held = (
            [passage for place in places for passage in episodes[place]]
            for places in (order[count:], order[:count])
        )
        self.training = Feed(kept, reader, megabytes, seed)
        self.validation = Feed(held, reader, _VALIDATION_MEMORY * megabytes, seed) if held else None


def _passages_by_episode(
    folders: Paths, reader: PassageReader, controller: str | None
) -> list[list[Passage]]:
    episodes: dict[Path, list[Passage]] = {}
    controllers: set[str] = set()
    for recording in sound_recordings(folders):
        controllers.update(np.unique(recording.controllers).tolist())
        if passages := reader.find(recording, controller):
            episodes.setdefault(recording.path, []).extend(passages)
    if controllers and controller not in (None, *controllers):
        raise unknown_name("controller", controller, sorted(controllers))
    if not episodes:
        raise InputError("the recordings have no step to learn from")
    return list(episodes.values())
