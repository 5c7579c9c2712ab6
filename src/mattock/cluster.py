"""Joins a Ray cluster, or starts one on this computer."""

import logging
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from mattock.errors import InputError

LOCAL = "local"
CONNECT_SECONDS = 20


@contextmanager
def ray_cluster(address: str) -> Iterator[None]:
    """`address` is "local", "auto", "HOST:PORT" or "ray://HOST:PORT". A connection made before is kept."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if ray.is_initialized():
        yield
        return
    if address not in (LOCAL, "auto"):
        _require_answer(address)
    try:
        dashboard = False if address == LOCAL else None
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=dashboard)
    except ConnectionError as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def node_resources() -> list[dict[str, float]]:
    """For each live node, its "CPU", "GPU" and so on."""
    import ray

    return [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


def _require_answer(address: str) -> None:
    """Ray itself would keep trying for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise InputError(
            f"a Ray address is HOST:PORT, ray://HOST:PORT, auto or local, not {address!r}"
        ) from None
    try:
        socket.create_connection((parts.hostname, parts.port), CONNECT_SECONDS / 4).close()
        if not parts.scheme:
            check = [sys.executable, "-m", "ray.scripts.scripts", "health-check", f"--address={address}"]
            subprocess.run(check, capture_output=True, check=True, timeout=CONNECT_SECONDS * 3 / 4)
    except (OSError, subprocess.SubprocessError) as error:
        reason = (
            error if isinstance(error, OSError) else "what listens there is no Ray cluster of this version"
        )
        raise InputError(f"cannot reach a Ray cluster at {address}: {reason}") from None
