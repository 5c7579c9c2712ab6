"""Runs workers on Ray Train. They send their records here, so they need no shared disk."""

import os
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any

import ray
import torch
from ray.train import TrainingFailedError
from ray.train.torch import get_device
from ray.train.v2.api.config import FailureConfig, RunConfig, ScalingConfig
from ray.train.v2.torch.torch_trainer import TorchTrainer

from mattock.cluster import node_resources
from mattock.envs.registry import make_training_vec
from mattock.errors import InputError, MattockError, StateError
from mattock.learn import runs
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.journal import Journal
from mattock.learn.team import DistributedTeam, TeammateLostError
from mattock.learn.worker import Record, Start, work

_MOST_FRUITLESS_STARTS = 3
_POLL_SECONDS = 0.2
_STOP_SECONDS = 30
_STARTING = "Starting workers"


class _Mailbox:
    """A Ray actor between the first worker and the journal."""

    def __init__(self) -> None:
        self._records: list[Record] = []
        self._error: Exception | None = None
        self._stop = False

    def post(self, record: Record) -> bool:
        """Returns whether to stop."""
        self._records.append(record)
        return self._stop

    def take(self) -> list[Record]:
        records, self._records = self._records, []
        return records

    def ask_to_stop(self) -> None:
        self._stop = True

    def post_error(self, error: Exception) -> None:
        self._error = self._error or error

    def errors(self) -> list[Exception]:
        return [self._error] if self._error else []


def train_on_ray(
    journal: Journal, *, workers: int, device: str, threads: int | None, checkpoint_seconds: float
) -> None:
    """Train until the budget is spent. When a worker is lost, all start again from the newest checkpoint."""
    cores = _cores_for_each(workers)
    threads = threads or max(cores, 1)
    if device == "cuda" and (gpus := int(ray.cluster_resources().get("GPU", 0))) < workers:
        raise InputError(f"{workers} workers need a GPU each, and the Ray cluster has {gpus}")
    scaling = ScalingConfig(
        num_workers=workers, use_gpu=device == "cuda", resources_per_worker={"CPU": min(threads, cores)}
    )
    job = {"config": journal.run.config, "threads": threads, "checkpoint_seconds": checkpoint_seconds}

    fruitless = 0
    while True:
        checkpoint = journal.newest_checkpoint()
        try:
            return _attempt(journal, scaling, job | {"checkpoint": checkpoint})
        except TrainingFailedError as error:
            newest = journal.newest_checkpoint()
            advanced = newest is not None and newest.steps > (checkpoint.steps if checkpoint else 0)
            fruitless = 0 if advanced else fruitless + 1
            if fruitless == _MOST_FRUITLESS_STARTS:
                raise StateError(
                    f"workers were lost {fruitless} times with no new checkpoint: {error}"
                ) from None


def _cores_for_each(workers: int) -> int:
    """The most that every worker can have on one computer; 0 if they must share cores."""
    nodes = [int(node.get("CPU", 0)) for node in node_resources()]
    fitting = (cores for cores in range(1, max(nodes) + 1) if sum(node // cores for node in nodes) >= workers)
    return max(fitting, default=0)


def _attempt(journal: Journal, scaling: ScalingConfig, job: dict[str, Any]) -> None:
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}  # so it outlives any worker's node
    mailbox: Any = ray.remote(_Mailbox).options(num_cpus=0, label_selector=here).remote()

    def fit() -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            # Ray imports PyTorch before it imports mattock.learn, which would have set this.
            spin = {name: os.environ[name] for name in ["GOMP_SPINCOUNT"] if name in os.environ}
            # Ray's own restarts need shared storage, and would also repeat a scenario's bug.
            never = FailureConfig(max_failures=0, max_preemption_failures=0)
            config = RunConfig(
                storage_path=scratch, failure_config=never, worker_runtime_env={"env_vars": spin}
            )
            TorchTrainer(lambda: _work(mailbox, **job), scaling_config=scaling, run_config=config).fit()

    def keep_records(deadline: float = float("inf")) -> None:
        while time.monotonic() < deadline:
            finished = fitting.done()
            waiting.extend(ray.get(mailbox.take.remote()))
            while waiting:
                if isinstance(record := waiting.pop(0), Start):
                    started.set()
                    journal.report(_STARTING, 1, f"{len(record.systems)} workers, at {record.steps:,} steps")
                journal.keep(record)
            if finished:
                return
            time.sleep(_POLL_SECONDS)

    waiting: list[Record] = []
    started = threading.Event()
    journal.report(_STARTING, 0, "waiting for Ray")
    fitting = _in_background(fit)
    try:
        keep_records()
        for error in ray.get(mailbox.errors.remote()):
            raise error
        fitting.result()
    except KeyboardInterrupt:
        mailbox.ask_to_stop.remote()
        if started.is_set():  # The workers finish their round, and send a checkpoint.
            keep_records(time.monotonic() + _STOP_SECONDS)
        raise
    finally:
        ray.kill(mailbox)  # Any worker that still runs fails at its next post.
        with suppress(TimeoutError):
            fitting.exception(timeout=_STOP_SECONDS / 3)


def _in_background(function: Callable[[], None]) -> Future[None]:
    """On the main thread, Ray Train would take over Ctrl-C. A daemon cannot hold up the exit."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            function()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _work(
    mailbox: Any,
    config: runs.RunConfig,
    checkpoint: Checkpoint | None,
    threads: int,
    checkpoint_seconds: float,
) -> None:
    """What each worker runs."""
    team = DistributedTeam()
    torch.set_num_threads(threads)

    def keep(record: Record) -> None:
        stop = team.rank == 0 and ray.get(mailbox.post.remote(record))
        if isinstance(record, dict) and any(team.gather(stop)):
            raise KeyboardInterrupt

    try:
        with closing(
            make_training_vec(config.env, config.training.worlds, threads, **config.env_options)
        ) as envs:
            device = str(get_device())
            work(
                config,
                envs,
                checkpoint,
                keep,
                device=device,
                checkpoint_seconds=checkpoint_seconds,
                team=team,
            )
    except KeyboardInterrupt:
        return
    except TeammateLostError:
        raise
    except Exception as error:
        ray.get(mailbox.post_error.remote(_portable(error, team.rank)))
        raise


def _portable(error: Exception, rank: int) -> Exception:
    """A traceback does not survive pickling, and the user's own classes may not either."""
    if type(error).__module__ == MattockError.__module__:
        return error
    return RuntimeError(f"worker {rank} failed:\n{''.join(traceback.format_exception(error))}")
