"""Gets kernels ready to call, compiling the missing ones side by side behind a progress bar."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numba

from mattock.jit.functions import Function, Kernel
from mattock.loading import load_object

_KERNELS_WORTH_A_PROCESS = 3
_MAX_PROCESSES = 8
_lock = threading.Lock()


def prepare(*entries: Callable[..., Any], callable_now: bool = False) -> None:
    """Make these kernels, and all that they call, ready. A first call does this by itself."""
    with _lock:
        reached: dict[Function, None] = {}
        for entry in entries:
            _visit(entry, reached)
        kernels = [function for function in reached if isinstance(function, Kernel)]
        missing = [one for one in kernels if one.name.startswith("mattock.") and not one.is_cached]
        if len(missing) >= _KERNELS_WORTH_A_PROCESS:
            _compile_in_processes(missing)
        for one in kernels:
            one.compile()
        for one in kernels:
            one.link()
        for one in kernels:
            one.is_ready = True
        for entry in entries if callable_now else ():
            cast("Kernel", entry).enable()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def vector_instructions() -> str | None:
    """The widest that the kernels are compiled for, which NUMBA_CPU_FEATURES can narrow."""
    triple, _, features = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
    if triple.startswith(("aarch64", "arm64")):
        return "NEON"
    present = features.split(",")
    return "AVX-512" if "+avx512f" in present else "AVX2" if "+avx2" in present else None


def _visit(value: Any, reached: dict[Function, None]) -> None:
    if isinstance(value, Function) and value not in reached and not getattr(value, "is_ready", False):
        reached[value] = None
        for used in value.uses.values():
            _visit(used, reached)


def _compile_in_processes(kernels: list[Kernel]) -> None:
    """Numba's compiler holds a global lock, so threads would not help."""
    from rich.console import Console
    from rich.progress import Progress

    # Workers start from opposite ends: neighbours share inline functions, which each process compiles once.
    waiting = deque(sorted(one.name for one in kernels))
    command = [sys.executable, "-c", f"import {__name__} as compiler; compiler.serve()"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}

    def feed(worker_index: int) -> None:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=environment
        ) as worker:
            assert worker.stdin is not None and worker.stdout is not None
            while True:
                try:
                    name = waiting.pop() if worker_index % 2 else waiting.popleft()
                except IndexError:
                    return
                print(name, file=worker.stdin, flush=True)
                if not worker.stdout.readline():
                    return  # the caller compiles what is left, and shows the error
                progress.advance(task)

    workers = min(available_cores(), _MAX_PROCESSES, len(kernels) // _KERNELS_WORTH_A_PROCESS)
    with (
        Progress(console=Console(stderr=True), redirect_stdout=False) as progress,
        ThreadPoolExecutor() as pool,
    ):
        task = progress.add_task("Compiling for this CPU (once)", total=len(kernels))
        try:
            list(pool.map(feed, range(workers)))
        finally:
            waiting.clear()


def serve() -> None:
    """Compile into the cache each kernel named on standard input."""
    for line in sys.stdin:
        load_object(line.strip()).compile()
        print(flush=True)
