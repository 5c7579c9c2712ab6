"""One running engine: a server, its cameras, and the order in which they must be asked."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import StateError
from mattock.luanti import installation
from mattock.luanti.camera import Camera, Lens
from mattock.luanti.errors import EngineError, LuaError
from mattock.luanti.nodes import NodeMap
from mattock.luanti.options import LuantiOptions
from mattock.luanti.processes import Processes
from mattock.luanti.reports import Beginning, Cell, Report
from mattock.luanti.server import Server
from mattock.luanti.staging import Stage

_HALF_HEIGHT = 32  # of the arena, at least
_TURN_SECONDS = 2.0  # the server's queues grow until the engine has a turn
_LIVELY_TURN_SECONDS = 0.05  # when entities or guests need it
_BREATH_SECONDS = 5.0  # a client that is paused for 30 seconds loses its connection


class Engine:
    """After any error it is closed, since the server may be half way through a request."""

    def __init__(self, options: LuantiOptions, players: int, dig_pause: int | None) -> None:
        self._options, self._players = options, players
        self._cameras: dict[tuple[int, Lens], Camera] = {}
        self._unmeshed: dict[Camera, int] = {}  # how many map blocks each has been sent since its last frame
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._last_turn = time.monotonic()
        self._is_turn_owed = False
        self._failure: BaseException | None = None
        self._server: Server
        self.report: Report | None = None  # the latest, once an episode has begun
        observed = options.observe or ()
        installation.server_command()  # a missing program is the first thing to say
        self._processes = Processes()
        with self._talking():
            stage = Stage(self._processes.folder, options.game, options.world_folder, options.mods)
            config = {
                "agents": [f"player_{index}" for index in range(players)],
                "map_seed": options.map_seed,
                "spawn": options.spawn and as_vector(options.spawn),
                "centre": (centre := options.spawn or stage.last_position()) and as_vector(centre),
                "radius": options.radius,
                "half_height": _HALF_HEIGHT,
                "time_of_day": options.time_of_day,
                "guests": options.guests,
                "shows_agents": options.guests or players > 1,
                "reports_nodes": "blocks" in observed,
                "reports_inventory": "inventory" in observed,
                "dig_pause": dig_pause,
            }
            # The mod sends the arena itself, at once. Only a guest needs the engine's slower streaming.
            chosen: dict[str, Any] = {} if options.guests else {"max_simultaneous_block_sends_per_client": 0}
            chosen = {**chosen, "fixed_map_seed": options.map_seed, **options.server_settings}
            self._server = server = Server(
                self._processes, stage, chosen, config, options.port, options.timeout
            )
            server.ask("load")
            server.run_until(lambda: server.ask("is_loaded"), "Luanti's server did not load the map")
            self.facts: Beginning = server.ask("begin", Beginning)
            if left_out := sorted(set(stage.task_mods) - set(self.facts.mods)):  # an old engine carries on
                raise LuaError(
                    "\n".join([f"Luanti did not load {', '.join(left_out)}", *server.child.errors])
                )
            self.nodes = NodeMap(self.facts, is_kept="blocks" in observed)
            self.may_remember = bool(set(stage.task_mods) - set(self.facts.mods_that_reset))
            self._share_map()
            self.port = server.port
        threading.Thread(target=self._tend, name="mattock-luanti", daemon=True).start()

    def answers(self) -> bool:
        try:
            self.ask("is_there")
            for camera in self._cameras.values():
                camera.require_alive()
        except EngineError:
            return False
        return True

    @property
    def log(self) -> str:
        return self._server.child.log

    @contextmanager
    def _talking(self) -> Iterator[None]:
        with self._lock:
            if self._closing.is_set():
                raise self._failure or EngineError("the engine has stopped; call reset() to start it again")
            try:
                yield
            except BaseException:
                self.close()
                raise

    def ask(self, command: str, answer: Any = Any, /, **arguments: Any) -> Any:
        with self._talking():
            return self._server.ask(command, answer, **arguments)

    def change(self, command: str, /, **arguments: Any) -> Report:
        """Run a command that changes the world, and bring everything that mirrors the world up to date."""
        if self.report is None and command != "reset":
            raise StateError("the world cannot be changed until the env's reset() has been called")
        with self._talking():
            report: Report = self._server.ask(command, Report, **arguments)
            self.report = report
            is_lively = report.has_entities or self._options.guests
            waited = time.monotonic() - self._last_turn
            self._is_turn_owed = is_lively or self._players > 1 or command == "reset"
            if self._options.guests or waited > (_LIVELY_TURN_SECONDS if is_lively else _TURN_SECONDS):
                self._turn()
            if command in ("reset", "teleport"):  # what was hidden from the last place may not be from this
                self._unmeshed = dict.fromkeys(self._cameras.values(), 0) | self._unmeshed
            if report.map_may_have_changed:
                self._share_map()
        return report

    def _turn(self) -> None:
        self._server.ask("turn")
        self._last_turn, self._is_turn_owed = time.monotonic(), False

    def _share_map(self) -> None:
        changes = self._server.ask("share_map", list[tuple[Cell, str]] | None) or []
        self.nodes.update(changes)
        for camera in self._cameras.values() if changes else ():
            self._unmeshed[camera] = self._unmeshed.get(camera, 0) + len(changes)

    def frames(self, agents: Sequence[int], lens: Lens) -> list[NDArray[np.uint8]]:
        """What these agents see now. The first call with a lens starts a client for each."""
        with self._talking():
            if new := [agent for agent in agents if (agent, lens) not in self._cameras]:
                self._start_cameras(new, lens)
            cameras = [self._cameras[agent, lens] for agent in agents]
            if entities_moved := self._is_turn_owed:  # only the engine can tell clients where entities are
                self._turn()
            for camera in (stale := [camera for camera in cameras if camera in self._unmeshed]):
                camera.aim(aside=True)
            for camera in stale:
                camera.wait_for_map(quiet_seconds=min(0.001 * self._unmeshed.pop(camera), 0.3))
            for camera in cameras:
                camera.aim()
            assert self.report
            bodies = [self.report.bodies[agent] for agent in agents]
            return [
                camera.capture((body.yaw, body.pitch), entities_moved)
                for camera, body in zip(cameras, bodies, strict=True)
            ]

    def _start_cameras(self, agents: Sequence[int], lens: Lens) -> None:
        options, started = self._options, []
        chosen = {"texture_path": options.texture_pack or "", **options.client_settings}
        for agent in agents:
            name = f"mattock_camera_{len(self._cameras)}"
            camera = Camera(self._processes, self._server, name, agent, lens, chosen, options.timeout)
            self._cameras[agent, lens], self._unmeshed[camera] = camera, 10**6
            started.append(camera)
        with self._breathing():
            self._server.run_until(
                lambda: all(each.has_joined() for each in started), "Luanti's client did not join"
            )
        self._is_turn_owed = True

    @contextmanager
    def _breathing(self) -> Iterator[None]:
        """Let paused clients run, so that they answer the server's pings."""
        paused = [camera for camera in self._cameras.values() if camera.is_paused]
        for camera in paused:
            camera.resume()
        yield
        for camera in paused:
            camera.pause()

    def _tend(self) -> None:
        """Keeps connections alive while Python is busy elsewhere, and lets guests play on."""
        last_breath = time.monotonic()
        while not self._closing.wait(_LIVELY_TURN_SECONDS / 2 if self._options.guests else 1):
            try:
                with self._talking():
                    if self._options.guests and time.monotonic() - self._last_turn > _LIVELY_TURN_SECONDS / 2:
                        self._turn()
                        self._share_map()
                    if time.monotonic() - last_breath > _BREATH_SECONDS:
                        last_breath = time.monotonic()
                        if any(
                            last_breath - each.paused_at > _BREATH_SECONDS for each in self._cameras.values()
                        ):
                            with self._breathing():
                                time.sleep(0.05)
            except EngineError as error:
                self._failure = self._failure or error  # for the next call to raise

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            self._processes.close(gently=[camera.display for camera in self._cameras.values()])
            with suppress(AttributeError):  # there may be no server yet
                self._server.close()


def as_vector(point: Sequence[float]) -> dict[str, float]:
    return dict(zip("xyz", point, strict=True))
