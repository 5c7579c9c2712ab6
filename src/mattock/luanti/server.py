"""The server, and the line to our mod inside it."""

import os
import re
import select
import socket
import time
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from mattock.errors import InputError
from mattock.luanti import installation, settings
from mattock.luanti.errors import EngineError, LuaError
from mattock.luanti.processes import Processes
from mattock.luanti.staging import OUR_MOD, Stage

_LOOK_UP_SECONDS = 0.1  # between two looks at whether the server is still there
_PREAMBLE = re.compile(r"(?:ModError|ServerError): (?:Failed to load and run .*\n|.*? callback \S*: )?")
_LUA_PLACE = re.compile(r"((?:\.\.\.|/)[^:\n]*?\.lua):(\d+)")


def _free_port(wanted: int | None) -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((settings.LOOPBACK, wanted or 0))
        except OSError as error:
            raise InputError(f"cannot use port {wanted}: {error.strerror}") from None
        return int(probe.getsockname()[1])


class Server:
    def __init__(
        self,
        processes: Processes,
        stage: Stage,
        chosen: settings.Settings,
        config: Mapping[str, Any],
        port: int | None,
        timeout: float,
    ) -> None:
        self._stage, self._timeout, self.port = stage, timeout, _free_port(port)
        (stage.world / "mattock.json").write_bytes(msgspec.json.encode(config))
        conf = settings.write_offline_conf(processes.folder / "server.conf", {**settings.SERVER, **chosen})
        arguments = ["--config", str(conf), "--world", str(stage.world), "--port", str(self.port)]
        arguments += ["--logfile", "", "--color", "never"]
        pipes = [stage.world / name for name in ("mattock_requests", "mattock_replies")]
        for pipe in pipes:
            os.mkfifo(pipe)
        # Opened both ways, so that neither end waits for the other to open.
        self._requests, self._replies = (pipe.open("r+b", buffering=0) for pipe in pipes)
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)
        self.child = processes.start("server", [*installation.server_command(), *arguments], {})

    def ask(self, command: str, answer: Any = Any, /, **arguments: Any) -> Any:
        """`answer` is the type of the reply."""
        self._requests.write(msgspec.json.encode({"command": command, **arguments}) + b"\n")
        deadline, chunks = time.monotonic() + self._timeout, [b""]
        while not chunks[-1].endswith(b"\n"):
            if self._poll.poll(1000 * _LOOK_UP_SECONDS):
                chunks.append(self._replies.read(2**16))
            else:
                self.require_alive(deadline, "Luanti's server did not answer")
        line = b"".join(chunks).decode(errors="replace")  # a mod's INFO may be any bytes
        return msgspec.json.decode(line, type=answer, strict=False)

    def run_until(self, is_done: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + self._timeout
        while not is_done():
            self.require_alive(deadline, complaint)
            self.ask("turn")

    def require_alive(self, deadline: float, complaint: str) -> None:
        if self.child.process.poll() is not None:
            raise self._cause_of_death()
        if time.monotonic() > deadline:
            raise EngineError(f"{complaint} within {self._timeout:g} seconds, which is the env's `timeout`")

    def _cause_of_death(self) -> EngineError:
        errors = self.child.errors
        fatal = next((at for at, line in enumerate(errors) if re.match("ModError|ServerError", line)), None)
        if fatal is None:
            return EngineError(f"Luanti's server {self.child.describe_end()}")
        places: list[tuple[str, int]] = []

        def as_the_user_knows_it(found: re.Match[str]) -> str:
            original = self._stage.original_of(found[1])
            if original is not None:
                places.append((str(original), int(found[2])))
            return f"{original or found[1]}:{found[2]}"

        text = _LUA_PLACE.sub(as_the_user_knows_it, _PREAMBLE.sub("", "\n".join(errors[fatal:]), count=1))
        ours = f"{OUR_MOD}/"
        file, line = next((place for place in places if not place[0].startswith(ours)), (None, None))
        message, *trace = text.splitlines()
        if file and not message.startswith(file):
            message = f"{file}:{line}: {message}"
        return LuaError("\n".join([message, *(each for each in trace if ours not in each)]), file, line)

    def close(self) -> None:
        self._requests.close()
        self._replies.close()
