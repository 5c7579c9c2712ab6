"""Real frames, each with what the engine knows about every pixel of it."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.frames import newest_in_rgb
from mattock.envs.observations import narrowed
from mattock.envs.registry import engine_of, make_vec
from mattock.experiments.checked_policy import act
from mattock.interpret.specimen import NotApplicable, Specimen, rows_of
from mattock.policy import RandomPolicy, starting_state
from mattock.world import World

TREES = "#logs"

_STEPS_APART = 4
_MOST_PIXELS = 2048 * 96 * 96
_LEAST_SIGHTINGS = 40
_THICKNESS = 1.0  # of the nearest thing, in blocks


@dataclass(frozen=True, eq=False)
class Sample:
    """Half of the worlds are `held_out`: units are chosen and probes fitted on the others."""

    observations: Any
    worlds: NDArray[np.intp]  # of each frame
    labels: NDArray[np.uint16] | None
    depth: NDArray[np.float32] | None
    label_names: tuple[str, ...]
    target: str
    target_labels: tuple[int, ...]
    fov: float

    @property
    def held_out(self) -> NDArray[np.bool_]:
        return np.asarray(self.worlds % 4 >= 2)

    @cached_property
    def target_pixels(self) -> NDArray[np.bool_]:
        if self.labels is None:
            raise NotApplicable("these frames come with no labels")
        pixels = np.isin(self.labels, self.target_labels)
        seen = np.asarray(pixels.any(axis=(1, 2)))
        if min(seen[self.held_out].sum(), seen[~self.held_out].sum()) < _LEAST_SIGHTINGS:
            raise NotApplicable(
                f"{self.target} shows in only {seen.sum()} of {len(seen):,} frames; name another target"
            )
        return pixels

    @cached_property
    def nearest(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The bearing, in degrees to the right, and the distance of the nearest target in view; or NaN."""
        pixels, (_, height, width) = self.target_pixels, self.target_pixels.shape
        focal = height / 2 / math.tan(math.radians(self.fov) / 2)
        right, up = ((np.arange(side, dtype=np.float32) + 0.5 - side / 2) / focal for side in (width, height))
        distances = np.where(pixels, self.depth * np.sqrt(1 + right**2 + up[:, None] ** 2), np.inf)
        least = distances.min(axis=(1, 2))
        # Two things may be equally near, so only the columns about the very nearest count.
        column = distances.min(axis=1).argmin(axis=1)
        is_about = np.abs(right - right[column, None]) * np.minimum(least, 1e6)[:, None] <= _THICKNESS
        weights = (pixels & (distances <= least[:, None, None] + _THICKNESS)).sum(axis=1) * is_about
        bearings = weights @ np.degrees(np.arctan(right)) / np.maximum(weights.sum(axis=1), 1)
        seen = np.isfinite(least)
        return np.where(seen, bearings, np.nan), np.where(seen, least, np.nan).astype(np.float64)


class Moment(NamedTuple):
    """One step of the play that a sample is taken from."""

    worlds: Sequence[World]
    observations: Any
    actions: Any  # that led to them; None at first
    starts: NDArray[np.bool_]
    is_kept: bool


def target_names(specimen: Specimen, target: str) -> tuple[str, ...]:
    """The labels of a block, a mob, or a tag of either."""
    content = specimen._setting.content
    if target in ("#animals", "#monsters", *content.mob_names):
        return tuple(np.array(content.mob_names)[content.mob_mask(target)].tolist())
    states = np.array(content.state_names)[content.state_mask(target)]
    return tuple(dict.fromkeys(state.partition("[")[0] for state in states.tolist()))


def collect_sample(
    specimen: Specimen,
    target: str = TREES,
    *,
    worlds: int = 64,
    frames: int = 32,
    seed: int = 0,
    _on_step: Callable[[Moment], None] | None = None,
) -> Sample:
    """`frames` from each of `worlds` that training never saw.

    The policy plays every other world. Random actions in the rest add the views that it would avoid.
    """
    entrant, options, content = specimen._setting.entrant, specimen.options, specimen._setting.content
    wanted = tuple(content.label_names.index(name) for name in target_names(specimen, target))
    is_native, worlds = engine_of(entrant.scenario).is_native, checks.integer("worlds", worlds, 4, 1024)
    frames = checks.integer("frames", frames, 1, 1024)
    if not is_native:
        worlds = min(worlds, engine_of(entrant.scenario).usual_worlds)
    worlds = max(worlds // options.players, 4)
    frames = max(min(frames, _MOST_PIXELS // (worlds * options.players * math.prod(options.size))), 1)
    truth = ("labels", "depth") * (is_native and "image" in options.observe)
    settings: dict[str, Any] = entrant.env_options | {"observe": (*options.observe, *truth)}
    kept = []
    with closing(make_vec(entrant.scenario, worlds=worlds, autoreset_mode="same_step", **settings)) as envs:
        seeds = [checks.env_seed(seed) * worlds + index for index in range(worlds)]
        world_of, players = np.arange(envs.num_envs) // envs.players, (specimen.policy, RandomPolicy(envs))
        states = [starting_state(player, seeds, envs.players) for player in players]
        (whole, _), is_first = envs.reset(seed=seeds), np.ones(envs.num_envs, np.bool_)
        actions = None
        for step in range((frames - 1) * _STEPS_APART + 1):
            if is_kept := step % _STEPS_APART == 0:
                kept.append(whole)
            seen = narrowed(whole, options.observe)
            if _on_step:
                _on_step(Moment(envs.worlds, seen, actions, is_first, is_kept))
            (own, states[0]), (random, states[1]) = (
                act(*each, is_first) for each in zip(players, (seen, seen), states, strict=True)
            )
            actions = _mixed(world_of % 2 == 0, own, random)
            whole, _, terminated, truncated, _ = envs.step(actions)
            is_first = terminated | truncated
    whole = joined(kept)
    labels, depth = (whole[name] for name in truth) if truth else (None, None)
    observations = narrowed(whole, options.observe)
    return Sample(
        observations,
        np.tile(world_of, frames),
        labels,
        depth,
        content.label_names,
        target,
        wanted,
        options.fov,
    )


def joined(batches: list[Any]) -> Any:
    if isinstance(batches[0], dict):
        return {key: np.concatenate([each[key] for each in batches]) for key in batches[0]}
    return np.concatenate(batches)


def _mixed(is_own: NDArray[np.bool_], own: Any, random: Any) -> Any:
    if isinstance(own, dict):
        return {key: _mixed(is_own, part, random[key]) for key, part in own.items()}
    return np.where(is_own.reshape(-1, *[1] * (np.ndim(own) - 1)), own, random)


def telling_frames(sample: Sample, count: int) -> NDArray[np.intp]:
    """Held-out frames to show, with the target from left to right, at a middling distance if possible."""
    rows = np.flatnonzero(sample.held_out)
    try:
        bearings, distances = sample.nearest
    except NotApplicable:
        return np.asarray(rows[np.linspace(0, len(rows) - 1, count).astype(int)])
    share = sample.target_pixels[rows].mean(axis=(1, 2))
    awkward = np.abs(np.log(distances[rows] / 3.5)) + 8 * np.maximum(0.05 - share, 0)
    costs = np.abs(bearings[rows] - np.linspace(-0.33, 0.33, count)[:, None] * sample.fov) / 10 + awkward
    return np.asarray(rows[np.nan_to_num(costs, nan=np.inf).argmin(axis=1)])


def pictures_of(specimen: Specimen, observations: Any, rows: Any = slice(None)) -> NDArray[np.uint8]:
    """The newest frame of each, in RGB."""
    images = np.asarray(specimen._images_in(rows_of(observations, rows)), np.uint8)
    return newest_in_rgb(images, specimen.options.gray)
