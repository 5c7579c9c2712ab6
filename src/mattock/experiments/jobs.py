"""Runs independent jobs, each in a process of its own, on this computer or on a Ray cluster."""

import _thread
import functools
import hashlib
import os
import signal
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import psutil

from mattock import checks
from mattock.cluster import node_resources, ray_cluster
from mattock.errors import InputError, MattockError
from mattock.jit.compiler import available_cores
from mattock.progress import print_warning

T = TypeVar("T")

ATTEMPTS = 4  # for a job whose process dies. One that raises is not tried again
_POLL_SECONDS, _SAVING_SECONDS = 0.2, 20


@dataclass(frozen=True)
class Failure:
    """Why a job gave no result."""

    summary: str
    traceback: str = ""  # empty for a user's mistake that the summary explains


class Workers(Protocol):
    capacity: int  # jobs at once
    threads: int  # for each

    def submit(self, job: Callable[[], T]) -> "Pending[T]":
        """A job may be started again from the top, so it must be safe to repeat."""


@dataclass(frozen=True)
class Pending(Generic[T]):
    future: "Future[T | Failure]"

    def result(self) -> T | Failure:
        error = self.future.exception()
        if isinstance(error, KeyboardInterrupt):
            raise error
        return Failure(f"its process died {ATTEMPTS} times: {error}") if error else self.future.result()


@contextmanager
def open_workers(jobs: int, ray: str | None, threads: int | None, gpus: int = 0) -> Iterator[Workers]:
    """For this many jobs. By default they share the cores evenly here, and get one each on a cluster."""
    threads = None if threads is None else checks.integer("threads", threads, 1, 1024)
    if ray is not None:
        with ray_cluster(ray):
            yield _RayWorkers(threads or 1, gpus)
        return
    threads = threads or max(available_cores() // jobs, 1)
    capacity = max(available_cores() // threads, 1)
    pool = ThreadPoolExecutor(capacity)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield _LocalWorkers(capacity, threads, pool, Path(scratch, "stop"))
        finally:
            Path(scratch, "stop").touch()
            pool.shutdown(cancel_futures=True)


def _guarded(job: Callable[[], T]) -> T | Failure:
    """Text, unlike a user's own exception, can always be sent back."""
    try:
        return job()
    except MattockError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def _watched(job: Callable[[], T], parent_id: int, stop: Path) -> T | Failure:
    """Interrupts the job once, so that it saves its work, when the parent asks for that or is gone."""

    def watch() -> None:
        while not stop.exists() and _is_alive(parent):
            time.sleep(_POLL_SECONDS)
        _thread.interrupt_main(signal.SIGTERM)
        finished.wait(_SAVING_SECONDS)
        if not finished.is_set() or not _is_alive(parent):
            os._exit(1)

    parent, finished = psutil.Process(parent_id), threading.Event()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets a Ctrl-C too, and passes it on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.showwarning = functools.partial(_warn_once, stop.parent)
    threading.Thread(target=watch, daemon=True).start()
    try:
        return _guarded(job)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        finished.set()


def _warn_once(shared: Path, message: Warning | str, *_: object, **__: object) -> None:
    """Every job may meet the same damaged recording. A file in the `shared` folder says that one has."""
    with suppress(OSError):
        (shared / hashlib.sha256(repr(message).encode()).hexdigest()).touch(exist_ok=False)
        print_warning(message)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@dataclass
class _LocalWorkers:
    capacity: int
    threads: int
    pool: ThreadPoolExecutor
    stop: Path  # a file that appears when the jobs are to end

    def submit(self, job: Callable[[], T]) -> Pending[T]:
        return Pending(self.pool.submit(self._in_a_process, job))

    def _in_a_process(self, job: Callable[[], T]) -> Any:
        """A pool for each job, as one death breaks a whole pool. Loky needs no guard in the main script."""
        import loky

        def attempt() -> Any:
            if self.stop.exists():
                raise KeyboardInterrupt
            with loky.ProcessPoolExecutor(1) as process:
                return process.submit(_watched, job, os.getpid(), self.stop).result()

        for _ in range(ATTEMPTS - 1):
            with suppress(loky.BrokenProcessPool):
                return attempt()
        return attempt()


class _RayWorkers:
    def __init__(self, threads: int, gpus: int) -> None:
        import ray

        nodes = node_resources()
        fits = [
            min(node.get("CPU", 0) // threads, node.get("GPU", 0) if gpus else threads * 2**20)
            for node in nodes
        ]
        self.capacity, self.threads = int(sum(fits)), threads
        if not self.capacity:  # Ray would wait for ever.
            raise InputError(f"no node of the cluster has {threads} CPUs" + " and a GPU" * gpus)
        self._remote: Any = ray.remote(num_cpus=threads, num_gpus=gpus, max_retries=ATTEMPTS - 1)(_guarded)

    def submit(self, job: Callable[[], T]) -> Pending[T]:
        reference = self._remote.remote(job)
        future: Any = reference.future()
        future.reference = reference  # Ray may drop a result that nothing refers to.
        return Pending(future)
