"""The arrays that the engine reads and writes at each step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.engine import state
from mattock.mmo.spaces import ALL_HEADS

_STORAGE = {  # for each table: its field in the engine's output, and what the engine takes a row for
    "Tile": ("tiles", np.dtype(np.int16)),
    "Entity": ("beings", state.Profile.dtype),
    "Inventory": ("items", state.Label.dtype),
    "Market": ("market", state.Label.dtype),
    "Communication": ("voices", state.Voice.dtype),
}


class Results:
    """What the engine reads and writes at each step of some worlds, apart from their observations."""

    def __init__(self, worlds: int, players: int) -> None:
        self.requests = np.full((worlds, players, len(ALL_HEADS)), state.NOTHING, np.int32)
        self.rewards = np.zeros((worlds, players))
        self.alive, self.died = np.zeros((2, worlds, players), np.bool_)
        self.filled = np.zeros((worlds, players), state.Filled.dtype)
        self.summary = np.zeros(worlds, state.Summary.dtype)

    def output_of(self, world: int) -> state.Output:
        output = state.Output()
        for name in "rewards", "alive", "died", "filled":
            getattr(output, name).point_at(getattr(self, name)[world])
        output.summary.point_at(self.summary[world : world + 1])
        return output


def write_into(output: state.Output, tables: dict[str, NDArray[Any]]) -> None:
    """Make these the tables of one world. They must be zeroed, or be the ones that it had."""
    for key, (field, row) in _STORAGE.items():
        if key in tables:
            getattr(output, field).point_at(tables[key].view(row))
    output.masks.point_at(tables["Masks"].view(np.uint8))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
