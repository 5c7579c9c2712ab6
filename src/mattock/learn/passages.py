"""Finds the stretches of a recording that can be learned from, and reads them as a network takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate
from operator import getitem, itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.learn.actions import as_action_rows
from mattock.learn.experience import Steps
from mattock.learn.spaces import bytes_in
from mattock.recording import Recording, layout
from mattock.recording.format import Key

_LONGEST = 512  # Steps. A long episode is cut up, so that it cannot fill the shuffle buffer by itself.
_CHUNK = 64  # rows that are decoded at once
_SCREEN_KEYS = {("inventory",), ("swapHands",)}  # A person at `mattock play` has these, and an env has not.


class Passage(NamedTuple):
    """The steps `start:stop` of one player, and the observation after them."""

    path: Path
    player: str
    start: int
    stop: int


@dataclass(frozen=True)
class Shown(Steps):
    """Recorded steps. `starts` marks the first row of each passage."""

    acted: NDArray[np.bool_]
    """False in a passage's last row, which has no action."""
    returns: NDArray[np.float32]
    """The discounted sum of the rewards after this observation."""


class PassageReader:
    """For an env with these spaces. A recording may have observed more than that env does."""

    def __init__(self, observation_space: Space[Any], action_space: Space[Any], discount: float) -> None:
        self._observation_space, self._action_space = observation_space, action_space
        self._discount = discount
        self.bytes_per_row = bytes_in(observation_space) + bytes_in(action_space) + 16

    def find(self, recording: Recording, controller: str | None) -> list[Passage]:
        """Refuses a recording whose spaces do not fit."""
        for key, wanted in self._observed_parts(recording).items():
            _require_same(recording, "observation", key, recording.observation_space, wanted)
        ours, theirs = layout.leaves(self._action_space), layout.leaves(recording.action_space)
        for key in ours | {key: leaf for key, leaf in theirs.items() if key not in _SCREEN_KEYS}:
            _require_same(recording, "action", key, recording.action_space, ours.get(key))

        chosen = np.full(len(recording), True) if controller is None else recording.controllers == controller
        if theirs.keys() - ours.keys():  # In a screen, the camera and the buttons work a cursor.
            chosen &= np.array([not info.get("screen") for info in recording.infos[:-1]], bool)
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        return [
            Passage(recording.path, recording.player, start, min(start + _LONGEST, end))
            for first, end in edges
            for start in range(first, end, _LONGEST)
        ]

    def read(self, passage: Passage) -> Iterator[Shown]:
        """A few rows at a time."""
        recording, (start, stop) = Recording(passage.path, passage.player), passage[2:]
        steps, rows = slice(start, stop), np.arange(stop - start + 1)
        actions = as_action_rows(self._action_space, layout.rows_of(recording.actions, steps))
        unseen = Shown(
            observations=[],
            actions=np.pad(actions, ((0, 1), (0, 0))),
            rewards=np.pad(recording.rewards, (1, 0))[start : stop + 1].astype(np.float32),
            starts=rows == 0,
            terminated=np.pad(recording.terminated[steps], (1, 0)),
            acted=rows < stop - start,
            returns=self._returns(recording, start)[: len(rows)],
        )
        keys = self._observed_parts(recording)
        for first in range(0, len(rows), _CHUNK):
            end = min(first + _CHUNK, len(rows))
            seen = recording.observations(start + first, start + end)
            parts = [reduce(getitem, key, seen) for key in keys]
            yield replace(unseen.map(itemgetter(slice(first, end))), observations=parts)

    def _observed_parts(self, recording: Recording) -> dict[Key, Space[Any]]:
        """Where the recording should have each array that the env observes."""
        wanted = layout.leaves(self._observation_space)
        if () in wanted and isinstance(recording.observation_space, spaces.Dict):
            return {("index" if isinstance(wanted[()], spaces.Discrete) else "image",): wanted[()]}
        return wanted

    def _returns(self, recording: Recording, start: int) -> NDArray[np.float32]:
        """An episode that was cut short is taken to go on at its mean reward, since no agent sees a clock."""
        rewards, discount = recording.rewards, self._discount
        horizon = len(rewards) if discount == 1 else min(1 / (1 - discount), len(rewards))
        beyond = 0.0 if recording.terminated[-1] else horizon * float(rewards.mean())
        backwards = accumulate(
            reversed(rewards[start:].tolist()),
            lambda later, reward: reward + discount * later,
            initial=beyond,
        )
        return np.fromiter(backwards, np.float32)[::-1]


def _require_same(
    recording: Recording, kind: str, key: Key, recorded: Space[Any], wanted: Space[Any] | None
) -> None:
    if (found := layout.leaves(recorded).get(key)) == wanted:
        return
    part = kind + "".join(f"[{each!r}]" for each in key)
    if found is None:
        parts = f"only {', '.join(recorded)}" if isinstance(recorded, spaces.Dict) else f"only {recorded}"
        raise InputError(f"{recording.path} has no {part} of {wanted}, as the env has, but {parts}")
    in_env = "absent" if wanted is None else wanted
    raise InputError(
        f"{recording.path} does not fit the env: its {part} is {found}, and the env's is {in_env}"
    )
