"""A private folder and the programs that run in it. Neither outlives Python."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_OF_THE_USER = ("MINETEST_", "LUANTI_", "XDG_", "WAYLAND_", "DISPLAY", "XAUTHORITY", "DBUS_", "LANG", "LC_")
_OPEN: "weakref.WeakSet[Processes]" = weakref.WeakSet()


class Child:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self._log = process, log
        self._last_words: str | None = None

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace") if self._last_words is None else self._last_words

    def wait(self) -> None:
        """Its log stays readable after the folder has gone."""
        self.process.wait()
        with suppress(OSError):
            self._last_words = self.log

    @property
    def errors(self) -> list[str]:
        return [line.partition("]: ")[2] for line in self.log.splitlines() if "ERROR[" in line]

    def describe_end(self) -> str:
        """How it ended, and the last things that it said."""
        code, lines = self.process.returncode, self.log.strip().splitlines()
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        said = self.errors[-8:] or lines[-3:] * (code >= 0)
        return how + "".join(f"\n{line}" for line in said)

    def has_work_in_hand(self) -> bool:
        """Whether any thread but the main one is running, or waiting for a core."""
        for thread in Path(f"/proc/{self.process.pid}/task").glob("*/stat"):
            with suppress(OSError):  # it may just have ended
                state = thread.read_bytes().rpartition(b") ")[2][:1]
                if state in b"RD" and thread.parent.name != str(self.process.pid):
                    return True
        return False


class Processes:
    """They are in a process group of their own, so that Ctrl-C reaches only Python, which can then finish."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="mattock-luanti-")).resolve()
        self._children: list[Child] = []
        script = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(self.folder)]
        self._keeper = subprocess.Popen(
            script,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        _OPEN.add(self)

    def start(
        self,
        name: str,
        command: Sequence[str | Path],
        variables: Mapping[str, str],
        keep_open: Sequence[int] = (),
    ) -> Child:
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(_OF_THE_USER)}
        log = self.folder / f"{name}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=inherited | {"HOME": str(self.folder), "LANG": "C.UTF-8", **variables},
                pass_fds=keep_open,
                process_group=self._keeper.pid,
            )
        self._children.append(Child(process, log))
        return self._children[-1]

    def close(self, gently: Sequence[Child] = ()) -> None:
        """Those named are given a moment to tidy up. There is nothing for the others to save."""
        if self not in _OPEN:
            return
        _OPEN.discard(self)
        for child in self._children:
            child.process.send_signal(signal.SIGTERM if child in gently else signal.SIGKILL)
        for child in gently:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(1)
        with suppress(ProcessLookupError):
            os.killpg(self._keeper.pid, signal.SIGKILL)
        for child in self._children:
            child.wait()
        self._keeper.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)


def _disown() -> None:
    """A forked copy of Python must neither stop its parent's engines nor keep their keepers waiting."""
    for processes in list(_OPEN):
        assert processes._keeper.stdin
        processes._keeper.stdin.close()
    _OPEN.clear()


os.register_at_fork(after_in_child=_disown)
