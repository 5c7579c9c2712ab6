"""`Curriculum`: the tasks that a learner trains on, in any game."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Curriculum:
    """Samplers and statistics know a task by its index here. The arrays are read-only copies."""

    tasks: Sequence[Any]  # the game's own objects
    names: Sequence[str]
    weights: NDArray[np.float64]  # no built-in sampler draws a task of weight 0
    embeddings: NDArray[np.float32] | None = None  # (tasks, width)
    encoder: str | None = None  # what made them: "default", a Hugging Face checkpoint, or None if unknown

    def __post_init__(self) -> None:
        object.__setattr__(self, "tasks", tuple(self.tasks))
        object.__setattr__(self, "names", tuple(self.names))
        if not self.tasks:
            raise InputError("the curriculum is empty")
        if not len(self.names) == len(set(self.names)) == len(self):
            raise InputError(f"each of the curriculum's {len(self)} tasks needs a name of its own")
        self._keep_array("weights", np.float64, axes=1)
        if self.embeddings is not None:
            self._keep_array("embeddings", np.float32, axes=2)
        if self.weights.min() < 0:
            raise InputError(f"the weight of {self.names[int(self.weights.argmin())]} is negative")
        if not self.weights.any():
            raise InputError("some task of the curriculum needs a weight above 0")

    def _keep_array(self, field: str, dtype: type[np.floating], axes: int) -> None:
        try:
            values = np.array(getattr(self, field), dtype)
        except (TypeError, ValueError):
            raise InputError(f"a curriculum's {field} must be an array of numbers") from None
        if values.ndim != axes or len(values) != len(self) or not values.size:
            raise InputError(f"the {field} of {len(self)} tasks cannot have the shape {values.shape}")
        if not (finite := np.isfinite(values).reshape(len(self), -1).all(axis=1)).all():
            raise InputError(f"the {field[:-1]} of {self.names[int(finite.argmin())]} is not finite")
        values.flags.writeable = False
        object.__setattr__(self, field, values)

    def __len__(self) -> int:
        return len(self.tasks)

    def __repr__(self) -> str:
        return f"Curriculum({len(self)} tasks, encoder={self.encoder!r})"


def numbered_apart(names: Iterable[str]) -> list[str]:
    """The second use of a name becomes "name #2", and so on."""
    uses, unique = Counter[str](), []
    for name in names:
        uses[name] += 1
        unique.append(name if uses[name] == 1 else f"{name} #{uses[name]}")
    return unique
