"""Many recordings as one data set."""

import operator
import os
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space

from mattock import checks
from mattock.errors import FormatError, InputError, unknown_name
from mattock.recording import layout
from mattock.recording.format import HEADER, read_header
from mattock.recording.reader import Recording

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MOST_KEPT = 16  # recordings whose logs stay in memory


def find_recordings(folder: str | os.PathLike[str]) -> list[Path]:
    """Every recording in or below a folder, sorted by path."""
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")
    return sorted(header.parent for header in Path(folder).rglob(HEADER))


def sound_recordings(folders: Paths) -> Iterator[Recording]:
    """Each player of each recording in the folders. They share their spaces. Damaged ones get a warning."""
    given = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    first = None
    for path in dict.fromkeys(path for folder in given for path in find_recordings(folder)):
        try:
            players = [Recording(path, index) for index in range(len(read_header(path).players))]
            for recording in players:
                recording.verify()
        except FormatError as error:
            warnings.warn(f"skipping the recording {path}: {error}", stacklevel=3)
            continue
        for recording in players:
            first = recording if first is None else first
            _require_alike(first, recording)
            yield recording
    if first is None:
        raise InputError(f"there is no readable recording in {', '.join(map(str, given)) or 'an empty list'}")


def _require_alike(first: Recording, other: Recording) -> None:
    difference = _difference("the observation", other.observation_space, first.observation_space)
    difference = difference or _difference("the action", other.action_space, first.action_space)
    if not difference and first.action_names and other.action_names not in (None, first.action_names):
        difference = f"the actions are {other.action_names}, not {first.action_names}"
    if difference:
        raise InputError(f"{other.path} does not match {first.path}: {difference}")


def _difference(name: str, space: Space[Any], wanted: Space[Any]) -> str | None:
    ours, theirs = layout.leaves(space), layout.leaves(wanted)
    for key in ours | theirs:
        if ours.get(key) != theirs.get(key):
            part = name + "".join(f"[{each!r}]" for each in key)
            return f"{part} is {ours.get(key, 'absent')}, not {theirs.get(key, 'absent')}"
    return None


class Clips:
    """Every run of `length` steps in the recordings in or below `folders`, as a map-style data set.

    With a `controller`, only those that it controlled throughout. No file stays open.
    """

    def __init__(self, folders: Paths, length: int, *, controller: str | None = None) -> None:
        self.length = checks.integer("length", length, 1, 2**31)
        self._runs: list[tuple[Path, str, int]] = []  # the recording, the player, the first clip's step
        self._starts, longest, controllers = [0], 0, set()
        for recording in sound_recordings(folders):
            self.observation_space, self.action_space = recording.observation_space, recording.action_space
            controllers.update(np.unique(recording.controllers).tolist())
            chosen = (
                np.full(len(recording), True) if controller is None else recording.controllers == controller
            )
            edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
            for start, stop in edges.reshape(-1, 2).tolist():
                longest = max(longest, stop - start)
                if stop - start >= self.length:
                    self._runs.append((recording.path, recording.player, start))
                    self._starts.append(self._starts[-1] + stop - start - self.length + 1)
        if controllers and controller not in (None, *controllers):
            raise unknown_name("controller", controller, sorted(controllers))
        if not self._runs:
            raise InputError(f"there is no clip of {self.length:,} steps: the longest run has {longest:,}")
        self._kept: dict[tuple[Path, str], Recording] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> dict[str, Any]:
        """`length` actions, rewards and flags, one more observation, and the first one's place, "step"."""
        index = range(len(self))[operator.index(index)]
        run = bisect_right(self._starts, index) - 1
        path, player, first = self._runs[run]
        recording, start = self._recording(path, player), first + index - self._starts[run]
        steps = {name: getattr(recording, name) for name in ("actions", "rewards", "terminated", "truncated")}
        return {
            "observations": recording.observations(start, start + self.length + 1),
            **layout.rows_of(steps, slice(start, start + self.length)),
            "step": start,
        }

    def sample(self, rng: np.random.Generator) -> dict[str, Any]:
        """One clip; all are equally likely."""
        return self[int(rng.integers(len(self)))]

    def _recording(self, path: Path, player: str) -> Recording:
        recording = self._kept.pop((path, player), None) or Recording(path, player)
        self._kept[path, player] = recording
        for oldest in list(self._kept)[:-_MOST_KEPT]:
            self._kept.pop(oldest, None)
        return recording

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}
