"""Films policies side by side, each playing the same unseen world."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.experiments.evaluation import play
from mattock.experiments.movies import require_movie_suffix, write_movie
from mattock.experiments.panels import Shot, compose
from mattock.experiments.policies import Entrant
from mattock.experiments.tracking import TrackingCamera
from mattock.learn.runs import Run
from mattock.policy import Policy
from mattock.progress import Report, silent

__all__ = ["record_video"]

_TICKS_PER_SECOND = 20
_VIEW_DISTANCE = 64
_SUPERSAMPLING = 2
_MAX_SIDE = 2048


def record_video(
    policies: Sequence[str | Path],
    path: str | Path,
    env: str | None = None,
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
    if not policies:
        raise InputError("name at least one policy to film")
    if not 0 < seconds < math.inf:
        raise InputError(f"seconds must be above 0 and finite, not {seconds}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    if not all(32 <= side <= _MAX_SIDE and side % 2 == 0 for side in size):
        raise InputError(f"a panel's sides must be even, from 32 to {_MAX_SIDE}, not {size}")

    captions, sources = zip(*_cast(policies), strict=True)
    runs = [Run.open(source) for source in policies if Path(source).is_dir()]
    env = env or next((run.config.env for run in runs), None)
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
            films.append(_film(envs, entrant.make_policy(envs), seed, size))
        write_movie(frames(films), path, _TICKS_PER_SECOND)
    report("Filming", 1, str(path))


def _cast(policies: Sequence[str | Path]) -> list[tuple[str, str | Path]]:
    """The caption and the policy of each panel."""
    if len(policies) == 1 and Path(policies[0]).is_dir():
        run = Run.open(policies[0])
        if (checkpoints := run.checkpoints()) and (rows := run.metrics()):
            seconds = rows[-1]["seconds"]
            time = f"{seconds:.0f} seconds" if seconds < 100 else f"{round(seconds / 60, 1):g} minutes"
            return [("Before training", checkpoints[0]), (f"After {time}", run.folder)]
    return [(Path(policy).name, policy) for policy in policies]


def _film(envs: VoxelVectorEnv, policy: Policy, seed: int, size: tuple[int, int]) -> Iterator[Shot]:
    """A shot for each tick of one episode, however many ticks an action lasts."""
    views: list[Image.Image] = []
    tracker: TrackingCamera | None = None

    def shoot() -> None:
        nonlocal tracker
        world = envs.worlds[0]
        tracker = tracker or TrackingCamera(world.players[0])
        large = (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING)
        pixels = world.render(size=large, camera=tracker.advance(), view_distance=_VIEW_DISTANCE)
        views.append(Image.fromarray(pixels).reduce(_SUPERSAMPLING))

    score = 0.0
    for observations, _, ended, info in play(envs, policy, [seed], on_tick=shoot):
        inset = _newest_frame(observations, envs.options.gray)
        yield from (Shot(view, inset, score) for view in views[:-1])
        score = float(info["score"][0])
        yield Shot(views[-1], inset, score)
        if ended[0]:
            return
        views.clear()


def _newest_frame(observations: Any, gray: bool) -> Image.Image | None:
    images = observations.get("image") if isinstance(observations, dict) else observations
    if images is None or images.dtype != np.uint8:
        return None
    return Image.fromarray(images[0, :, :, -1] if gray else images[0, :, :, -3:]).convert("RGB")
