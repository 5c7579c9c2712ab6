"""Films policies side by side, each playing the same unseen world."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.experiments.movies import require_movie_suffix, write_movie
from mattock.experiments.panels import Shot, compose
from mattock.experiments.policies import Entrant, PolicySource, act, name_of
from mattock.experiments.tracking import TICKS_PER_MOMENT, Moment, plan_cameras
from mattock.learn.runs import Run
from mattock.policy import Policy, starting_state
from mattock.progress import Report, silent

__all__ = ["record_video"]

_TICKS_PER_SECOND = 20
_VIEW_DISTANCE = 64
_SUPERSAMPLING = 2
_MAX_SIDE = 2048


def record_video(
    policies: Sequence[PolicySource],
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
    require_movie_suffix(path)
    if not isinstance(policies, Sequence) or isinstance(policies, str):
        raise InputError(f"policies must be a list, such as [{name_of(policies)!r}]")
    if not policies:
        raise InputError("name at least one policy to film")
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0 and finite, not {seconds}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    if not all(32 <= side <= _MAX_SIDE and side % 2 == 0 for side in size):
        raise InputError(f"a panel's sides must be even, from 32 to {_MAX_SIDE}, not {size}")

    captions, sources = zip(*_cast(policies), strict=True)
    paths = [Path(policy) for policy in policies if isinstance(policy, str | Path)]
    env = env or next((Run.around(each).config.env for each in paths if each.exists()), None)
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
            films.append(_film(envs, entrant.make_policy(envs), seed, size, frame_count))
        write_movie(frames(films), path, _TICKS_PER_SECOND)
    report("Filming", 1, str(path))


def _cast(policies: Sequence[PolicySource]) -> list[tuple[str, PolicySource]]:
    """The caption and the policy of each panel."""
    if len(policies) == 1 and isinstance(policies[0], str | Path) and Path(policies[0]).is_dir():
        run = Run.open(policies[0])
        if (checkpoints := run.checkpoints()) and (rows := run.metrics()):
            seconds = rows[-1]["seconds"]
            time = f"{seconds:.0f} seconds" if seconds < 100 else f"{round(seconds / 60, 1):g} minutes"
            return [("Before training", checkpoints[0]), (f"After {time}", run.folder)]
    return [(Path(name_of(policy)).name, policy) for policy in policies]


def _film(
    envs: VoxelVectorEnv, policy: Policy, seed: int, size: tuple[int, int], ticks: int
) -> Iterator[Shot]:
    """A shot for each tick of one episode, however many ticks an action lasts."""
    observations, _ = envs.reset(seed=[seed])
    inset, start = _newest_frame(observations, envs.options.gray), envs.snapshot(0)
    actions, moments = _rehearse(envs, policy, observations, seed, ticks)
    plan = plan_cameras(moments, aspect=size[0] / size[1])
    cameras = (camera for camera in plan for _ in range(TICKS_PER_MOMENT))
    envs.restore(start)
    views: list[Image.Image] = []

    def shoot() -> None:
        large = (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING)
        pixels = envs.worlds[0].render(large, camera=next(cameras, None), view_distance=_VIEW_DISTANCE)
        views.append(Image.fromarray(pixels).reduce(_SUPERSAMPLING))

    score = 0.0
    for action in actions:
        observations, *_, info = envs.step(action, on_tick=shoot)
        yield from (Shot(view, inset, score) for view in views[:-1])
        inset, score = _newest_frame(observations, envs.options.gray), float(info["score"][0])
        yield Shot(views[-1], inset, score)
        views.clear()


def _rehearse(
    envs: VoxelVectorEnv, policy: Policy, observations: Any, seed: int, ticks: int
) -> tuple[list[Any], list[Moment]]:
    """Play until the episode ends or `ticks` have passed, noting the actions and where they lead."""
    actions: list[Any] = []
    moments: list[Moment] = []
    elapsed = 0

    def watch() -> None:
        nonlocal elapsed
        if elapsed % TICKS_PER_MOMENT == 0:
            moments.append(Moment.of(envs.worlds[0]))
        elapsed += 1

    state, ended = starting_state(policy, [seed]), False
    while not ended and elapsed < ticks:
        action, state = act(policy, observations, state, np.array([not actions]))
        actions.append(deepcopy(action))  # A policy may reuse its array.
        observations, _, terminated, truncated, _ = envs.step(action, on_tick=watch)
        ended = terminated[0] or truncated[0]
    return actions, moments


def _newest_frame(observations: Any, gray: bool) -> Image.Image | None:
    images = observations.get("image") if isinstance(observations, dict) else observations
    if images is None or images.dtype != np.uint8:
        return None
    return Image.fromarray(images[0, :, :, -1] if gray else images[0, :, :, -3:]).convert("RGB")
