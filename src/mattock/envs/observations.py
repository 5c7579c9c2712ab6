"""Observation spaces, and the buffers and features behind them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.checks import MAX_VIEW_DISTANCE
from mattock.content import Content
from mattock.engine.senses import STATE_FEATURES, count_items, describe_players
from mattock.engine.sightings import ENTITY_FEATURES, NEAREST_ENTITIES, OTHER_PLAYERS, describe_entities
from mattock.engine.state import PLAYER_SLOTS, EntityKind
from mattock.engine.surroundings import BLOCKS_HALF_HEIGHT, BLOCKS_RADIUS
from mattock.envs.options import EnvOptions
from mattock.envs.scenario import Scenario
from mattock.envs.stepping import Work
from mattock.errors import InputError
from mattock.jit import Pool, f32
from mattock.tasks import Step

Layout = tuple[tuple[int, ...], Any, float, float]  # shape, dtype, lowest, highest

DRAWN = {"image": "images", "depth": "depths", "labels": "labels"}
_LISTED = {"mobs": EntityKind.MOB, "drops": EntityKind.ITEM, "players": OTHER_PLAYERS}
_UNBOUNDED = float(np.finfo(np.float32).max)


def layouts(content: Content, scenario: Scenario, options: EnvOptions) -> dict[str, Layout]:
    (width, height), blocks = options.size, int(content.rules.blocks.array["block"].max()) + 1
    side, channels = 2 * BLOCKS_RADIUS + 1, (1 if options.gray else 3) * options.frame_stack
    known: dict[str, Layout] = {
        "image": ((height, width, channels), np.uint8, 0, 255),
        "depth": ((height, width), np.float32, 0, options.view_distance),
        "labels": ((height, width), np.uint16, 0, len(content.label_names) - 1),
        "state": ((len(STATE_FEATURES),), np.float32, -1, 1),
        "blocks": ((2 * BLOCKS_HALF_HEIGHT + 1, side, side), np.uint16, 0, blocks - 1),
        "inventory": ((len(content.item_names),), np.float32, 0, 64 * PLAYER_SLOTS),
        **dict.fromkeys(
            _LISTED, ((NEAREST_ENTITIES, ENTITY_FEATURES), np.float32, -MAX_VIEW_DISTANCE, 2**16)
        ),
        "task": ((scenario.task_size,), np.float32, -_UNBOUNDED, _UNBOUNDED),
    }
    assert options.observe is not None
    if "task" in options.observe and not scenario.task_size:
        raise InputError(f"{type(scenario).__name__} has no 'task' observation: its task_size is 0")
    return {name: known[name] for name in options.observe}


def narrowed(whole: Any, names: Sequence[str]) -> Any:
    """Observations, or their space, as an env that observes only `names` gives them."""
    if not isinstance(whole, dict | spaces.Dict):
        return whole
    parts = {name: whole[name] for name in sorted(names)}
    if list(parts) == ["image"]:
        return parts["image"]
    return spaces.Dict(parts) if isinstance(whole, spaces.Dict) else parts


def bytes_per_seat(wanted: dict[str, Layout]) -> int:
    return sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype, _, _ in wanted.values())


class Observer:
    def __init__(self, wanted: dict[str, Layout], size: int, scenario: Scenario, options: EnvOptions) -> None:
        self._scenario, self._is_bare = scenario, list(wanted) == ["image"]
        boxes = {
            name: spaces.Box(low, high, shape, dtype) for name, (shape, dtype, low, high) in wanted.items()
        }
        self.space: spaces.Space[Any] = boxes["image"] if self._is_bare else spaces.Dict(dict(boxes))
        self.buffers: dict[str, NDArray[Any]] = {
            name: np.zeros((size, *box.shape), box.dtype) for name, box in sorted(boxes.items())
        }
        self.work = Work(
            fov=options.fov, far=options.view_distance, gray=options.gray, stack=options.frame_stack
        )
        self.work.vantages.resize(size)
        for name, field in (DRAWN | {"blocks": "blocks"}).items():
            if name in self.buffers:
                getattr(self.work, field).point_at(self.buffers[name])

    def refresh(self, step: Step) -> None:
        """Update the observations that a step's kernel does not write."""
        if "state" in self.buffers:
            describe_players(step.batch.pool, Pool.over(self.buffers["state"], f32))
        if "inventory" in self.buffers:
            self.buffers["inventory"][:] = 0
            count_items(step.batch.pool, Pool.over(self.buffers["inventory"], f32))
        for name in _LISTED.keys() & self.buffers.keys():
            self.buffers[name][:] = 0
            describe_entities(step.batch.pool, _LISTED[name], Pool.over(self.buffers[name], f32))
        if "task" in self.buffers:
            values = np.asarray(self._scenario.observe_task(step))
            if values.shape != self.buffers["task"].shape:
                raise InputError(
                    f"observe_task must return shape {self.buffers['task'].shape}, not {values.shape}"
                )
            self.buffers["task"][:] = values

    def read(self, index: int | slice, copy: bool) -> Any:
        if not copy:  # the caller may write to these, so they cannot be kept for the next step
            self.work.vantages.array["revision"] = 0
        values = {
            name: buffer[index].copy() if copy else buffer[index] for name, buffer in self.buffers.items()
        }
        return values["image"] if self._is_bare else values
