"""Puts a run's world model and a server together, for `mattock play dream:RUN`."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mattock import checks
from mattock.envs.options import portable_options
from mattock.experiments.evaluation import one_torch_thread
from mattock.learn.dreamer.env import DreamEnv
from mattock.learn.runs import Run
from mattock.web.dream_session import DreamSession
from mattock.web.server import LOOPBACK, Server


@contextmanager
def host_dream(
    run: str | Path,
    *,
    env_options: Mapping[str, Any] | None = None,
    seed: int = 0,
    address: str = LOOPBACK,
    port: int | None = None,
) -> Iterator[tuple[str, DreamSession]]:
    """Yields the page's address, and the session to run."""
    seed, options = checks.env_seed(seed), portable_options(env_options, Run.around(Path(run)).config.env)
    with closing(DreamEnv(run, "rgb_array", **options)) as dream, one_torch_thread():
        dream.reset(seed=seed)
        dream.reality.step(dream.reality.action_space.sample())  # so nothing is compiled while a page waits
        session = DreamSession(dream, Path(run).resolve().name, seed)
        with Server("dream.html", [session.room.route], address, port) as server:
            yield server.url, session
