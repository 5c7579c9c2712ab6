"""Films a real episode beside what a world model imagines under the same actions."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mattock import checks
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.experiments.movies import write_movie
from mattock.experiments.panels import Shot, compose
from mattock.experiments.policies import Entrant
from mattock.experiments.video import newest_frame, require_filmable
from mattock.learn.dreamer.imagination import Imagination, has_trained_actor, load_world_model
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.policy import Policy, RandomPolicy, starting_state
from mattock.progress import Report, silent

_STEPS_PER_SECOND = 5


def record_dream(
    run: str | Path,
    path: str | Path,
    env: str | type[Scenario] | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    seed: int = 0,
    seconds: float = 30,
    size: tuple[int, int] = (640, 400),
    context: int = 5,
    horizon: int = 15,
    report: Report = silent,
) -> None:
    """Write an .mp4, .gif or .webp of five steps a second, with each frame enlarged to fit within `size`.

    In turn, the model watches `context` steps and imagines `horizon`. The run's policy plays the real
    episode, or random actions do if it trained none.
    """
    path = Path(path)
    require_filmable(path, seconds, seed, size)
    context, horizon = (
        checks.integer("context", context, 1, 1000),
        checks.integer("horizon", horizon, 1, 10**6),
    )
    trained, network = load_world_model(run)
    entrant, steps = Entrant.find(trained, env, env_options), math.ceil(seconds * _STEPS_PER_SECOND)

    def frames(film: Iterator[tuple[str, list[Shot]]]) -> Iterator[Image.Image]:
        for index, (caption, shots) in enumerate(islice(film, steps)):
            report("Filming", index / steps, "")
            yield compose(["Real", caption], shots, (index + 1) / steps)

    with closing(entrant.make_envs(1, threads=1)) as envs:
        if "image" not in (envs.options.observe or ()):
            raise InputError(f"{run} observes no image, so its dreams cannot be shown")
        own = entrant.make_policy(envs)  # which checks the spaces
        policy = own if has_trained_actor(trained) else RandomPolicy(envs)
        film = film_dream(envs, policy, network, seed, size, context, horizon)
        write_movie(frames(film), path, _STEPS_PER_SECOND)
    report("Filming", 1, str(path))


def film_dream(
    envs: VoxelVectorEnv,
    policy: Policy,
    network: DreamerNetwork,
    seed: int,
    size: tuple[int, int],
    context: int,
    horizon: int,
) -> Iterator[tuple[str, list[Shot]]]:
    """For each step of the first player's episode: what the model is doing, the real shot, and its own."""
    observations, _ = envs.reset(seed=[seed])
    imagination = Imagination(network, observations, seed)
    state = starting_state(policy, [seed], envs.players)
    real_return, predicted_return, is_over = 0.0, 0.0, False

    def shot(observed: Any, total: float, name: str) -> Shot:
        frame = newest_frame(envs, observed)
        assert frame is not None
        return Shot(_fitted(frame, size), None, total, name)

    def imagined_at(step: int) -> int:
        return max(step % (context + horizon) - context + 1, 0)

    for step in count():
        caption = f"Imagining, step {imagined_at(step)} of {horizon}" if imagined_at(step) else "Watching"
        real = shot(observations, real_return, "Reward")
        yield caption, [real, shot(imagination.observations(), predicted_return, "Predicted")]
        if is_over:
            return
        actions, state = policy.act(observations, state, np.full(envs.players, step == 0))
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        if imagined_at(step + 1):
            imagination.imagine(actions)
        elif imagined_at(step):  # Its memory is of a world that never was.
            imagination = Imagination(network, observations, seed + step)
        else:
            imagination.watch(actions, observations)
        real_return += float(rewards[0])
        predicted_return += float(imagination.rewards()[0])
        is_over = terminated[0] or truncated[0]


def _fitted(frame: Image.Image, size: tuple[int, int]) -> Image.Image:
    """By a whole factor when growing, and to even sides, which a video needs."""
    scale = min(size[0] / frame.width, size[1] / frame.height)
    width, height = (max(round(side * (int(scale) or scale)) // 2 * 2, 2) for side in frame.size)
    return frame.resize((width, height), Image.Resampling.NEAREST if scale >= 1 else Image.Resampling.BOX)
