"""Observation spaces, and the buffers and features behind them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.checks import MAX_VIEW_DISTANCE
from mattock.content import Content
from mattock.engine.features import STATE_FEATURES
from mattock.engine.sightings import ENTITY_FEATURES, NEAREST_ENTITIES
from mattock.engine.state import PLAYER_SLOTS
from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.envs.options import EnvOptions
from mattock.envs.scenario import Scenario
from mattock.envs.stepping import Work
from mattock.errors import InputError
from mattock.tasks import Step

Layout = tuple[tuple[int, ...], Any, float, float]  # shape, dtype, lowest, highest

DRAWN = {"image": "images", "depth": "depths", "labels": "labels"}
_LISTED = "mobs", "drops", "players"
_WORK_FIELDS = DRAWN | {name: name for name in ("blocks", "state", "inventory", *_LISTED)}
_BARE = ["image"], ["index"]  # alone, these come without a dict
_UNBOUNDED = float(np.finfo(np.float32).max)


def layouts_of_any_engine(options: EnvOptions, blocks: int, items: int, most_items: int) -> dict[str, Layout]:
    (width, height), side = options.size, 2 * BLOCKS_RADIUS + 1
    return {
        "image": ((height, width, (1 if options.gray else 3) * options.frame_stack), np.uint8, 0, 255),
        "state": ((len(STATE_FEATURES),), np.float32, -1, 1),
        "blocks": ((2 * BLOCKS_HALF_HEIGHT + 1, side, side), np.uint16, 0, blocks - 1),
        "inventory": ((items,), np.float32, 0, most_items),
    }


def layouts(content: Content, scenario: Scenario, options: EnvOptions) -> dict[str, Layout]:
    (width, height), blocks = options.size, int(content.rules.blocks.array["block"].max()) + 1
    known: dict[str, Layout] = {
        **layouts_of_any_engine(options, blocks, len(content.item_names), 64 * PLAYER_SLOTS),
        "depth": ((height, width), np.float32, 0, options.view_distance),
        "labels": ((height, width), np.uint16, 0, len(content.label_names) - 1),
        **dict.fromkeys(
            _LISTED, ((NEAREST_ENTITIES, ENTITY_FEATURES), np.float32, -MAX_VIEW_DISTANCE, 2**16)
        ),
        "task": ((scenario.task_size,), np.float32, -_UNBOUNDED, _UNBOUNDED),
        "index": ((), np.int64, 0, scenario.index_count - 1),
    }
    assert options.observe is not None
    for name, size in ("task", "task_size"), ("index", "index_count"):
        if name in options.observe and not getattr(scenario, size):
            raise InputError(f"{type(scenario).__name__} has no {name!r} observation: its {size} is 0")
    return {name: known[name] for name in options.observe}


def narrowed(whole: Any, names: Sequence[str]) -> Any:
    """Observations, or their space, as an env that observes only `names` gives them."""
    if not isinstance(whole, dict | spaces.Dict):
        return whole
    parts = {name: whole[name] for name in sorted(names)}
    if list(parts) in _BARE:
        return parts[names[0]]
    return spaces.Dict(parts) if isinstance(whole, spaces.Dict) else parts


def bytes_per_seat(wanted: dict[str, Layout]) -> int:
    return sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype, _, _ in wanted.values())


def _space_of(layout: Layout) -> spaces.Space[Any]:
    shape, dtype, low, high = layout
    return spaces.Box(low, high, shape, dtype) if shape else spaces.Discrete(int(high) + 1)


class Buffers:
    """The observations of `size` seats."""

    def __init__(self, wanted: dict[str, Layout], size: int) -> None:
        self._is_bare = list(wanted) in _BARE
        parts = {name: _space_of(layout) for name, layout in wanted.items()}
        self.space = next(iter(parts.values())) if self._is_bare else spaces.Dict(parts)
        self.buffers: dict[str, NDArray[Any]] = {
            name: np.zeros((size, *shape), dtype) for name, (shape, dtype, _, _) in sorted(wanted.items())
        }

    def read(self, index: int | slice, copy: bool) -> Any:
        values = {
            name: buffer[index].copy() if copy else buffer[index] for name, buffer in self.buffers.items()
        }
        return next(iter(values.values())) if self._is_bare else values


class Observer(Buffers):
    def __init__(self, wanted: dict[str, Layout], size: int, scenario: Scenario, options: EnvOptions) -> None:
        super().__init__(wanted, size)
        self._scenario = scenario
        self.work = Work(
            fov=options.fov, far=options.view_distance, gray=options.gray, stack=options.frame_stack
        )
        self.work.vantages.resize(size)
        for name, field in _WORK_FIELDS.items():
            if name in self.buffers:
                getattr(self.work, field).point_at(self.buffers[name])
        # Each step only amends the blocks, so a caller who gets the buffer itself must not reach those.
        self._lends_blocks = "blocks" in self.buffers and not options.copy
        if self._lends_blocks:
            self.work.blocks.resize(len(self.work.blocks))

    def refresh(self, step: Step) -> None:
        """Update the observations that a step's kernel does not write."""
        if self._lends_blocks:
            self.buffers["blocks"].reshape(-1)[:] = self.work.blocks.array
        if "task" in self.buffers:
            self._store("task", np.asarray(self._scenario.observe_task(step)))
        if "index" in self.buffers:
            values, count = np.asarray(self._scenario.observe_index(step)), self._scenario.index_count
            if values.dtype.kind not in "biu" or ((values < 0) | (values >= count)).any():
                raise InputError(f"observe_index must return integers from 0 to {count - 1:,}, not {values}")
            self._store("index", values)

    def _store(self, name: str, values: NDArray[Any]) -> None:
        if values.shape != (shape := self.buffers[name].shape):
            raise InputError(f"observe_{name} must return shape {shape}, not {values.shape}")
        self.buffers[name][:] = values
