"""`Task`: an instruction, a scene, and a test of success."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.tasks.measures import Measure
from mattock.tasks.scenery import Yard
from mattock.world import World


@dataclass(frozen=True, eq=False)
class Task:
    """It is solved when `success` is true. A death, `failure` or the end of `max_ticks` loses it."""

    name: str
    category: str
    instruction: str
    scene: Sequence[Callable[[Yard], object]]  # each is called in turn
    success: Measure
    _: KW_ONLY
    failure: Measure | None = None
    max_ticks: int = 400
    actions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # beyond those that all tasks have

    def __post_init__(self) -> None:
        for name in "name", "category", "instruction":
            if not isinstance(text := getattr(self, name), str) or not text.strip():
                raise InputError(f"a task's {name} must be some text, not {text!r}")
        if not isinstance(self.scene, list | tuple) or not all(map(callable, self.scene)):
            raise InputError(
                f"the scene of {self.name} must be a list like [Give('stick')], not {self.scene!r}"
            )
        for name, kind in ("success", Measure), ("failure", Measure | None):
            if not isinstance(value := getattr(self, name), kind):
                raise InputError(
                    f"the {name} of {self.name} must be a measure like Has('stick'), not {value!r}"
                )
        if not isinstance(self.actions, Mapping):
            raise InputError(f"the actions of {self.name} must be a dict of names to keys")
        checks.integer(f"the max_ticks of {self.name}", self.max_ticks, 1, 2**31)

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (self.success,) if self.failure is None else (self.success, self.failure)

    def build(self, world: World, rng: np.random.Generator) -> None:
        """Set the scene, in a yard around the first player."""
        yard = Yard(world, rng)
        for piece in self.scene:
            piece(yard)

    def __repr__(self) -> str:
        return f"<Task {self.name}: {self.instruction}>"
