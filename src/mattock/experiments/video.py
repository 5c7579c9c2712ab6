"""Films policies side by side, each playing the same unseen world."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from mattock.envs.frames import newest_in_rgb
from mattock.envs.registry import engine_of
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.experiments.checked_policy import act
from mattock.experiments.films import CrowdFilm, SoloFilm, feet_of
from mattock.experiments.movies import require_movie_suffix, write_movie
from mattock.experiments.panels import Shot, compose
from mattock.experiments.policies import (
    Entrant,
    PolicySource,
    home_of,
    load_policy,
    name_of,
    source_of,
    table_at,
)
from mattock.experiments.tracking import TICKS_PER_MOMENT, Moment
from mattock.learn.runs import Run
from mattock.policy import Policy, starting_state
from mattock.progress import Report, silent
from mattock.world import World

T = TypeVar("T")

_TICKS_PER_SECOND = 20
_MAX_SIDE = 2048


def record_video(
    policies: PolicySource | Run | Sequence[PolicySource | Run],
    path: str | Path,
    env: str | type[Scenario] | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    seed: int = 0,
    seconds: float = 30,
    size: tuple[int, int] = (640, 400),
    report: Report = silent,
) -> None:
    """Write an .mp4, .gif or .webp in real time, with a panel of `size` for each policy.

    One run folder alone is shown before and after its training. `seed` is the evaluation's episode seed.
    """
    path = Path(path)
    require_filmable(path, seconds, seed, size)
    listed = [policies] if isinstance(policies, str) or not isinstance(policies, Sequence) else policies
    filmed = [source_of(policy) for policy in listed]
    if not filmed:
        raise InputError("name at least one policy to film")

    captions, sources = zip(*_cast(filmed), strict=True)
    paths = [Path(policy) for policy in filmed if isinstance(policy, str | Path)]
    env = env or next(filter(None, (_env_of(each) for each in paths if each.exists())), None)
    entrants = [Entrant.find(source, env, env_options) for source in sources]
    frame_count = math.ceil(seconds * _TICKS_PER_SECOND)

    def frames(films: list[Iterator[Shot]]) -> Iterator[Image.Image]:
        shots: list[Shot] = []
        for index in range(frame_count):
            fresh = [next(film, None) for film in films]
            if not any(fresh):
                return
            # A panel whose episode is over holds its last shot.
            shots = [shot or shots[panel] for panel, shot in enumerate(fresh)]
            report("Filming", index / frame_count, "")
            yield compose(captions, shots, (index + 1) / frame_count)

    with ExitStack() as stack:
        films = []
        for entrant in entrants:
            envs = stack.enter_context(closing(entrant.make_envs(1, threads=1)))
            film = _film if engine_of(entrant.scenario).is_native else _film_at_first_take
            films.append(film(envs, entrant.make_policy(envs), seed, size, frame_count))
        write_movie(frames(films), path, _TICKS_PER_SECOND)
    report("Filming", 1, str(path))


def require_filmable(path: Path, seconds: float, seed: int, size: tuple[int, int]) -> None:
    require_movie_suffix(path)
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0 and finite, not {seconds}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    if not all(32 <= side <= _MAX_SIDE and side % 2 == 0 for side in size):
        raise InputError(f"a panel's sides must be even, from 32 to {_MAX_SIDE}, not {size}")


def _env_of(path: Path) -> str | None:
    return home_of(path) or getattr(load_policy(path), "env", None)


def _cast(policies: Sequence[PolicySource]) -> list[tuple[str, PolicySource]]:
    """The caption and the policy of each panel."""
    alone = policies[0] if len(policies) == 1 else None
    if isinstance(alone, str | Path) and Path(alone).is_dir() and not table_at(Path(alone)):
        run = Run.open(alone)
        if (checkpoints := run.checkpoints()) and (rows := run.metrics()):
            seconds = rows[-1]["seconds"]
            time = f"{seconds:.0f} seconds" if seconds < 100 else f"{round(seconds / 60, 1):g} minutes"
            spent = time if run.config.budget.minutes else f"{rows[-1]['steps']:,} steps"
            return [("Before training", checkpoints[0]), (f"After {spent}", run.folder)]
    return [(Path(name_of(policy)).name, policy) for policy in policies]


def _film(
    envs: VoxelVectorEnv, policy: Policy, seed: int, size: tuple[int, int], ticks: int
) -> Iterator[Shot]:
    """A shot for each tick of one episode, however many ticks an action lasts."""
    observations, _ = envs.reset(seed=[seed])
    start, world, scores = envs.snapshot(0), envs.worlds[0], np.zeros(envs.players)
    film: SoloFilm | CrowdFilm
    if envs.players == 1:
        actions, moments = _rehearse(envs, policy, observations, seed, ticks, Moment.of)
        film = SoloFilm(moments, size)
    else:
        actions, places = _rehearse(envs, policy, observations, seed, ticks, feet_of)
        film = CrowdFilm(places, size)
    inset, views = newest_frame(envs, envs.restore(start)), list[Image.Image]()

    def shoot() -> None:
        views.append(film.shoot(world, scores))

    def shot_of(view: Image.Image) -> Shot:
        return Shot(view, inset, scores[0]) if envs.players == 1 else Shot(view, None, None)

    for action in actions:
        observations, *_, info = envs.step(action, on_tick=shoot)
        yield from (shot_of(view) for view in views[:-1])
        inset, shown, scores = newest_frame(envs, observations), scores, info["score"]
        if isinstance(film, CrowdFilm) and (scores != shown).any():  # it draws them, and a duel's come last
            views[-1] = film.shoot(world, scores)
        yield shot_of(views[-1])
        views.clear()


def _film_at_first_take(
    envs: VoxelVectorEnv, policy: Policy, seed: int, size: tuple[int, int], ticks: int
) -> Iterator[Shot]:
    """Through the first player's eyes, for an engine that cannot go back to plan its shots."""
    observations, info = envs.reset(seed=[seed])
    state, ended = starting_state(policy, [seed], envs.players), np.zeros(envs.players, np.bool_)
    is_first, views = ~ended, list[Image.Image]()

    def shoot() -> None:
        views.append(Image.fromarray(envs.worlds[0].render(size)))

    while not ended.all():
        action, state = act(policy, observations, state, is_first)
        before = newest_frame(envs, observations), info["score"][0]
        observations, _, terminated, truncated, info = envs.step(action, on_tick=shoot)
        yield from (Shot(view, *before) for view in views[:-1])
        yield Shot(views[-1], newest_frame(envs, observations), info["score"][0])
        views.clear()
        is_first, ended = np.zeros_like(ended), ended | terminated | truncated


def _rehearse(
    envs: VoxelVectorEnv, policy: Policy, observations: Any, seed: int, ticks: int, note: Callable[[World], T]
) -> tuple[list[Any], list[T]]:
    """Play until the episode ends or `ticks` have passed, noting the actions and where they lead."""
    actions: list[Any] = []
    notes: list[T] = []
    elapsed = 0

    def watch() -> None:
        nonlocal elapsed
        if elapsed % TICKS_PER_MOMENT == 0:
            notes.append(note(envs.worlds[0]))
        elapsed += 1

    state, ended = starting_state(policy, [seed], envs.players), np.zeros(envs.players, np.bool_)
    while not ended.all() and elapsed < ticks:
        action, state = act(policy, observations, state, np.full(envs.players, not actions))
        actions.append(deepcopy(action))  # A policy may reuse its array.
        observations, _, terminated, truncated, _ = envs.step(action, on_tick=watch)
        ended |= terminated | truncated
    return actions, notes


def newest_frame(envs: VoxelVectorEnv, observations: Any) -> Image.Image | None:
    images = observations.get("image") if isinstance(observations, dict) else observations
    if images is None or images.ndim < 4:  # a bare observation may be an index
        return None
    return Image.fromarray(newest_in_rgb(images[0], envs.options.gray).copy())
