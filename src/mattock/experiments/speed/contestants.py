"""Where a game is played: in this process, or in another Python through `peer_script`."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Protocol

import psutil

from mattock.experiments.speed import peer_script
from mattock.experiments.speed.peer_script import Game, Turn
from mattock.processor import pinned

_PATIENCE = 600  # seconds for one answer; Craftax compiles for a minute or more
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Crashed(Exception):
    """Another process stopped answering. The message is its last words."""


class Contestant(Protocol):
    is_silent_at_start: bool  # or it may show the compiler's bar, which needs the terminal

    def start(self) -> None:
        """Play the turn that warms up."""

    def take_turn(self) -> Turn: ...

    def cpu_seconds(self) -> float: ...

    def close(self) -> None: ...


class InProcess:
    is_silent_at_start = False

    def __init__(self, game: Game, cores: int = 1) -> None:
        self._game, self._cores = game, cores

    def start(self) -> None:
        next(self._game)  # not pinned, so that a first compile has every core

    def take_turn(self) -> Turn:
        with pinned(self._cores):
            return next(self._game)

    def cpu_seconds(self) -> float:
        return time.process_time()

    def close(self) -> None:
        self._game.close()


class InSubprocess:
    """`game` is a function of `peer_script`, or `module:function`. With no `python`, mattock is at hand."""

    is_silent_at_start = True

    def __init__(self, game: str, python: str | None = None, options: Mapping[str, Any] = {}) -> None:
        self._command = [python or sys.executable, peer_script.__file__, "play", game, json.dumps(options)]
        self._is_own = python is None
        self._cleanup = ExitStack()
        self._player: list[psutil.Process] = []
        self._children: list[psutil.Process] = []
        self._was_killed = False

    def start(self) -> None:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self._log = Path(folder, "log")
        search_path = {"PYTHONPATH": os.pathsep.join(sys.path)} if self._is_own else {}
        with pinned(), self._log.open("wb") as log:  # it inherits the core before any thread pool starts
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                cwd=None if self._is_own else folder,  # Doom writes its settings there
                env=os.environ | _ONE_THREAD | search_path,
            )
        self._cleanup.enter_context(self._process)
        self._cleanup.callback(self._stop)
        while not (line := self._read()).strip().isdigit():  # a launcher may speak first, and fork
            pass
        self._ask()
        with suppress(psutil.NoSuchProcess):
            self._player = [psutil.Process(int(line))]
            self._children = self._player[0].children(recursive=True)

    def take_turn(self) -> Turn:
        before = _cpu_seconds(self._children)
        turn = self._ask()
        return turn._replace(seconds=turn.seconds + _cpu_seconds(self._children) - before)

    def cpu_seconds(self) -> float:
        return _cpu_seconds(self._player + self._children)

    def close(self) -> None:
        self._cleanup.close()

    def _ask(self) -> Turn:
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, and reading will say why
            self._process.stdin.write(b"\n")
        return Turn(*json.loads(self._read()))

    def _read(self) -> bytes:
        assert self._process.stdout is not None
        alarm = threading.Timer(_PATIENCE, self._kill)
        alarm.start()
        try:
            line: bytes = self._process.stdout.readline()
        finally:
            alarm.cancel()
        if line.endswith(b"\n"):
            return line
        if self._was_killed:
            raise Crashed(f"it gave no answer in {_PATIENCE} seconds")
        self._stop()
        status = self._process.returncode
        words = self._log.read_text(errors="replace").strip().splitlines()
        raise Crashed(words[-1] if words and status == 1 else f"it exited with status {status}")

    def _stop(self) -> None:
        """The end of its input tells it to close its game."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
        finally:
            self._kill()
            self._process.wait()

    def _kill(self) -> None:
        self._was_killed = True
        family = self._player + self._children
        if self._process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family += psutil.Process(self._process.pid).children(recursive=True)
            self._process.kill()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system
    return total
